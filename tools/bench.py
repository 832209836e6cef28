#!/usr/bin/python3
"""Measures oclsp through the real server and command line, beside the bare driver and clangd.

  edits    the wait from an edit to its diagnostics, for an error to appear and to clear
  batch    `oclsp check --no-link` on darktable, beside a bare loop of clCompileProgram
  scaling  what ten times the lines, headers, diagnostics or files cost oclsp itself
  lines    what ten times a line's length costs a keystroke and the requests that follow it
  changes  how long a reported change keeps the server from answering, in a large workspace
  hosts    a keystroke in a string of a host of 5,000 lines, beside the same in a kernel file
  offline  the wait after an edit of basic.cl on the offline targets, beside that on the driver
  lints    the processor time of the lints on darktable, beside a bare parse by libclang
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import batch, changes, edits, hosts, lints, long_lines, offline, scaling  # noqa: E402
from benchmarks.bench import Bench  # noqa: E402
from tests.e2e.support.drivers import CACHE, CHECKOUT, DRIVERS, environment  # noqa: E402

PARTS = {"edits": edits.run, "batch": batch.run, "scaling": scaling.run, "lines": long_lines.run,
         "changes": changes.run, "hosts": hosts.run, "lints": lints.run, "offline": offline.run}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS, default="edits")
    parser.add_argument("--driver", action="append", choices=DRIVERS,
                        help="repeatable (default: intel and pocl); OCLSP_OTHER_DRIVER=LIBRARY adds 'other'")
    parser.add_argument("--input", action="append", choices=edits.INPUTS, help="repeatable (default: all)")
    parser.add_argument("--rounds", type=int, default=20, help="errors to make and to clear (default: 20)")
    parser.add_argument("--bare-rounds", type=int, default=3, help="for the bare driver (default: 3)")
    parser.add_argument("--pause", type=int, default=100, metavar="MS", help="between edits (default: 100)")
    parser.add_argument("--files", type=int, default=200_000, help="for changes (default: 200000)")
    parser.add_argument("--corpus", type=Path, help="the folder from tools/corpus (default: fetch it)")
    arguments = parser.parse_args()
    if not arguments.corpus and arguments.part in ("edits", "batch", "lints", "offline"):
        subprocess.run([CHECKOUT / "tools/corpus"], check=True, stdout=subprocess.DEVNULL)
    for name in arguments.driver or [name for name in ("intel", "pocl") if DRIVERS[name].library]:
        if not DRIVERS[name].library:
            parser.error(f"the driver {name} is not installed: see docs/development.md")
        with tempfile.TemporaryDirectory() as scratch:
            env = environment(Path(scratch), [DRIVERS[name]])
            print(f"\n## {name}\n", flush=True)
            PARTS[arguments.part](Bench(
                Path(scratch).resolve(), (arguments.corpus or CACHE / "corpus").resolve(), env, arguments))
    return 0


if __name__ == "__main__":
    sys.exit(main())
