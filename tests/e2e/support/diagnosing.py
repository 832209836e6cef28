"""Runs model-written hosts under `oclsp diagnose`."""

import json
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from typing import Callable, Sequence

from .cli import Outcome
from .client import Json
from .workspace import Workspace

KERNEL = """\
kernel void scale(global float *v, float gain, int n) {
  int i = get_global_id(0);
  if (i < n) v[i] *= gain;
}
"""

OPENING = """\
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
cl_platform_id platform; cl_device_id device; cl_context context; cl_command_queue queue;
cl_program program; cl_kernel kernel; cl_mem buffer; cl_int status;
char text[1 << 16]; const char *source = text; size_t length, global = 64, local = 16;
float data[1024], gain = 2; int n = 64;
"""

#: A right host that checks no status, so that each failure is followed by others. A test replaces some steps.
STEPS = {
    "platform": "clGetPlatformIDs(1, &platform, NULL);",
    "device": "clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);",
    "context": "context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);",
    "queue": "queue = clCreateCommandQueue(context, device, 0, &status);",
    "read": 'length = fread(text, 1, sizeof text, fopen("main.cl", "r"));',
    "program": "program = clCreateProgramWithSource(context, 1, &source, NULL, &status);",
    "build": "clBuildProgram(program, 1, &device, NULL, NULL, NULL);",
    "kernel": 'kernel = clCreateKernel(program, "scale", &status);',
    "buffer": "buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64 * sizeof(float), data, &status);",
    "first": "clSetKernelArg(kernel, 0, sizeof buffer, &buffer);",
    "second": "clSetKernelArg(kernel, 1, sizeof gain, &gain);",
    "third": "clSetKernelArg(kernel, 2, sizeof n, &n);",
    "launch": "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);",
    "result": "clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64 * sizeof(float), data, 0, NULL, NULL);",
    "end": "clReleaseKernel(kernel); clReleaseMemObject(buffer); clReleaseProgram(program);",
}

PYTHON_OPENING = """\
import numpy as np
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
def buffer(*shape):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.random.rand(*shape).astype("f"))
def build(name="main.cl", options=""): return cl.Program(context, open(name).read()).build(options)
"""


@dataclass
class Diagnosis:
    outcome: Outcome
    report: Json
    workspace: Workspace

    @property
    def found(self) -> list[Json]:
        return self.report["diagnostics"]

    def line(self, place: Json) -> str:
        """The line on which a diagnostic or a note stands."""
        return self.workspace.path(place["file"]).read_text().split("\n")[place["line"] - 1]

    def marked(self, diagnostic: Json) -> tuple[str, str]:
        return diagnostic["file"], self.line(diagnostic)[diagnostic["column"] - 1:diagnostic["endColumn"] - 1]

    def only(self, *words: str) -> Json:
        """The one diagnostic, which must be an error that has these words."""
        assert [each["severity"] for each in self.found] == ["error"], self.found
        assert [word for word in words if word not in self.found[0]["message"]] == [], self.found[0]
        assert self.outcome.status != 0
        return self.found[0]

    def expect_nothing(self) -> None:
        assert (self.outcome.status, self.found, self.report["complete"]) == (0, [], True)


class Diagnoser:
    def __init__(self, oclsp: Callable[..., Outcome], workspace: Workspace):
        self.oclsp = oclsp
        self.workspace = workspace
        workspace.write_file("main.cl", KERNEL)

    def compile(self, before: str = "", cflags: Sequence[str] = ("-g",), **steps: str) -> str:
        assert steps.keys() <= STEPS.keys()
        body = "".join(f"  {code}\n" for code in {**STEPS, **steps}.values())
        self.workspace.write_file("host.c", f"{OPENING}{before}\nint main(void) {{\n{body}}}\n")
        subprocess.run(["cc", *cflags, "-w", "host.c", "-o", "host", "-lOpenCL", "-pthread"], check=True,
                       cwd=self.workspace.root)
        return "./host"

    def run(self, *command: str, flags: Sequence[str] = (), drivers: object = "pocl",
            env: object = None) -> Diagnosis:
        report = self.workspace.root.parent / "report.json"
        outcome = self.oclsp("diagnose", *flags, "--format", "json", "--output", report, "--", *command,
                             drivers=drivers, env=env)
        return Diagnosis(outcome, json.loads(report.read_text()), self.workspace)

    def c(self, flags: Sequence[str] = (), drivers: object = "oclgrind", before: str = "",
          **steps: str) -> Diagnosis:
        return self.run(self.compile(before, **steps), flags=flags, drivers=drivers)

    def python(self, script: str, flags: Sequence[str] = (), drivers: object = "oclgrind") -> Diagnosis:
        self.workspace.write_file("host.py", PYTHON_OPENING + textwrap.dedent(script))
        return self.run(sys.executable, "host.py", flags=flags, drivers=drivers)
