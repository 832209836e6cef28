"""The server's own processor time and memory, from its start through five edits, as an input grows."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from tests.e2e.support.workspace import Workspace

from .bench import Bench, print_head, print_row, time_edit

KERNEL = "kernel void run(global int *v) { v[0] = 0; }\n"


def function(number: int, body: str = "") -> str:
    return f"int f{number}(int x) {{\n  {body}\n  return x + {number};\n}}\n"


def lines(count: int) -> dict[str, str]:
    return {"main.cl": "".join(map(function, range(count // 4))) + KERNEL}


def headers(count: int) -> dict[str, str]:
    files = {f"h{number}.h": "#pragma once\n" + function(number) for number in range(count)}
    return {**files, "main.cl": "".join(f'#include "{name}"\n' for name in files) + KERNEL}


def diagnostics(count: int) -> dict[str, str]:
    return {"main.cl": "".join(function(number, "x == 1;") for number in range(count)) + KERNEL}


def workspace_files(count: int) -> dict[str, str]:
    files = {f"d{n // 100}/k{n}.cl": f'#include "k{n}.h"\n' + KERNEL for n in range(count)}
    return {**files, "main.cl": KERNEL}


INPUTS: list[tuple[str, Callable[[int], dict[str, str]], int]] = [
    ("lines", lines, 4000), ("headers", headers, 100), ("diagnostics", diagnostics, 90),
    ("workspace files", workspace_files, 2000)]


def processor_milliseconds(pid: int) -> float:
    # The clock of a whole process also counts its threads that have ended.
    return time.clock_gettime((~pid << 3) | 2) * 1e3


def measure(bench: Bench, folder: Path, files: dict[str, str]) -> tuple[float, float, float]:
    """Processor milliseconds, peak mebibytes, and the processor milliseconds of an idle second."""
    workspace = Workspace(folder)
    for name, text in files.items():
        workspace.write_file(name, text)
    editor = bench.start_oclsp(folder)
    editor.initialize(options={"linkOn": "never"})
    editor.open("main.cl")
    editor.settle()
    for number in range(5):
        time_edit(editor, "main.cl", f"v[0] = {number};", f"v[0] = {number + 1};", False)
    editor.settle()
    pid = editor.process.pid
    busy = processor_milliseconds(pid)
    time.sleep(1)
    idle = processor_milliseconds(pid) - busy
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    editor.stop()
    return busy, int(peak) / 1024, idle


def run(bench: Bench) -> None:
    print_head("Input", "Processor ms", "Ratio", "Peak MiB", "Ratio", "Idle ms/s")
    for name, make, count in INPUTS:
        small, large = (measure(bench, bench.scratch / f"{name} {size}", make(size))
                        for size in (count, 10 * count))
        print_row(f"{count} → {10 * count} {name}",
                  f"{small[0]:.0f} → {large[0]:.0f}", f"{large[0] / small[0]:.1f}",
                  f"{small[1]:.0f} → {large[1]:.0f}", f"{large[1] / small[1]:.1f}", f"{large[2]:.1f}")
