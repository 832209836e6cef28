#!/usr/bin/env python3
"""Times completion and hover, and measures memory, in oclsp and clangd side by side. Linux only.

Each server gets a copy of darktable's and hashcat's kernels with the same options. A time runs from sending
the request until its answer is decoded. While idle, requests go round more places in the file than oclsp
keeps answers for: without a break, or at the pace of typing, which lets the processor's caches cool.
While typing, one follows each of 20 keystrokes that are at least 80 ms apart, and oclsp's driver is building.
The servers take turns, so that a change in the machine's speed meets both.
"""

import argparse
import contextlib
import functools
import itertools
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.e2e.support.drivers import BIN, CACHE, CHECKOUT, DRIVERS, environment  # noqa: E402
from tests.e2e.support.editor import PUBLISH, Editor  # noqa: E402
from tests.e2e.support.processes import descendants, resident_bytes  # noqa: E402
from tests.e2e.support.workspace import Workspace, position_of  # noqa: E402

KEY_INTERVAL = 0.08
IDLE_REQUESTS = 20
TURNS = 3
FILES_OPEN = 10
METHODS = ["completion", "hover"]


class Case(NamedTuple):
    project: str
    file: str
    #: Requests are made three letters into each of these, at its first place in the file.
    places: list[str]
    #: The keystrokes go before this text, which is also what is hovered over meanwhile.
    anchor: str
    keys: str


CASES = [
    Case("darktable", "basic.cl",
         ["sampleri, ", "pixel_scaled, ", "Lab_to_XYZ(", "lookup_unbounded(", "width || y", "height) return",
          "XYZ_to_Lab(", "filters)] - pixel", "LCH_2_Lab(", "Lab_2_LCH("],
         "lookup_unbounded(table_L, xyz.x", "Lab_to_XYZ(pixel).x*"),
    Case("hashcat", "m00000_a0-pure.cl",
         ["md5_update (", "pw_len = ", "il_pos++", "md5_ctx_t ", "md5_final (", "GID_CNT)", "rules_buf[",
          "DGST_R2]", "digest_buf[", "COMPARE_S_SCALAR"],
         "apply_rules (", "hc_swap32_S(il_pos)+"),
]


@contextlib.contextmanager
def serve(server: str, project: str, driver: str) -> Iterator[Editor]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(shutil.copytree(CACHE / "corpus" / project, Path(scratch) / project)))
        settings = (CHECKOUT / "examples" / project / "oclsp.json").read_text()
        workspace.write_file("oclsp.json", settings)
        options = " ".join(re.findall(r'"(-[^"]*)"', settings)).replace("${root}", str(workspace.root))
        flags = ["-xcl", "-cl-std=CL1.2", "--target=spir64", "-D__OPENCL_VERSION__=120", *options.split()]
        workspace.write_file("compile_flags.txt", "\n".join(flags))
        clangd = [server, "--background-index=false", "--log=error"]
        command = [str(BIN / "oclsp")] if server == "oclsp" else clangd
        editor = Editor(workspace, environment(Path(scratch), [DRIVERS[driver]]), command)
        try:
            editor.initialize()
            yield editor
        finally:
            editor.stop()


def open_file(editor: Editor, name: str) -> None:
    """Opens it as an editor does, and waits until the server has nothing left to do."""
    editor.open(name)
    editor.request("textDocument/semanticTokens/full", editor.document(name))
    editor.wait_for(PUBLISH, lambda params: params["uri"] == editor.uri(name))
    editor.settle()


def timed(editor: Editor, method: str, name: str, index: int, must_answer: bool = True) -> float:
    params = {**editor.document(name), "position": position_of(editor.text(name), index)}
    start = time.perf_counter()
    result = editor.request("textDocument/" + method, params)
    elapsed = time.perf_counter() - start
    if must_answer and not (result and (result.get("items") or result.get("contents"))):
        sys.exit(f"{editor.process.args!r} has no {method} for {params}")
    return elapsed * 1000


