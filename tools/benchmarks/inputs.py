"""The sources that the benchmarks edit, and the edits."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bare_driver import example_options
from tests.e2e.support.workspace import Workspace

from .bench import Bench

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
class Edit:
    file: str
    #: Its first occurrence is replaced.
    anchor: str
    #: With the anchor for `{0}`, and an integer expression for `{1}`.
    form: str = "{0} + {1}"

    def texts(self, rounds: int) -> Iterator[tuple[str, bool]]:
        """What to put in the anchor's place, which no cache has seen, and whether it is broken."""
        for _ in range(rounds):
            yield self.form.format(self.anchor, f"undeclared_{next(_numbers)}"), True
            yield self.form.format(self.anchor, next(_numbers)), False


@dataclass
class Input:
    file: str
    #: An integer expression inside a kernel.
    expression: str
    #: The beginning of a declaration near the top of the file, and of one of its headers.
    declaration: str
    header: tuple[str, str] | None = None

    def in_function(self) -> Edit:
        return Edit(self.file, self.expression)

    def edits(self) -> dict[str, Edit]:
        declaration = "__constant int added = {1};\n{0}"
        function = "int added(int x) {{ return x + {1}; }}\n{0}"
        edits = {"An edit in a function": self.in_function(),
                 "A new declaration": Edit(self.file, self.declaration, declaration),
                 "A new function": Edit(self.file, self.declaration, function)}
        if self.header:
            edits["A new declaration in an open header"] = Edit(*self.header, declaration)
        return edits


INPUTS = {
    "small": Input("blur.cl", "get_global_id(1)", "kernel void blur"),
    "darktable": Input("basic.cl", "get_global_id(1)", "kernel void\nrawprepare_1f",
                       ("colorspace.h", "static inline float4 matrix_dot")),
    "hashcat": Input("m00000_a0-pure.cl", "get_global_id (0)", "KERNEL_FQ void m00000_mxx",
                     ("inc_types.h", "typedef struct digest")),
}

_numbers = itertools.count(1000)


def set_up(bench: Bench, name: str) -> tuple[Path, str]:
    """The folder of an input, and the options with which it builds there."""
    if name != "small":
        folder = bench.copy_of(name)
        return folder, f"-I {folder} {example_options(name, folder)}"
    Workspace(bench.scratch / name).write_file(INPUTS[name].file, SMALL_KERNEL)
    return bench.scratch / name, ""
