"""The driver with nothing in between, through ctypes: what oclsp is compared with."""

import ctypes
import json
import os
import re
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
Handle = ctypes.c_void_p


@dataclass
class Result:
    accepted: bool
    seconds: float


def example_options(project: str, folder: Path) -> str:
    """The options of a project's settings in examples/, for its kernels in `folder`."""
    text = (Path(__file__).resolve().parents[1] / "examples" / project / "oclsp.json").read_text()
    settings = json.loads(re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE))
    return " ".join(settings["options"]).replace("${root}", str(folder))


@cache
def _context() -> tuple[ctypes.CDLL, Handle]:
    """The loader, and a context on the first device."""
    loader = ctypes.CDLL("libOpenCL.so.1")
    loader.clCreateContext.restype = loader.clCreateProgramWithSource.restype = Handle
    platform, device = Handle(), Handle()
    if (loader.clGetPlatformIDs(1, ctypes.byref(platform), None) != 0
            or loader.clGetDeviceIDs(platform, ctypes.c_uint64(CL_DEVICE_TYPE_ALL), 1,
                                     ctypes.byref(device), None) != 0):
        sys.exit("no OpenCL device: point OCL_ICD_VENDORS at a folder with one .icd file")
    return loader, Handle(loader.clCreateContext(None, 1, ctypes.byref(device), None, None, None))


def _run(source: bytes, options: str, link: bool) -> Result:
    loader, context = _context()
    began = time.perf_counter()
    text = ctypes.c_char_p(source)
    program = Handle(loader.clCreateProgramWithSource(context, 1, ctypes.byref(text), None, None))
    if link:
        status = loader.clBuildProgram(program, 0, None, options.encode(), None, None)
    else:
        status = loader.clCompileProgram(program, 0, None, options.encode(), 0, None, None, None, None)
    seconds = time.perf_counter() - began
    loader.clReleaseProgram(program)
    return Result(status == 0, seconds)


def _prepare(folder: Path, env: dict[str, str]) -> None:
    os.chdir(folder)
    # What was inherited may register further drivers.
    os.environ.clear()
    os.environ.update(env, POCL_KERNEL_CACHE="0", CUDA_CACHE_DISABLE="1")
    # Older Khronos loaders need the slash.
    if "OCL_ICD_VENDORS" in env:
        os.environ["OCL_ICD_VENDORS"] = os.path.join(env["OCL_ICD_VENDORS"], "")
    # Compilers print their messages too.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class BareDriver:
    """The first device that `env` registers. It runs in another process, since a source may crash it."""

    def __init__(self, folder: Path, env: Mapping[str, str]):
        self._setting = (folder, dict(env))
        self._pool = self._start()

    def __enter__(self) -> "BareDriver":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def compile(self, source: bytes, options: str) -> Result:
        return self._call(source, options, link=False)

    def build(self, source: bytes, options: str) -> Result:
        return self._call(source, options, link=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, initializer=_prepare, initargs=self._setting)

    def _call(self, source: bytes, options: str, link: bool) -> Result:
        try:
            return self._pool.submit(_run, source, options, link).result()
        except BrokenProcessPool:
            self._pool = self._start()
            return Result(False, 0)
