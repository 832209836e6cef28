#!/usr/bin/python3
"""Measures oclsp through the real server and command line, beside the bare driver and clangd.

  waits    the next four, which is the default
  open     the wait from the start to the error in the first file
  edits    the wait from each kind of edit to its diagnostics, for an error to appear and to clear
  save     the wait from a save to the link's verdict on the edited kernel
  recheck  a second `oclsp check` of darktable, beside the first; only this one uses the cache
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

from benchmarks import (batch, changes, edits, hosts, inputs, lints, long_lines, offline,  # noqa: E402
                        opening, recheck, saving, scaling)
from benchmarks.bench import Bench  # noqa: E402
from tests.e2e.support.drivers import CACHE, CHECKOUT, DRIVERS, environment  # noqa: E402

WAITS = {"open": opening.run, "edits": edits.run, "save": saving.run, "recheck": recheck.run}
PARTS = {**WAITS, "batch": batch.run, "scaling": scaling.run, "lines": long_lines.run,
         "changes": changes.run, "hosts": hosts.run, "lints": lints.run, "offline": offline.run}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["waits", *PARTS], default="waits")
    parser.add_argument("--driver", action="append", choices=DRIVERS,
                        help="repeatable (default: intel and pocl); OCLSP_OTHER_DRIVER=LIBRARY adds 'other'")
    parser.add_argument("--input", action="append", choices=inputs.INPUTS, help="repeatable (default: all)")
    parser.add_argument("--rounds", type=int, default=20, help="errors to make and to clear (default: 20)")
    parser.add_argument("--bare-rounds", type=int, default=3, help="for all but edits (default: 3)")
    parser.add_argument("--pause", type=int, default=100, metavar="MS", help="between edits (default: 100)")
    parser.add_argument("--files", type=int, default=200_000, help="for changes (default: 200000)")
    parser.add_argument("--corpus", type=Path, help="the folder from tools/corpus (default: fetch it)")
    arguments = parser.parse_args()
    if not arguments.corpus and arguments.part in ("waits", *WAITS, "batch", "lints", "offline"):
        subprocess.run([CHECKOUT / "tools/corpus"], check=True, stdout=subprocess.DEVNULL)
    for name in arguments.driver or [name for name in ("intel", "pocl") if DRIVERS[name].library]:
        if not DRIVERS[name].library:
            parser.error(f"the driver {name} is not installed: see docs/development.md")
        with tempfile.TemporaryDirectory() as scratch:
            env = {**environment(Path(scratch), [DRIVERS[name]]), "OCLSP_NO_CACHE": "1"}
            corpus = (arguments.corpus or CACHE / "corpus").resolve()
            bench = Bench(Path(scratch).resolve(), corpus, env, arguments)
            for part in WAITS if arguments.part == "waits" else [arguments.part]:
                print(f"\n## {name}: {part}\n", flush=True)
                PARTS[part](bench)
    return 0


if __name__ == "__main__":
    sys.exit(main())