def while_idle(editor: Editor, case: Case, method: str, interval: float = 0) -> list[float]:
    places = [editor.text(case.file).index(place) + 3 for place in case.places]
    timed(editor, method, case.file, places[-1])
    times = []
    for count in range(IDLE_REQUESTS):
        time.sleep(interval)
        times.append(timed(editor, method, case.file, places[count % len(places)]))
    return times


def while_typing(editor: Editor, case: Case, method: str, elsewhere: bool = False) -> list[float]:
    """Asks about the word being typed, or about the same places as while idle."""
    original = editor.text(case.file)
    begin = original.index(case.anchor)
    times = []
    for count, key in enumerate(case.keys):
        due = time.perf_counter() + KEY_INTERVAL
        position = position_of(editor.text(case.file), begin + count)
        typed = case.keys[:count + 1]
        message = editor.change_message(case.file, original[:begin] + typed + original[begin:])
        message["params"]["contentChanges"] = [{"range": {"start": position, "end": position}, "text": key}]
        editor.send(message)
        index = begin + count + (1 if method == "completion" else 4)
        if elsewhere:
            index = editor.text(case.file).index(case.places[count % len(case.places)]) + 3
        times.append(timed(editor, method, case.file, index, must_answer=False))
        time.sleep(max(0.0, due - time.perf_counter()))
    editor.change(case.file, original)
    timed(editor, "hover", case.file, begin)
    editor.settle()
    return times


RUNS: dict[str, Callable[[Editor, Case, str], list[float]]] = {
    "idle, no break": while_idle,
    "idle, 80 ms apart": functools.partial(while_idle, interval=KEY_INTERVAL),
    "typing, elsewhere": functools.partial(while_typing, elsewhere=True),
    "typing, on the word": while_typing,
}


def measure(servers: list[str], case: Case, driver: str) -> Iterator[tuple[str, list[str]]]:
    with contextlib.ExitStack() as stack:
        editors = [stack.enter_context(serve(server, case.project, driver)) for server in servers]
        for editor in editors:
            open_file(editor, case.file)
        for method, (state, run) in itertools.product(METHODS, RUNS.items()):
            times: list[list[float]] = [[] for _ in editors]
            for _, (editor, own) in itertools.product(range(TURNS), zip(editors, times)):
                own += run(editor, case, method)
            yield f"{case.project}: {method}, {state}", [
                f"{statistics.median(own):.2f} / {statistics.quantiles(own, n=10)[-1]:.2f}" for own in times]


def measure_memory(server: str, driver: str) -> dict[str, str]:
    with serve(server, "darktable", driver) as editor:
        largest = sorted(editor.workspace.root.glob("*.cl"), key=lambda path: -path.stat().st_size)
        for path in largest[:FILES_OPEN]:
            open_file(editor, path.name)
            timed(editor, "completion", path.name, editor.text(path.name).rindex("}"), must_answer=False)
        pid = editor.process.pid
        [parser] = [pid] if server != "oclsp" else [
            child for child in descendants(pid) if Path(f"/proc/{child}/comm").read_text() == "oclsp-clang\n"]
        return {f"{FILES_OPEN} files: MiB in {what}": " / ".join(
                    f"{resident_bytes(process, peak) >> 20}" for peak in (False, True))
                for what, process in (("the process that parses", parser), ("the server's process", pid))}


def show(title: str, cells: list[str]) -> None:
    print(f"{title:44}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", choices=DRIVERS, default="intel")
    parser.add_argument("--clangd", default="clangd-19")
    arguments = parser.parse_args()
    if not shutil.which(arguments.clangd) or not DRIVERS[arguments.driver].library:
        sys.exit(f"This needs {arguments.clangd} and the driver {arguments.driver}: see docs/development.md.")
    subprocess.run([CHECKOUT / "tools/corpus", CACHE / "corpus"], check=True, stdout=subprocess.DEVNULL)
    servers, driver = ["oclsp", arguments.clangd], arguments.driver
    print("Times are in ms, as median / 90th percentile. Memory is resident, as now / peak.")
    show("", servers)
    for case in CASES:
        for title, cells in measure(servers, case, driver):
            show(title, cells)
    ours, theirs = (measure_memory(server, driver) for server in servers)
    for title in ours:
        show(title, [ours[title], theirs[title]])


if __name__ == "__main__":
    main()
