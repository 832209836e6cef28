"""Checks for tools/lint that each include stays within what cmake/Layers.cmake allows."""

import re
from pathlib import Path

LIST = Path("cmake/Layers.cmake")
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^">]+)')
SYSTEM_LAYER = "base/os"
# The headers through which code calls the operating system. The other C headers are those of libraries.
SYSTEM_HEADER = re.compile(r"filesystem|fstream|csignal|(sys|linux|mach|mach-o)/.*"
                           r"|boost/asio/(posix|windows|signal|local).*|(?!elf\.h|utf8\.h)[a-z_]+\.h")


def read_layers() -> dict[str, list[str]]:
    calls = (words.split() for words in re.findall(r"^oclsp_layer\((.*?)\)", LIST.read_text(), re.M | re.S))
    return {call[0]: call for call in calls}


def layer_of(path: Path, layers: dict[str, list[str]]) -> str | None:
    return max((folder for folder in layers if path.is_relative_to(folder)), default=None)


def problem_with(name: str, quoted: bool, layer: str, layers: dict[str, list[str]]) -> str | None:
    if not quoted:
        crosses = layer != SYSTEM_LAYER and SYSTEM_HEADER.fullmatch(name)
        return f"<{name}> calls the operating system, which only {SYSTEM_LAYER} may do" if crosses else None
    used = None if ".." in Path(name).parts else layer_of(Path(name), layers)
    if used is None:
        return f'"{name}" is not the path of a header in a layer'
    return None if used in layers[layer] else f"{layer} may not include {used}; see {LIST}"


def crossings(files: list[Path]) -> list[str]:
    """Returns a message for each include that crosses the layers. Tests may include anything."""
    layers = read_layers()
    messages = []
    for file in files:
        layer = layer_of(file, layers)
        if layer is None:
            messages += [] if file.parts[0] == "tests" else [f"{file}: it is in no layer of {LIST}"]
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (problem := problem_with(include[2], include[1] == '"', layer, layers)):
                messages.append(f"{file}:{number}: {problem}")
    return messages
