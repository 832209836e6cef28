"""The wait for an error to appear and to clear: in oclsp, in clangd, and in a bare clBuildProgram."""

import time
from pathlib import Path
from statistics import median

from bare_driver import BareDriver
from tests.e2e.support.editor import ERROR, Editor

from .bench import Bench, Wait, print_head, print_row, summary, time_edit
from .inputs import INPUTS, SMALL_KERNEL, Edit, set_up

#: For an error to appear (True), and to clear.
Waits = dict[bool, list[Wait]]


def open_clean(editor: Editor, name: str) -> None:
    editor.initialize()
    editor.open(name)
    problems = [found for found in editor.wait_for_diagnostics(name) if found["severity"] == ERROR]
    editor.settle()
    if problems:
        editor.stop()
        raise SystemExit(f"{name} has errors before any edit: {problems[0]['message']}")


def time_edits(editor: Editor, edit: Edit, bench: Bench) -> Waits:
    """Leaves the text as it was, and the server settled."""
    if edit.file not in editor.buffers:
        editor.open(edit.file)
        editor.wait_for_diagnostics(edit.file)
        editor.settle()
    waits: Waits = {True: [], False: []}
    old = edit.anchor
    for new, broken in edit.texts(bench.options.rounds):
        time.sleep(bench.options.pause / 1e3)
        waits[broken].append(time_edit(editor, edit.file, old, new, broken))
        old = new
    editor.replace(edit.file, old, edit.anchor)
    editor.settle()
    return waits


def time_server(editor: Editor, edits: list[Edit], bench: Bench) -> list[Waits]:
    open_clean(editor, edits[0].file)
    waits = [time_edits(editor, edit, bench) for edit in edits]
    editor.stop()
    return waits


def time_bare(folder: Path, program: str, edit: Edit, options: str, bench: Bench) -> list[float]:
    """Only for an error to appear: `save` has what a whole build takes."""
    path = folder / edit.file
    text = path.read_text()
    times = []
    with BareDriver(folder, bench.env) as driver:
        driver.build(SMALL_KERNEL.encode(), "")
        for new in (new for new, broken in edit.texts(bench.options.bare_rounds) if broken):
            path.write_text(text.replace(edit.anchor, new, 1))
            result = driver.build((folder / program).read_bytes(), options)
            if result.accepted:
                raise SystemExit(f"the bare driver accepts this edit of {edit.file}: {new}")
            times.append(result.seconds * 1e3)
    path.write_text(text)
    return times


def summaries(waits: Waits) -> str:
    return ", ".join(summary([wait.total for wait in waits[broken]]) for broken in (True, False))


def typical(waits: Waits) -> float:
    return median(wait.total for wait in waits[True] + waits[False])


def run(bench: Bench) -> None:
    print("Milliseconds for an error to appear, and to clear: median (95th percentile).\n")
    print_head("Input", "Edit", "oclsp", "Own share", "clangd 19", "oclsp ÷ clangd", "`clBuildProgram`")
    for name in bench.options.input or INPUTS:
        folder, options = set_up(bench, name)
        edits = INPUTS[name].edits()
        ours = time_server(bench.start_oclsp(folder), list(edits.values()), bench)
        clangd = bench.start_clangd(folder, options)
        theirs = time_server(clangd, list(edits.values()), bench) if clangd else []
        for index, (kind, edit) in enumerate(edits.items()):
            waits = ours[index]
            compared = ["not installed", ""]
            if theirs:
                compared = [summaries(theirs[index]), f"{typical(waits) / typical(theirs[index]):.2f}"]
            own = median(wait.own for wait in waits[True])
            bare = median(time_bare(folder, INPUTS[name].file, edit, options, bench))
            print_row(name, kind, summaries(waits), f"{own:.1f}", *compared, f"{bare:.0f}")
