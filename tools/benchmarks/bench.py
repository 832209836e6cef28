"""What the benchmarks share."""

import argparse
import re
import shutil
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from tests.e2e.support.drivers import CHECKOUT
from tests.e2e.support.editor import ERROR, PUBLISH, Editor
from tests.e2e.support.workspace import Workspace


@dataclass
class Bench:
    scratch: Path
    corpus: Path
    #: Registers one driver.
    env: dict[str, str]
    options: argparse.Namespace

    def copy_of(self, project: str) -> Path:
        """A project of the corpus, under its example settings."""
        folder = self.scratch / project
        shutil.copytree(self.corpus / project, folder)
        shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", folder)
        return folder

    def start_oclsp(self, folder: Path) -> Editor:
        return Editor(Workspace(folder), {**self.env, "OCLSP_TRACE": "1"})


@dataclass
class Wait:
    """In milliseconds."""

    total: float
    #: What was not spent inside the driver.
    own: float


def time_edit(editor: Editor, name: str, old: str, new: str, broken: bool) -> Wait:
    """From sending the edit until the diagnostics of that version show an error, or none."""
    traced = len(editor.stderr())
    since = len(editor.messages)
    message = editor.replace_message(name, old, new)
    wanted = (editor.uri(name), editor.buffers[name].version, broken)
    began = time.perf_counter()
    editor.send(message)
    editor.wait_for(PUBLISH, lambda shown: wanted == (
        shown["uri"], shown.get("version"), any(d["severity"] == ERROR for d in shown["diagnostics"])), since)
    total = (time.perf_counter() - began) * 1e3
    inside = re.findall(r"keystroke .* ([\d.]+) ms in the driver", editor.stderr()[traced:])
    return Wait(total, total - sum(map(float, inside)))


def summary(times: list[float]) -> str:
    """The median, and the 95th percentile in brackets."""
    high = sorted(times)[round(0.95 * (len(times) - 1))]
    return f"{statistics.median(times):.0f} ({high:.0f})"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
