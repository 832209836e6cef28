"""The wait for an error to appear and to clear: in oclsp, in a bare clBuildProgram, and in clangd."""

import itertools
import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bare_driver import BareDriver, example_options
from tests.e2e.support.editor import Editor
from tests.e2e.support.workspace import Workspace

from .bench import Bench, Wait, print_head, print_row, summary, time_edit

SMALL_KERNEL = """\
float weight(int offset, float sigma) {
  return exp(-(float)(offset * offset) / (2.0f * sigma * sigma));
}

kernel void blur(global const float *in, global float *out, int width, int radius) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width) return;

  float sum = 0.0f;
  float total = 0.0f;
  for (int offset = -radius; offset <= radius; offset++) {
    const int at = clamp(x + offset, 0, width - 1);
    const float w = weight(offset, radius / 2.0f);
    sum += w * in[y * width + at];
    total += w;
  }

  out[y * width + x] = sum / total;
}
"""


@dataclass
class Input:
    file: str
    #: An integer expression inside a kernel, to which each edit adds a term.
    anchor: str


INPUTS = {
    "small": Input("blur.cl", "get_global_id(1)"),
    "darktable": Input("basic.cl", "get_global_id(1)"),
    "hashcat": Input("m00000_a0-pure.cl", "get_global_id (0)"),
}

_numbers = itertools.count(1000)


def edits_of(anchor: str, rounds: int) -> Iterator[tuple[str, bool]]:
    """Texts that no cache has seen, and whether each is broken."""
    for _ in range(rounds):
        yield f"{anchor} + undeclared_{next(_numbers)}", True
        yield f"{anchor} + {next(_numbers)}", False


def time_server(editor: Editor, source: Input, bench: Bench) -> dict[bool, list[Wait]]:
    editor.initialize()
    editor.open(source.file)
    problems = [found for found in editor.wait_for_diagnostics(source.file) if found["severity"] == 1]
    editor.settle()
    waits: dict[bool, list[Wait]] = {True: [], False: []}
    old = source.anchor
    for new, broken in [] if problems else edits_of(source.anchor, bench.options.rounds):
        time.sleep(bench.options.pause / 1e3)
        waits[broken].append(time_edit(editor, source.file, old, new, broken))
        old = new
    editor.stop()
    if problems:
        raise SystemExit(f"{source.file} has errors before any edit: {problems[0]['message']}")
    return waits


def time_clangd(folder: Path, source: Input, options: str, bench: Bench) -> str:
    clangd = shutil.which("clangd-19")
    if not clangd:
        return "not installed"
    flags = ["-xcl", "-cl-std=CL1.2", *shlex.split(options)]
    (folder / "compile_flags.txt").write_text("\n".join(flags) + "\n")
    command = [clangd, "--log=error", "--background-index=false"]
    waits = time_server(Editor(Workspace(folder), bench.env, command), source, bench)
    return ", ".join(summary([wait.total for wait in waits[broken]]) for broken in (True, False))


def time_bare(folder: Path, source: Input, options: str, bench: Bench) -> dict[bool, list[float]]:
    text = (folder / source.file).read_text()
    times: dict[bool, list[float]] = {True: [], False: []}
    with BareDriver(folder, bench.env) as driver:
        driver.build(SMALL_KERNEL.encode(), "")
        for new, broken in edits_of(source.anchor, bench.options.bare_rounds):
            result = driver.build(text.replace(source.anchor, new, 1).encode(), options)
            if result.accepted == broken:
                raise SystemExit(f"the bare driver misjudges this edit of {source.file}: {new}")
            times[broken].append(result.seconds * 1e3)
    return times


def run(bench: Bench) -> None:
    print("Milliseconds for an error to appear, and to clear: median (95th percentile).\n")
    print_head("Input", "oclsp", "Own share", "`clBuildProgram`", "Ratio", "clangd 19")
    for name in bench.options.input or INPUTS:
        source = INPUTS[name]
        if name == "small":
            folder, options = bench.scratch / name, ""
            Workspace(folder).write_file(source.file, SMALL_KERNEL)
        else:
            folder = bench.copy_of(name)
            options = f"-I {folder} {example_options(name, folder)}"
        waits = time_server(bench.start_oclsp(folder), source, bench)
        ours = {broken: [wait.total for wait in waits[broken]] for broken in waits}
        bare = time_bare(folder, source, options, bench)
        print_row(name, ", ".join(map(summary, ours.values())),
                  f"{median(wait.own for wait in waits[True] + waits[False]):.1f}",
                  ", ".join(map(summary, bare.values())),
                  ", ".join(f"{median(bare[broken]) / median(ours[broken]):.1f}×" for broken in ours),
                  time_clangd(folder, source, options, bench))
