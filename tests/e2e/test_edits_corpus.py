"""Formatting and renaming in real projects leave each program the same, as clang-19 reads it."""

import json
import random
import re
import shlex
import shutil

import pytest

from support.clang import compiled, preprocessed, tokens
from support.client import ResponseError
from support.drivers import CHECKOUT
from support.editor import CAPABILITIES, CHANGED
from support.workspace import position_of

pytestmark = pytest.mark.full

#: Columns are then indexes into Python's strings.
CODE_POINTS = {**CAPABILITIES, "general": {"positionEncodings": ["utf-32"]}}
HASHCAT_PARTS = 16
RENAMES_IN_A_BATCH = 25
BATCHES = {"darktable": 6, "hashcat": 3, "piglit": 5, "pyopencl": 2, "silx": 4}
assert RENAMES_IN_A_BATCH * sum(BATCHES.values()) == 500


class Project:
    """A copy of a project, with the settings of examples/, and a server for it."""

    def __init__(self, name, files, corpus, workspace):
        self.root = workspace.root
        for file in files:
            workspace.write_file(str(file.relative_to(corpus / name)), file.read_bytes())
        self.settings = {}
        if (example := CHECKOUT / "examples" / name / "oclsp.json").exists():
            shutil.copy(example, self.root)
            self.settings = json.loads(re.sub(r"(?m)^ *//.*", "", example.read_text()))
        self.texts = {str(file.relative_to(self.root)): file.read_bytes().decode("utf-8", "surrogateescape")
                      for file in sources(self.root)}

    def apply(self, name, edits):
        text = self.texts[name]
        starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
        parts, copied = [], 0
        for edit in edits:
            begin, end = (starts[edit["range"][side]["line"]] + edit["range"][side]["character"]
                          for side in ("start", "end"))
            assert copied <= begin <= end
            parts += [text[copied:begin], edit["newText"]]
            copied = end
        self.texts[name] = "".join(parts) + text[copied:]
        (self.root / name).write_bytes(self.texts[name].encode("utf-8", "surrogateescape"))

    def entry(self, name):
        return next((entry for entry in self.settings.get("programs", [])
                     if any((self.root / name).match(files) for files in entry["files"])), {})

    def build(self, name):
        """The source, the folder and the options that the host would give the compiler."""
        entry = self.entry(name)
        source = "\n".join(self.texts[part] for part in [*entry.get("prepend", []), name])
        if "ignoreIncludes" in self.settings:
            source = re.sub(r"(?m)^[ \t]*#[ \t]*include.*", "", source)
        options = shlex.split(" ".join(self.settings.get("options", [])).replace("${root}", "."))
        defines = {**self.settings.get("defines", {}), **entry.get("defines", {})}
        options += [f"-D{macro}={value}" for macro, value in defines.items()] + [f"-I{self.root}"]
        return shown(source), (self.root / name).parent, options

    def reaching(self, changed):
        """The files that are among `changed`, or that name or are joined to one that is."""
        def uses(name, other):
            return other.split("/")[-1] in self.texts[name] or other in self.entry(name).get("prepend", [])

        reached, added = set(), set(changed)
        while added:
            reached |= added
            added = {name for name in self.texts.keys() - reached if any(uses(name, one) for one in added)}
        return reached


def shown(text):
    """As an editor shows bytes that are not UTF-8."""
    return text.encode("utf-8", "surrogateescape").decode(errors="replace")


def sources(folder):
    return sorted(file for file in folder.rglob("*") if file.suffix in (".cl", ".h", ".inc"))


def parts_of_hashcat(corpus):
    """Its headers and libraries, and its kernels."""
    files = sources(corpus / "hashcat")
    return [[file for file in files if file.name.startswith("inc_") == shared] for shared in (True, False)]


@pytest.mark.parametrize("name, part", [
    *((name, "all") for name in BATCHES if name != "hashcat"),
    ("hashcat", "shared"), *(("hashcat", part) for part in range(HASHCAT_PARTS))])
