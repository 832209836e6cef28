"""The wait after an edit inside a function of basic.cl, on the offline targets and on a driver."""

from statistics import median

from tests.e2e.support.offline import AMD, INTEL, OCLOC

from .bench import Bench, print_head, print_row, summary
from .edits import INPUTS, time_server


def run(bench: Bench) -> None:
    print("Milliseconds for an error to appear, and to clear: median (95th percentile).\n")
    print_head("Device", "oclsp", "Ratio to the driver")
    folder = bench.copy_of("darktable")
    medians: list[float] = []
    for selector in ["auto", AMD, INTEL]:
        editor = bench.start_oclsp(folder)
        editor.settings[None] = {"devices": [selector], "libraries": {"ocloc": str(OCLOC)} if OCLOC else {}}
        waits = time_server(editor, INPUTS["darktable"], bench)
        totals = [[wait.total for wait in waits[broken]] for broken in (True, False)]
        medians.append(median(totals[0] + totals[1]))
        print_row(selector, ", ".join(map(summary, totals)), f"{medians[-1] / medians[0]:.1f}×")
