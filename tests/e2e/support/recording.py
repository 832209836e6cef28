"""Records PyOpenCL hosts."""

import json
import sys
import textwrap
from typing import Callable, Sequence

from .cli import Outcome
from .client import Json
from .drivers import CACHE, DRIVERS, Driver
from .workspace import Workspace

HOST = """
import os, subprocess, sys
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
def read(name): return open(name, newline="").read()
def program(source): return cl.Program(context, source)
"""


def recorder(oclsp: Callable[..., Outcome], workspace: Workspace) -> Callable[..., Outcome]:
    """As the fixture `record`, record(script, *arguments) records a PyOpenCL host."""
    def run(script: str, *arguments: str, flags: Sequence[str] = (),
            drivers: str | Driver = "oclgrind") -> Outcome:
        host = workspace.write_file("host.py", HOST + textwrap.dedent(script))
        # With or without the layer, this runtime cannot load beside the system's older libstdc++.
        env = {"LD_PRELOAD": CACHE / "intel/lib/libstdc++.so.6"} if drivers == DRIVERS["intel"] else {}
        return oclsp("record", *flags, "--", sys.executable, host, *arguments, env=env, drivers=drivers)
    return run


def recorded(workspace: Workspace) -> Json:
    return json.loads(workspace.path("oclsp.recorded.json").read_text())["programs"]
