"""The wait after an edit inside a function of basic.cl, on the offline targets and on a driver."""

from tests.e2e.support.offline import AMD, INTEL, OCLOC

from .bench import Bench, print_head, print_row
from .edits import summaries, time_server, typical
from .inputs import INPUTS


def run(bench: Bench) -> None:
    print("Milliseconds for an error to appear, and to clear: median (95th percentile).\n")
    print_head("Device", "oclsp", "Ratio to the driver")
    folder = bench.copy_of("darktable")
    medians: list[float] = []
    for selector in ["auto", AMD, INTEL]:
        editor = bench.start_oclsp(folder)
        editor.settings[None] = {"devices": [selector], "libraries": {"ocloc": str(OCLOC)} if OCLOC else {}}
        [waits] = time_server(editor, [INPUTS["darktable"].in_function()], bench)
        medians.append(typical(waits))
        print_row(selector, summaries(waits), f"{medians[-1] / medians[0]:.1f}×")
