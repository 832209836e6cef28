#!/usr/bin/env python3
"""Edits and queries 50 files through the built server for a long time, and kills its helpers. Linux only.

It passes if every request is answered exactly once, the last diagnostics equal those of `oclsp check`,
memory, descriptors and disk use level off, and nothing outlives the server.
"""

import argparse
import contextlib
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from soaking.files import FILES, FIXED, new_edit, new_text  # noqa: E402
from soaking.requests import Requests  # noqa: E402
from tests.e2e.support.cli import run_oclsp  # noqa: E402
from tests.e2e.support.drivers import DRIVERS, environment  # noqa: E402
from tests.e2e.support.editor import Editor  # noqa: E402
from tests.e2e.support.offline import AMD, HAS_COMGR, INTEL, OCLOC  # noqa: E402
from tests.e2e.support.processes import descendants, is_running, resident_bytes  # noqa: E402
from tests.e2e.support.workspace import Workspace  # noqa: E402

#: Only the editor repeats a header's error on the `#include` line.
ECHO = re.compile(r"in part\d+\.h: ")
SAMPLES = 20
MEBIBYTE = 1 << 20


class Usage(NamedTuple):
    server_mib: float
    helpers_mib: float
    descriptors: float
    disk_mib: float


#: How far the second half of a run may exceed the first, besides a quarter. One worker more is allowed for.
SLACK = Usage(server_mib=4, helpers_mib=400, descriptors=8, disk_mib=1)


class Soak:
    def __init__(self, scratch: Path, driver: str, seed: int, kill_every: int):
        self.kill_every = kill_every
        self.scratch = scratch
        self.dice = random.Random(seed)
        self.env = {**environment(scratch, [DRIVERS[driver]]), "OCLSP_CACHE_MIB": "1"}
        self.workspace = Workspace(scratch / "workspace")
        for name in FILES:
            self.workspace.write_file(name, new_text(name, self.dice))
        for name, text in FIXED.items():
            self.workspace.write_file(name, text)
        if OCLOC:
            Workspace(Path(self.env["XDG_CONFIG_HOME"])).write_file(
                "oclsp/config.json", json.dumps({"libraries": {"ocloc": str(OCLOC)}}))
        self.editor = Editor(self.workspace, self.env)
        targets = [AMD] * HAS_COMGR + [INTEL] * bool(OCLOC)
        if not targets:
            print("No offline compiler is installed, so generated code is not asked for.")
        self.requests = Requests(self.editor, self.dice, DRIVERS[driver].selector, targets)
        self.kills = 0

    def edit(self) -> None:
        """One edit, and by chance whatever else a user does."""
        editor, dice = self.editor, self.dice
        name = dice.choice(FILES)
        if dice.random() < 0.1:
            editor.change(name, new_text(name, dice))
        else:
            editor.replace(name, *new_edit(editor.text(name), dice))
        if dice.random() < 0.7:
            self.requests.send_one(name)
        if dice.random() < 0.03:
            editor.save(name)
        if dice.random() < 0.02:
            editor.close(name)
            editor.open(name)
        if dice.random() * self.kill_every < 1:
            self.kill_a_helper()
        # Without pauses nearly every edit would be overtaken, and never built.
        if dice.random() < 0.1:
            editor.settle()

    def kill_a_helper(self) -> None:
        if helpers := descendants(self.editor.process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.dice.choice(helpers), signal.SIGKILL)
                self.kills += 1

    def usage(self) -> Usage:
        self.editor.settle()
        server = self.editor.process.pid
        disk = 0
        for folder, _, names in os.walk(self.scratch):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    disk += os.lstat(os.path.join(folder, name)).st_size
        helpers = sum(map(resident_bytes, descendants(server)))
        return Usage(resident_bytes(server) / MEBIBYTE, helpers / MEBIBYTE,
                     len(os.listdir(f"/proc/{server}/fd")), disk / MEBIBYTE)

    def compare_with_check(self) -> list[str]:
        """Saving brings the links up to date. Nothing is edited, so a stale result would show."""
        self.requests.undo_choices()
        for name in FILES:
            self.editor.save(name)
        shown = Counter((name, d["range"]["start"]["line"] + 1, d["range"]["start"]["character"] + 1,
                         d["message"].split("\n")[0])
                        for name in FILES for d in self.editor.diagnostics(name)
                        if not ECHO.match(d["message"]))
        report = run_oclsp("check", "--no-cache", "--format", "json", env=self.env, cwd=self.workspace.root,
                           timeout=1200)
        checked = Counter((d["file"], d["line"], d["column"], d["message"].split("\n")[0])
                          for d in report.json()["diagnostics"])
        print(f"{sum(shown.values())} diagnostics in the editor, {sum(checked.values())} from oclsp check")
        return ([f"only in the editor: {found}" for found in shown - checked] +
                [f"only from oclsp check: {found}" for found in checked - shown])

    def end(self) -> list[str]:
        helpers = descendants(self.editor.process.pid)
        status = self.editor.shut_down()
        deadline = time.monotonic() + 10
        while any(map(is_running, helpers)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return ([f"the server ended with status {status}"] * (status != 0) +
                [f"process {helper} outlived the server" for helper in helpers if is_running(helper)] +
                [f"{path} was left behind" for path in Path(self.env["TMPDIR"]).iterdir()])

    def run(self, edits: int) -> list[str]:
        """Returns what went wrong."""
        self.editor.patience = 600
        self.editor.initialize()
        for name in FILES:
            self.editor.open(name)
        samples: list[Usage] = []
        print("   edits", *(f"{field:>12}" for field in Usage._fields))
        for count in range(1, edits + 1):
            self.edit()
            if count * SAMPLES // edits > len(samples):
                samples.append(self.usage())
                print(f"{count:8}", *(f"{value:12.1f}" for value in samples[-1]), flush=True)
        faults = growth_in(samples) + self.compare_with_check() + self.requests.faults()
        print(f"{edits} edits, {self.editor.status()['builds']} builds, {len(self.requests.sent)} requests, "
              f"{self.kills} helpers killed")
        return faults + self.end()


def peaks_of(samples: list[Usage]) -> list[float]:
    return [max(sample[column] for sample in samples) for column in range(len(Usage._fields))]


def growth_in(samples: list[Usage]) -> list[str]:
    half = len(samples) // 2
    early, late = (peaks_of(part) for part in (samples[:half], samples[half:]))
    return [f"{field} grew from {before:.1f} to {after:.1f}"
            for field, before, after, slack in zip(Usage._fields, early, late, SLACK)
            if after > 1.25 * before + slack]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    installed = [name for name, driver in DRIVERS.items() if driver.library]
    parser.add_argument("--edits", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument("--driver", choices=installed, default=next(iter(installed), None))
    parser.add_argument("--kill-every", type=int, default=100, help="mean edits between kills")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not installed or arguments.edits < SAMPLES:
        parser.error(f"it takes an installed driver (./dev deps) and at least {SAMPLES} edits")
    with tempfile.TemporaryDirectory() as scratch:
        soak = Soak(Path(scratch), arguments.driver, arguments.seed, arguments.kill_every)
        try:
            faults = soak.run(arguments.edits)
        except (AssertionError, BrokenPipeError) as error:
            faults = [f"{error}\n{soak.editor.report()}"]
        finally:
            soak.editor.stop()
    print(*faults, "FAILED" if faults else "passed", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