def test_formatting_leaves_every_file_the_same(corpus, workspace, start, name, part):
    shared, kernels = parts_of_hashcat(corpus)
    files = sources(corpus / name) if part == "all" else (
        shared + kernels[::400] if part == "shared" else kernels[part::HASHCAT_PARTS])
    project = Project(name, files, corpus, workspace)
    if isinstance(part, int):
        # A word stands for each header, since they have megabytes. It shows which one was included.
        for header in shared:
            workspace.write_file(header.name, header.name + "\n")

    def read(file):
        return tokens(project.texts[file]), preprocessed(*project.build(file))

    before = {file: read(file) for file in project.texts}

    editor = start(drivers=[], capabilities=CODE_POINTS)
    changed = 0
    for file in project.texts:
        editor.notify("textDocument/didOpen", {"textDocument": {
            "uri": editor.uri(file), "languageId": "opencl", "version": 1,
            "text": shown(project.texts[file])}})
        edits = editor.request("textDocument/formatting", editor.document(file))
        project.apply(file, edits)
        editor.notify("textDocument/didClose", editor.document(file))
        changed += bool(edits)

    assert [notice for notice in editor.notices() if "format" in notice.lower()] == []
    print(f"{changed} of {len(files)} files were changed")
    assert changed >= 0.8 * len(files)
    assert [file for file in project.texts if read(file) != before[file]] == []


def pick_name(project, editor, dice):
    """A place where the server offers a rename, the name there, and the other names of its file."""
    for _ in range(200):
        file = dice.choice(sorted(project.texts))
        text = project.texts[file]
        words = [word for word in re.finditer(r"//.*|/\*(?s:.*?)\*/|\b([A-Za-z_]\w*)", text) if word[1]]
        if not words:
            continue
        word = dice.choice(words)
        at = {**editor.document(file), "position": position_of(text, word.start(), "utf-32")}
        # A header that no kernel includes is left to the host's server, so it gives no answer.
        method = "textDocument/prepareRename"
        if editor.error_code(method, at) is None and editor.request(method, at) is not None:
            return at, word[1], [other[1] for other in words if other[1] != word[1]]
    raise AssertionError("the server offers to rename nothing")


@pytest.mark.parametrize("name, seed", [(name, seed) for name in BATCHES for seed in range(BATCHES[name])])
def test_renames_leave_every_program_the_same(corpus, workspace, start, tmp_path, name, seed):
    """Each rename builds on those before it, so one comparison at the end judges them all."""
    dice = random.Random(f"{name} {seed}")
    shared, kernels = parts_of_hashcat(corpus)
    files = sources(corpus / name)
    if name == "hashcat":
        chosen = dice.sample(kernels, 6)
        wanted = "".join(file.read_text() for file in chosen)
        files = chosen + [file for file in shared if file.suffix == ".h" or file.name in wanted]
    project = Project(name, files, corpus, workspace)
    original = Project(name, files, corpus, type(workspace)(tmp_path / "original"))
    editor = start(drivers=[], capabilities=CODE_POINTS)
    editor.patience *= 5
    names = {editor.uri(file): file for file in project.texts}

    made, refused, changed = [], [], set()
    while len(made) < RENAMES_IN_A_BATCH:
        at, old, others = pick_name(project, editor, dice)
        # A name that the file has already is often refused, and rightly. A new one should hardly ever be.
        is_taken = others and dice.random() < 0.3
        new = dice.choice(others) if is_taken else f"fresh{len(made)}"
        try:
            changes = editor.request("textDocument/rename", {**at, "newName": new})["changes"]
        except ResponseError as error:
            print(f"refused: {old} to {new} at {at}: {error.message}")
            refused += [] if is_taken else [error.message]
            assert len(refused) <= RENAMES_IN_A_BATCH // 5, refused
            continue
        assert at["textDocument"]["uri"] in changes
        for uri, edits in changes.items():
            project.apply(names[uri], edits)
            editor.report_on_disk(names[uri], CHANGED)
            changed.add(names[uri])
        made.append((old, new, at))

    renamed = {word for old, new, _ in made for word in (old, new)}
    programs = [file for file in sorted(project.reaching(changed))
                if file.endswith(".cl") and not (name == "hashcat" and file.startswith("inc_"))]
    before = {file: compiled(*original.build(file), renamed) for file in programs}
    valid = sum(isinstance(code, str) for code in before.values())
    print(f"{len(made)} made, {len(refused)} new names refused, {valid} of {len(programs)} programs compile")
    assert valid >= len(programs) / 2 > 0
    assert [file for file in programs if compiled(*project.build(file), renamed) != before[file]] == [], made
