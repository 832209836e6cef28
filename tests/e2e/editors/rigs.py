"""What the tests of editors and packages share."""

import functools
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

from support.client import PATIENCE
from support.drivers import BIN, BUILD, CACHE, CHECKOUT
from support.skipping import unavailable

EXTENSION = CHECKOUT / "editors/vscode"

GOOD_KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"
BROKEN_KERNEL = "kernel void run(global int *v) { v[0] = gian; }\n"

#: PoCL links an undefined function with an error. Oclgrind is an older device, which refuses old.cl.
TWO_DRIVERS = ["pocl", "oclgrind"]
PROJECT = """
    //@ oclsp.json
    {"devices": ["portable"],
     "programs": [{"name": "narrow", "files": ["tile.cl"], "defines": {"TILE": 8}},
                  {"name": "wide", "files": ["tile.cl"], "defines": {"TILE": 64}}]}
    //@ common.h
    // Shared by the kernels.
    float scale(float x) { return 2 * x; }
    //@ main.cl
    #include "common.h"
    float missing(float x);
    kernel void run(global float *v) {
      v[0] = scale(v[0]);
    }
    //@ old.cl
    #if __OPENCL_VERSION__ < 300
    #error this device is too old
    #endif
    kernel void modern(global float *v) { v[0] = 1; }
    //@ tile.cl
    #if TILE > 32
    #error the tile is too wide
    #endif
    kernel void tile(global float *v) { v[0] = TILE; }
    //@ host.py
    import pyopencl as cl
    context = cl.Context(cl.get_platforms()[0].get_devices())
    cl.Program(context, open("main.cl").read()).build("-I . -D RECORDED=1")
    //@ host.cpp
    #include <vector>
    int main() { return std::vector<int>().size(); }
"""
HOSTS = r'''
    //@ run.py
    import pyopencl as cl
    def build(context, size):
        return cl.Program(context, f"""
        kernel void run(global float *v, float gain) {{
          local float tile[{size}];  // Shared by the group.
          v[get_global_id(0)] = 2 * gain;
        }}""").build()
    //@ run.cpp
    const char *source =
      "kernel void run(global float *v, float gain) {\n"
      "  v[get_global_id(0)] = 2 * gain;\n"
      "}\n";
    int main() { return source[0]; }
'''
#: The argument of run.py is the global size: 4 is right, 6 is refused, and 8 goes out of bounds.
LINTS = """
//@ shift.cl
typedef struct { char kind; float3 at; } Body;

kernel void shift(global Body *bodies) {
  local float3 places[TILE];
  int me = get_local_id(0);
  places[me] = bodies[get_global_id(0)].at;
  bodies[get_global_id(0)].at = places[me ^ 1];
}
//@ run.py
import pyopencl as cl
cl.Program(context, open("shift.cl").read()).build(f"-DTILE={tile}")
"""

RUNS = """
    //@ fill.cl
    kernel void fill(global int *values, int n) {
      /* 🙂 */ values[get_global_id(0)] = n;
    }
    //@ run.py
    import sys
    import numpy as np
    import pyopencl as cl
    context = cl.Context(cl.get_platforms()[0].get_devices())
    fill = cl.Program(context, open("fill.cl").read()).build().fill
    values = cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
    fill(cl.CommandQueue(context), (int(sys.argv[1]),), (4,), values, np.int32(1)).wait()
"""


def program(name, prefix=None):
    """The path of a program that ./dev has installed in `prefix`, or of one on PATH."""
    folders = [str(CACHE / prefix / "bin")] if prefix else []
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    return found or unavailable(f"{name} is not installed: see docs/development.md")


def first_on_path(env, folder=BIN):
    return {**env, "PATH": f"{folder}{os.pathsep}{env['PATH']}"}


def run(*command, status=0, timeout=PATIENCE, **options):
    """Returns what the command printed, on either stream."""
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                           stderr=subprocess.STDOUT, timeout=timeout, **options)
    assert ended.returncode == status, f"{command} gave {ended.returncode}:\n{ended.stdout}"
    return ended.stdout


def package(kind, folder):
    """Packs the build as it is, and returns the file."""
    run(CHECKOUT / "tools/package", folder, kind, env={**os.environ, "OCLSP_BUILD_DIR": str(BUILD)},
        timeout=5 * PATIENCE)
    [made] = folder.iterdir()
    return made


def install(prefix):
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def extension_tools():
    if not (EXTENSION / "node_modules").is_dir():
        unavailable("the VS Code extension's packages are not installed: see docs/development.md")
    return EXTENSION / "node_modules/.bin"


@functools.cache
def unshare(*namespaces):
    """The start of a command line that runs the rest in namespaces of its own."""
    command = ["unshare", *(["--map-root-user"] if os.geteuid() else []), *namespaces]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        unavailable(f"this system does not allow {' '.join(command)}")
    return command


def wait_for(look, accept=bool):
    """Editors announce nothing to a test, so it looks until it accepts what it sees, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not accept(seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting, and last saw:\n{seen}"
        time.sleep(0.05)
    return seen


@contextmanager
def terminal(command, folder, env):
    """Runs a full-screen program in a tmux server of its own."""
    screen = Terminal(env)
    screen.tmux("new-session", "-d", "-x", "160", "-y", "30", "-c", folder, *command)
    try:
        yield screen
    finally:
        screen.tmux("kill-server")


class Terminal:
    def __init__(self, env):
        self.env = {**env, "LANG": "C.UTF-8"}

    def tmux(self, *arguments):
        # A socket's path must be short, so it is relative.
        return run(program("tmux"), "-f", os.devnull, "-S", "tmux", *arguments, env=self.env,
                   cwd=self.env["TMPDIR"])

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def text(self):
        return self.tmux("capture-pane", "-p")

    def expect(self, text):
        wait_for(self.text, lambda screen: text in screen)

    def expect_gone(self, text):
        wait_for(self.text, lambda screen: text not in screen)
