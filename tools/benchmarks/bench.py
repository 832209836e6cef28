"""What the benchmarks share."""

import argparse
import re
import shlex
import shutil
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from tests.e2e.support.client import Json
from tests.e2e.support.drivers import CHECKOUT
from tests.e2e.support.editor import ERROR, PUBLISH, Editor
from tests.e2e.support.workspace import Workspace


@dataclass
class Bench:
    scratch: Path
    corpus: Path
    #: Registers one driver, and turns the cache off.
    env: dict[str, str]
    options: argparse.Namespace

    def copy_of(self, project: str) -> Path:
        """A project of the corpus, under its example settings."""
        folder = self.scratch / project
        shutil.copytree(self.corpus / project, folder, dirs_exist_ok=True)
        shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", folder)
        return folder

    def start_oclsp(self, folder: Path) -> Editor:
        return Editor(Workspace(folder), {**self.env, "OCLSP_TRACE": "1"})

    def start_clangd(self, folder: Path, options: str) -> Optional[Editor]:
        """None if it is not installed."""
        clangd = shutil.which("clangd-19")
        if not clangd:
            return None
        flags = ["-xcl", "-cl-std=CL1.2", *shlex.split(options)]
        (folder / "compile_flags.txt").write_text("\n".join(flags) + "\n")
        return Editor(Workspace(folder), self.env, [clangd, "--log=error", "--background-index=false"])


@dataclass
class Wait:
    """In milliseconds."""

    total: float
    #: What was not spent inside the driver.
    own: float


def wait_for_mistake(editor: Editor, name: str, broken: bool, since: int = 0) -> None:
    """Until the diagnostics of the current version show an error about an `undeclared` name, or do not."""
    def shows(published: Json) -> bool:
        return any(d["severity"] == ERROR and "undeclared" in d["message"] for d in published["diagnostics"])

    wanted = (editor.uri(name), editor.buffers[name].version, broken)
    editor.wait_for(PUBLISH, lambda each: wanted == (each["uri"], each.get("version"), shows(each)), since)


def time_edit(editor: Editor, name: str, old: str, new: str, broken: bool) -> Wait:
    """From sending the edit until its mistake shows, or the one before has gone."""
    traced = len(editor.stderr())
    since = len(editor.messages)
    message = editor.replace_message(name, old, new)
    began = time.perf_counter()
    editor.send(message)
    wait_for_mistake(editor, name, broken, since)
    total = (time.perf_counter() - began) * 1e3
    inside = re.findall(r"keystroke .* ([\d.]+) ms in the driver", editor.stderr()[traced:])
    return Wait(total, total - sum(map(float, inside)))


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def summary(times: list[float]) -> str:
    """The median, and the 95th percentile in brackets."""
    high = sorted(times)[round(0.95 * (len(times) - 1))]
    return f"{statistics.median(times):.0f} ({high:.0f})"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
