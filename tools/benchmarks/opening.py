"""From the start of a server to the error in the first file that it opens."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Optional

from bare_driver import BareDriver
from tests.e2e.support.editor import Editor

from .bench import Bench, print_head, print_row, seconds_for, wait_for_mistake
from .inputs import INPUTS, SMALL_KERNEL, set_up


def time_opening(start: Callable[[], Optional[Editor]], name: str) -> float:
    """Zero if there is no such server."""
    began = time.perf_counter()
    editor = start()
    if not editor:
        return 0
    editor.initialize()
    editor.open(name)
    wait_for_mistake(editor, name, True)
    taken = time.perf_counter() - began
    editor.stop()
    return taken


def time_bare(folder: Path, bench: Bench) -> float:
    with BareDriver(folder, bench.env) as driver:
        return seconds_for(lambda: driver.compile(SMALL_KERNEL.encode(), ""))


def run(bench: Bench) -> None:
    print("Median milliseconds to start, and to open a file with an error.\n")
    print_head("Input", "oclsp", "clangd 19", "oclsp ÷ clangd", "A bare context and small compile",
               "oclsp ÷ bare")
    for name in bench.options.input or INPUTS:
        folder, options = set_up(bench, name)
        edit = INPUTS[name].in_function()
        path = folder / edit.file
        path.write_text(path.read_text().replace(edit.anchor, next(edit.texts(1))[0], 1))
        measures: list[Callable[[], float]] = [
            lambda: time_opening(lambda: bench.start_oclsp(folder), edit.file),
            lambda: time_opening(lambda: bench.start_clangd(folder, options), edit.file),
            lambda: time_bare(folder, bench)]
        times: list[list[float]] = [[] for _ in measures]
        for _ in range(bench.options.bare_rounds):
            for measure, column in zip(measures, times):
                # A driver goes on for a moment after its server has ended.
                time.sleep(1)
                column.append(measure() * 1e3)
        ours, clangd, bare = (median(column) for column in times)
        compared = [f"{clangd:.0f}", f"{ours / clangd:.2f}"] if clangd else ["not installed", ""]
        print_row(name, f"{ours:.0f}", *compared, f"{bare:.0f}", f"{ours / bare:.2f}")
