"""Sources that show a test's expectations in place.

    //@ scale.h
    float scale(float x) { return x * @{gain@}; }
    //@ main.cl
    kernel void run(global float *v) { v[0] = sc@^ale(v[0]); }

`//@ NAME` starts a file, `@{` and `@}` enclose a range, and `@^` is a cursor.
Text before any name is main.cl.
"""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .wine import uri_of

Json = Any

#: A compiler never finishes expanding M60.
MACRO_BOMB = "#define M0 1 +\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))

_LINE_END = re.compile(r"\r\n|\r|\n")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position_of(text: str, index: int, encoding: str = "utf-16") -> Json:
    lines = _LINE_END.split(text[:index])
    codec, unit = _UNITS[encoding]
    return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // unit}


def range_of(text: str, begin: int, end: int, encoding: str = "utf-16") -> Json:
    return {"start": position_of(text, begin, encoding), "end": position_of(text, end, encoding)}


def index_of(text: str, position: Json, encoding: str = "utf-16") -> int:
    start = [0, *(end.end() for end in _LINE_END.finditer(text))][position["line"]]
    codec, unit = _UNITS[encoding]
    line = _LINE_END.split(text[start:], maxsplit=1)[0]
    return start + len(line.encode(codec)[:position["character"] * unit].decode(codec))


def text_in(text: str, span: Json, encoding: str = "utf-16") -> str:
    return text[index_of(text, span["start"], encoding):index_of(text, span["end"], encoding)]


def apply_edits(text: str, edits: list[Json], encoding: str = "utf-16") -> str:
    """Applies LSP TextEdits, which all refer to the text as it was before."""
    placed = [(index_of(text, edit["range"]["start"], encoding),
               index_of(text, edit["range"]["end"], encoding), order, edit["newText"])
              for order, edit in enumerate(edits)]
    for begin, end, _, new_text in sorted(placed, reverse=True):
        text = text[:begin] + new_text + text[end:]
    return text


@dataclass
class Marked:
    """One file's text without its marks, and their places as indexes into it."""

    text: str = ""
    spans: list[tuple[int, int]] = field(default_factory=list)
    points: list[int] = field(default_factory=list)

    @staticmethod
    def parse(source: str) -> "Marked":
        marked = Marked()
        begins = []
        for part in re.split(r"(@[{}^])", source):
            if part == "@{":
                begins.append(len(marked.text))
            elif part == "@}":
                marked.spans.append((begins.pop(), len(marked.text)))
            elif part == "@^":
                marked.points.append(len(marked.text))
            else:
                marked.text += part
        assert not begins, "a range is not closed"
        marked.spans.sort()
        return marked

    def ranges(self, encoding: str = "utf-16") -> list[Json]:
        return [range_of(self.text, begin, end, encoding) for begin, end in self.spans]

    def cursors(self, encoding: str = "utf-16") -> list[Json]:
        return [position_of(self.text, point, encoding) for point in self.points]


def parse_files(source: str) -> dict[str, Marked]:
    """Removes the common indentation, and the newline after the opening quotes."""
    first, *rest = re.split(r"^//@ (.+)\n", textwrap.dedent(source).removeprefix("\n"), flags=re.MULTILINE)
    named = ([("main.cl", first)] if first.strip() or not rest else []) + list(zip(rest[::2], rest[1::2]))
    return {name: Marked.parse(text) for name, text in named}


class Workspace:
    """A folder of files. `workspace[name]` gives the marks of a file that was written."""

    def __init__(self, root: Path):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.files: dict[str, Marked] = {}

    def __getitem__(self, name: str) -> Marked:
        return self.files[name]

    def path(self, name: str) -> Path:
        return self.root / name

    def uri(self, name: str) -> str:
        """A name that is a URI already stays as it is."""
        return name if re.match(r"[a-z-]+:", name) else uri_of(self.path(name))

    def write(self, source: str) -> dict[str, Marked]:
        """Writes the files of a marked source."""
        files = parse_files(source)
        for name, marked in files.items():
            self.write_file(name, marked.text)
        self.files.update(files)
        return files

    def write_file(self, name: str, content: str | bytes) -> Path:
        """Writes exactly `content`."""
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
