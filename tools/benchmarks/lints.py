"""The processor time of the lints on darktable, beside libclang's bare parse of the same files.

Both sides begin in a new process, and load libclang.
"""

import ctypes
import json
import os
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from bare_driver import example_options
from tests.e2e.support.drivers import BIN
from tests.e2e.support.processes import descendants

from .bench import Bench, print_head, print_row


def bare_parse(files: list[Path], options: list[str]) -> float:
    about = subprocess.run([BIN / "oclsp-clang", "--version"], capture_output=True, text=True).stdout
    library, headers = (line.split(": ", 1)[1] for line in about.splitlines()[1:])
    began = time.process_time()
    clang = ctypes.CDLL(library)
    clang.clang_createIndex.restype = clang.clang_parseTranslationUnit.restype = ctypes.c_void_p
    words = [word.encode() for word in ["--target=spir64", "-cl-std=CL1.2", f"-isystem{headers}", *options]]
    arguments = (ctypes.c_char_p * len(words))(*words)
    index = ctypes.c_void_p(clang.clang_createIndex(0, 0))
    for path in files:
        unit = clang.clang_parseTranslationUnit(index, bytes(path), arguments, len(words), None, 0, 0)
        clang.clang_disposeTranslationUnit(ctypes.c_void_p(unit))
    return time.process_time() - began


def helper_seconds(parent: int) -> float:
    for pid in descendants(parent):
        try:
            name, fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)
        except OSError:
            continue
        if name.endswith("oclsp-clang"):
            return sum(map(int, fields.split()[11:13])) / os.sysconf("SC_CLK_TCK")
    return 0


def check(bench: Bench, folder: Path, settings: dict[str, object]) -> tuple[float, float]:
    """Returns the seconds that it took, and the processor time that the helper had used when last seen."""
    (folder / "oclsp.json").write_text(json.dumps(settings))
    began, used = time.perf_counter(), 0.0
    with subprocess.Popen([BIN / "oclsp", "check", "--no-link"], cwd=folder, env=bench.env,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            used = max(used, helper_seconds(process.pid))
            time.sleep(0.02)
    return time.perf_counter() - began, used


def run(bench: Bench) -> None:
    folder = bench.copy_of("darktable")
    options = f"-I{folder} {example_options('darktable', folder)}"
    files = sorted(folder.glob("*.cl"))
    settings: dict[str, object] = {"options": options, "programs": [{"files": [path.name for path in files]}]}

    def parse() -> float:
        with ProcessPoolExecutor(1) as fresh:
            return fresh.submit(bare_parse, files, options.split()).result()

    rounds = [(parse(), *check(bench, folder, settings),
               check(bench, folder, {**settings, "lints": False})[0])
              for _ in range(bench.options.bare_rounds)]
    bare, with_lints, helper, without = (median(times[column] for times in rounds) for column in range(4))
    print(f"Median seconds for {len(files)} files.\n")
    print_head("Bare parse", "Lints", "Ratio", "Check with lints", "Without")
    print_row(*(f"{figure:.2f}" for figure in (bare, helper, helper / bare, with_lints, without)))
