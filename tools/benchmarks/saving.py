"""From a save to what the link says of the edited kernel, beside a bare clBuildProgram."""

import time
from statistics import median

from bare_driver import BareDriver
from tests.e2e.support.editor import Editor

from .bench import Bench, print_head, print_row, seconds_for, wait_for_mistake
from .edits import open_clean
from .inputs import INPUTS, SMALL_KERNEL, set_up

PROTOTYPE = "int undeclared_anywhere(int x);\n"


def time_save(editor: Editor, name: str, old: str, new: str, broken: bool) -> float:
    """Until the undefined function shows, or else until the kernel has its new figures."""
    editor.replace(name, old, new)
    editor.settle()
    since = len(editor.messages)
    editor.workspace.write_file(name, editor.text(name))
    began = time.perf_counter()
    editor.notify("textDocument/didSave", editor.document(name))
    if broken:
        wait_for_mistake(editor, name, True, since)
    else:
        editor.wait_until(lambda: [message for message in editor.messages[since:]
                                   if message.get("method") == "workspace/codeLens/refresh"], "new figures")
    return (time.perf_counter() - began) * 1e3


def run(bench: Bench) -> None:
    print("Median milliseconds after a save.\n")
    print_head("Input", "An undefined function", "New figures", "All kernels' figures", "`clBuildProgram`",
               "The slower ÷ bare")
    for name in bench.options.input or INPUTS:
        folder, options = set_up(bench, name)
        source = INPUTS[name]
        path = folder / source.file
        text = PROTOTYPE + path.read_text()
        path.write_text(text)
        editor = bench.start_oclsp(folder)
        open_clean(editor, source.file)
        undefined, measured, whole, bare = [], [], [], []
        old = source.expression
        for number in range(1, bench.options.bare_rounds + 1):
            broken, mended = (f"{source.expression} + {term}"
                              for term in (f"undeclared_anywhere({number})", f"({number})"))
            undefined.append(time_save(editor, source.file, old, broken, True))
            editor.settle()
            measured.append(time_save(editor, source.file, broken, mended, False))
            whole.append(measured[-1] + seconds_for(editor.settle) * 1e3)
            old = mended
        editor.stop()
        with BareDriver(folder, bench.env) as driver:
            driver.build(SMALL_KERNEL.encode(), "")
            for number in range(bench.options.bare_rounds):
                result = driver.build(f"// {number}\n{text}".encode(), options)
                if not result.accepted:
                    raise SystemExit(f"the bare driver rejects {source.file}")
                bare.append(result.seconds * 1e3)
        times = [median(column) for column in (undefined, measured, whole, bare)]
        print_row(name, *(f"{each:.0f}" for each in times), f"{max(times[:2]) / times[3]:.2f}")
