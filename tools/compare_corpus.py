#!/usr/bin/env python3
"""Compares `oclsp check --no-link` with the bare driver about which files of the corpus compile.

Both get each file by itself, with the same options. Register exactly one driver, with OCL_ICD_VENDORS.
The exit status is 1 if they disagree about any file.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bare_driver import BareDriver, example_options

CHECKOUT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "oclsp-dev"
PROJECTS = ["darktable", "piglit", "pyopencl", "silx", "hashcat"]


def options_for(project: str, folder: Path, path: Path) -> str:
    options = [f"-I {path.parent}", f"-I {folder}"]
    if project == "piglit":
        options += re.findall(r"^\s*build_options:([^#\n]*)", path.read_text(errors="replace"), re.MULTILINE)
    elif project in ("darktable", "hashcat"):
        options.append(example_options(project, folder))
    return " ".join(options)


def sample(paths: list[Path], count: int) -> list[Path]:
    """Evenly spread, and the same in each run."""
    return paths if count >= len(paths) else [paths[index * len(paths) // count] for index in range(count)]


def compare(project: str, folder: Path, oclsp: Path, bare: BareDriver, count: int) -> int:
    """Returns the number of disagreements."""
    paths = sample(sorted(folder.rglob("*.cl")), count)
    # Unless it is named outright, oclsp checks a file that another one includes as a part of that one.
    names = [str(path.relative_to(folder)) for path in paths]
    (folder / "oclsp.json").write_text(json.dumps({"programs": [{"files": names}]}))
    tally: Counter[str] = Counter()
    for path in paths:
        options = options_for(project, folder, path)
        accepted = bare.compile(path.read_bytes(), options).accepted
        checked = subprocess.run([oclsp, "check", "--no-link", "--jobs", "1", f"--options={options}", path],
                                 cwd=folder, env={**os.environ, "OCLSP_NO_CACHE": "1"}, capture_output=True,
                                 text=True)
        # Status 2 is right only with a reason that fits what the driver did.
        reasons = "#if skips" if accepted else "crashed|refuses the build option|only the host|device lacks"
        explained = checked.returncode == 2 and re.search(reasons, checked.stdout) is not None
        if explained or checked.returncode == (0 if accepted else 1):
            tally["accepted" if accepted else "rejected"] += 1
        else:
            tally["disputed"] += 1
            print(f"{project}/{path.relative_to(folder)}: the driver {'accepts' if accepted else 'rejects'} "
                  f"it, but oclsp exits with {checked.returncode}\n{checked.stdout[:1000]}{checked.stderr}")
    print(f"{project}: {len(paths)} files; both accept {tally['accepted']}, both reject {tally['rejected']}, "
          f"they disagree on {tally['disputed']}", flush=True)
    return tally["disputed"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=PROJECTS, help=f"default: {' '.join(PROJECTS)}")
    parser.add_argument("--corpus", type=Path, default=CACHE / "corpus", help="the folder from tools/corpus")
    parser.add_argument("--oclsp", type=Path, default=CHECKOUT / "build/bin/oclsp")
    parser.add_argument("--sample", type=int, metavar="N",
                        help="files of each project (default: all, but 100 of hashcat)")
    arguments = parser.parse_args()
    disagreements = 0
    for project in arguments.projects:
        if not (arguments.corpus / project).is_dir():
            parser.error(f"{arguments.corpus / project} is missing: run tools/corpus {arguments.corpus}")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(arguments.corpus / project, Path(scratch).resolve() / project))
            count = arguments.sample or (100 if project == "hashcat" else sys.maxsize)
            with BareDriver(folder, {**os.environ, "POCL_CACHE_DIR": f"{scratch}/cache"}) as bare:
                disagreements += compare(project, folder, arguments.oclsp.resolve(), bare, count)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
