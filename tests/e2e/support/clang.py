"""clang-19 as the judge of whether an edit has left a program the same. It shares no code with oclsp."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Collection, Sequence

from .skipping import unavailable

_TOKEN = re.compile(r"""
      //.* | /\*(?s:.*?)\*/
    | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \.?\d(?:[eEpP][+-]|[\w.])* | \w+
      | \.\.\. | <<=? | >>=? | -> | \+\+ | -- | && | \|\| | \#\# | [-+*/%&|^<>=!]= | \S )
""", re.VERBOSE)


def tokens(text: str) -> list[str]:
    """Of all branches, without comments."""
    return [token for token in _TOKEN.findall(re.sub(r"\\\r?\n", "", text)) if token]


def _run(arguments: Sequence[str], folder: Path, source: str) -> subprocess.CompletedProcess[str]:
    if not shutil.which("clang-19"):
        unavailable("clang-19 is not installed")
    return subprocess.run(["clang-19", *arguments, "-x", "cl", "-w", "-"], cwd=folder, input=source,
                          capture_output=True, encoding="utf-8", errors="replace")


def _errors(output: str) -> list[str]:
    return re.findall(r"error: (.*)", output)


def preprocessed(source: str, folder: Path, options: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """The tokens and the errors. Headers are looked for in `folder`."""
    ran = _run(["-cc1", "-triple", "spir64", "-E", "-P", "-D__LINE__=0", "-I.", *options], folder, source)
    return tokens(ran.stdout), _errors(ran.stderr)


def compiled(source: str, folder: Path, options: Sequence[str] = (),
             renamed: Collection[str] = ()) -> str | int:
    """The IR, with numbers for the names that the program defines and for those in `renamed`. For a program
    that does not compile, the number of its errors."""
    ran = _run(["--target=spir64", "-S", "-emit-llvm", "-O0", "-femit-all-decls", "-ferror-limit=0",
                "-o", "-", "-I.", *options], folder, source)
    if ran.returncode != 0:
        assert _errors(ran.stderr), ran.stderr
        return len(_errors(ran.stderr))
    external = set(re.findall(r"(?m)^declare [^@]*@([\w.$]+)", ran.stdout)) - set(renamed)
    code = re.sub(r"(?m)^!.*| ![\w.]+ !\d+", "", ran.stdout)
    # The metadata that is left out has the names of arguments' types. What loops and kernels ask for stays.
    code += "\n".join(re.findall(r'(?m)^!\d+ = (!\{(?:!"llvm\.loop|i32 ).*)', ran.stdout))
    numbers: dict[str, int] = {}

    def numbered(name: re.Match[str]) -> str:
        return name[0] if name[1] in external else f"@{numbers.setdefault(name[0], len(numbers))}"

    return re.sub(r"(?:@|%struct\.|%union\.)([\w.$]+)", numbered, code)
