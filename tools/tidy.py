"""Runs clang-tidy for tools/lint, from the top of the checkout.

Most of clang-tidy's time goes to the standard headers, so sources with the same flags are joined into one
unit. A source that the unit complains of is checked again alone, which gives the verdict and the message.
A pass is remembered until the source, a header of ours that it reaches, .clang-tidy or the tool changes.
"""

import bisect
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "oclsp-dev/tidy-passes"
SOURCES_IN_A_UNIT = 16

ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# Formatted code starts each declaration of a namespace at the margin.
DECLARED_NAME = re.compile(r"^(?!template|using namespace)\w[^(={;\n]*?\b(\w+)(?:[({\[;]| [={:])",
                           re.MULTILINE)
TEMPLATE_ARGUMENTS = re.compile(r"<[^={\n]*>")
COMPLAINT = re.compile(r"^(.+?):(\d+):\d+: error: .*\[([^\]]+)\]$", re.MULTILINE)

Flags = tuple[str, ...]

# For the sources in a folder named "windows", which the build for this machine leaves out.
WINDOWS_FLAGS = ("--target=x86_64-w64-mingw32", "-std=c++20", "-I.", "-idirafter", "/usr/include",
                 "-D_WIN32_WINNT=0x0A00", "-DWIN32_LEAN_AND_MEAN", "-DNOMINMAX",
                 "-DCL_TARGET_OPENCL_VERSION=300",
                 # The cpuid.h of Clang 19 clashes with the headers of mingw-w64 10, and is not needed.
                 "-D__CPUID_H")


@functools.cache
def included_by(path: Path) -> list[Path]:
    names = re.findall(rb'^\s*#\s*include\s*"([^"]+)"', path.read_bytes(), re.MULTILINE)
    return [header for name in names if (header := Path(os.fsdecode(name))).is_file()]


def reached_from(source: Path) -> list[Path]:
    reached = [source]
    for path in reached:
        reached += [header for header in included_by(path) if header not in reached]
    return reached


def flags_of_sources(build: Path) -> dict[Path, Flags]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = tuple(words[1:words.index("-o")])
    return flags


def is_for_windows(source: Path) -> bool:
    return source.parent.name == "windows"


def private_names(text: str) -> set[str]:
    declarations = TEMPLATE_ARGUMENTS.sub("", "".join(ANONYMOUS_NAMESPACE.findall(text)))
    return set(DECLARED_NAME.findall(declarations))


def joinable_texts(sources: list[Path]) -> list[str]:
    """Renames what a source keeps to itself wherever another source uses the same name."""
    texts = [source.read_text() for source in sources]
    private = [private_names(text) for text in texts]
    for index, names in enumerate(private):
        for name in names & set().union(*private[:index]):
            unqualified = rf"""(?<![\w."'/])(?<!::)(?<!->){name}\b(?![./]hpp)"""
            texts[index] = re.sub(unqualified, f"{name}In{index}", texts[index])
    return texts


class Tidy:
    def __init__(self, program: str, build: Path) -> None:
        self.command = [program, "--quiet", "--config-file=.clang-tidy", "--extra-arg=-w",
                        "--extra-arg=-ferror-limit=0"]
        self.build = build
        self.records: dict[Path, Path] = {}
        # The rest of the text names the host's processor.
        self.version: bytes = re.findall(rb"version \S+", subprocess.check_output([program, "--version"]))[0]

    def check(self, sources: list[Path]) -> bool:
        flags = flags_of_sources(self.build)
        self.records = {source: self.record_of(source) for source in sources}
        groups: dict[Flags, list[Path]] = defaultdict(list)
        for source in sorted(source for source in sources if not self.records[source].exists()):
            own = WINDOWS_FLAGS if is_for_windows(source) else flags.get(source.resolve(), ())
            groups[own].append(source)

        units = []
        for shared, group in groups.items():
            size = SOURCES_IN_A_UNIT if shared else 1
            units += [(group[start:start + size], shared) for start in range(0, len(group), size)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return all(list(pool.map(lambda unit: self.check_together(*unit), units)))

    def record_of(self, source: Path) -> Path:
        key = hashlib.sha256(self.version)
        for path in [Path(".clang-tidy"), *reached_from(source)]:
            key.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
        return PASSES / key.hexdigest()

    def remember(self, sources: list[Path]) -> None:
        PASSES.mkdir(parents=True, exist_ok=True)
        for source in sources:
            self.records[source].touch()

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*self.command, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")

    def check_alone(self, source: Path) -> bool:
        flags = ["--", *WINDOWS_FLAGS] if is_for_windows(source) else ["-p", str(self.build)]
        result = self.run(source, *flags)
        if result.returncode == 0:
            self.remember([source])
        else:
            print(result.stdout or f"lint: clang-tidy failed on {source}", flush=True)
        return result.returncode == 0

    def check_together(self, sources: list[Path], flags: Flags) -> bool:
        if len(sources) < 2:
            return all(map(self.check_alone, sources))
        texts = joinable_texts(sources)
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
            unit.write("".join(texts))
            unit.flush()
            result = self.run(unit.name, "--", *flags)
        if result.returncode == 0:
            self.remember(sources)
            return True

        first_lines = [1]
        for text in texts:
            first_lines.append(first_lines[-1] + text.count("\n"))
        complaints = COMPLAINT.findall(result.stdout)
        blamed = {sources[bisect.bisect(first_lines[:-1], int(line)) - 1]
                  for file, line, _ in complaints if file == unit.name}
        if not blamed:
            half = len(sources) // 2
            return all([self.check_together(part, flags) for part in (sources[:half], sources[half:])])

        verdicts = [self.check_alone(source) for source in sorted(blamed)]
        others = [source for source in sources if source not in blamed]
        # After a compiler error or a complaint about a header, silence about a source proves nothing.
        if any(file != unit.name or check.startswith("clang-diagnostic") for file, _, check in complaints):
            verdicts.append(self.check_together(others, flags))
        else:
            self.remember(others)
        return all(verdicts)
