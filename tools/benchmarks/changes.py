"""How long a change that the file watcher reports keeps the server from answering, in a large workspace."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.e2e.support.editor import CHANGED, CREATED, DELETED, Editor
from tests.e2e.support.workspace import Workspace

from .bench import Bench, print_head, print_row

KERNEL = "kernel void run(global int *v) { v[0] = 0; }\n"
KERNELS = 40
HOST_HEADERS = [f"host/h{number}.h" for number in range(11)]
FILES_PER_FOLDER = 100

Change = tuple[str, Callable[[], None]]


def bulk_files(count: int) -> list[str]:
    """A tenth are kernels and a tenth headers. The others are the host's sources."""
    return [f"bulk/d{n // FILES_PER_FOLDER}/f{n}{['.cl', '.h'][n % 10] if n % 10 < 2 else '.c'}"
            for n in range(count)]


def write_files(workspace: Workspace, names: list[str]) -> None:
    for name in names:
        workspace.write_file(name, '#include "shared.h"\n' + KERNEL if name.endswith(".cl") else "")


def write_settings(workspace: Workspace, *globs: str) -> None:
    settings = {"linkOn": "never", "programs": [{"files": glob} for glob in globs]}
    workspace.write_file("oclsp.json", json.dumps(settings))


def fill(workspace: Workspace, bulk: list[str]) -> None:
    write_files(workspace, bulk)
    workspace.write_file("shared.h", "#define SHARED 1\n")
    workspace.write_file("large.h", "".join(f"#define M{n} {n}\n" for n in range(5000)))
    for number in range(KERNELS):
        workspace.write_file(f"k{number}.cl", '#include "large.h"\n' + KERNEL)
    for name in HOST_HEADERS:
        workspace.write_file(name, "void launch(void);\n")
    write_settings(workspace, "**/k*.cl", "**/unused*.cl")


def changes(editor: Editor, bulk: list[str]) -> Iterator[Change]:
    """Makes each change on disk, and gives its name and how to report it."""
    workspace = editor.workspace

    def report(kind: int, *names: str) -> Callable[[], None]:
        events = [{"uri": editor.uri(name), "type": kind} for name in names]
        return lambda: editor.notify("workspace/didChangeWatchedFiles", {"changes": events})

    for count, names in (500, bulk[:500]), (5000, bulk[500:5500]):
        for name in names:
            workspace.path(name).unlink()
        yield f"{count} files deleted", report(DELETED, *names)
        write_files(workspace, names)
        yield f"{count} files created", report(CREATED, *names)
    yield "500 deleted below a hidden folder", report(DELETED, *(f".cache/f{n}.idx" for n in range(500)))
    write_files(workspace, ["fresh/new.cl"])
    yield "A new folder", report(CREATED, "fresh")
    workspace.write_file("shared.h", "#define SHARED 2\n")
    yield "A header of all kernels changed", report(CHANGED, "shared.h")
    editor.open("shared.h")
    editor.settle()
    shutil.move(workspace.path("bulk"), workspace.path("moved"))
    yield "The folder of all files gone", report(DELETED, "bulk")
    yield "The same back under another name", report(CREATED, "moved")
    yield "A save, under a glob that matches nothing", lambda: editor.save("k0.cl")
    write_settings(workspace, "**/k*.cl")
    yield "That glob taken out", report(CHANGED, "oclsp.json")
    yield "A save", lambda: editor.save("k0.cl")
    workspace.path("link").symlink_to("fresh")
    yield "A new link to a folder", report(CREATED, "link")


def loop_milliseconds(pid: int) -> float:
    """The processor time of the thread that runs the event loop."""
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e6


def longest_hold(editor: Editor, report: Callable[[], None]) -> tuple[float, float, float]:
    """Asks without a break until the server has settled. Gives the longest wait for an answer, the most
    processor time that the loop used during one wait, and all that it used."""
    pid = editor.process.pid
    waits: list[float] = []
    used = [loop_milliseconds(pid)]
    report()
    while len(waits) < 2 or editor.status()["state"] == "building":
        began = time.perf_counter()
        editor.barrier()
        waits.append((time.perf_counter() - began) * 1e3)
        used.append(loop_milliseconds(pid))
    return max(waits), max(after - before for before, after in zip(used, used[1:])), used[-1] - used[0]


def run(bench: Bench) -> None:
    workspace = Workspace(bench.scratch / "large")
    bulk = bulk_files(bench.options.files)
    fill(workspace, bulk)
    editor = bench.start_oclsp(workspace.root)
    editor.patience = 1800
    editor.initialize()
    for name in "k0.cl", *HOST_HEADERS:
        editor.open(name)
    editor.settle()
    print_head(f"Change among {len(bulk)} files", "Longest wait, ms", "Most processor ms in one",
               "Processor ms in all")
    for name, report in changes(editor, bulk):
        print_row(name, *(f"{figure:.0f}" for figure in longest_hold(editor, report)))
    editor.stop()
