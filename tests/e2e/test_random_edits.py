"""Seeded random edits. What settles must equal a fresh whole compile, and nothing shown earlier may be an
error that the whole compile lacks. OCLSP_SEED picks other edits."""

import os
import random
import re
import shutil

import pytest
from support.drivers import CHECKOUT
from support.editor import ERROR

SEED = int(os.environ.get("OCLSP_SEED", "1"))

SOURCE = """\
#define SCALE(x) ((x) * 2.0f)
#define EACH(i, n) for (int i = 0; i < (n); i++) {
typedef struct { float4 colour; int count; } Cell;
constant float gain = 1.5f;
float later(float x);
""" + "".join(f"""
static float blend{n}(global const Cell *cells, int at, float bias) {{
  const Cell cell = cells[at + {n}];
  float sum = bias;
  for (int i = 0; i < cell.count; i++) {{
    sum += dot(cell.colour, (float4)(gain)) * SCALE(i);
  }}
  if (sum > {n}.0f) return later(sum);
  return sum;
}}

kernel void run{n}(global Cell *cells, global float *out) {{
  const int at = get_global_id(0);
#ifdef NEVER
  out[at] = 0;
#endif
  out[at] = blend{n}(cells, at, 0.5f);
}}
""" for n in range(6)) + "\nfloat later(float x) { return sqrt(x); }\n"

STATEMENTS = [
    "int unused_local;", "undeclared = 1;", "1 == 2;", "return;", "return 1;", "break;", "goto nowhere;",
    "no_such_function(1);", "float later(int);", "local int scratch[4];", "int at = 0;", "{ }", "/* é */",
    "(float4)(1.0f).q;", "typedef int Cell;", "\n#define gain 2\n", "\n#if 0\n", "\n#endif\n", "/*", "*/",
    "{", "}", "(", '"', "EACH(j, 2)", "struct Fresh { int a; } fresh;", "//", "\n", "\\\n", "sun = 1;",
]


def random_edit(text, dice):
    tokens = list(re.finditer(r"\w+|\S", text))
    token = dice.choice(tokens)
    kind = dice.random()
    if kind < 0.5:
        at = dice.choice([each.end() for each in tokens if each.group() == ";"])
        return text[:at] + " " + dice.choice(STATEMENTS) + text[at:]
    if kind < 0.65:
        return text[:token.start()] + text[token.end():]
    if kind < 0.85:
        return text[:token.start()] + dice.choice(tokens).group() + text[token.end():]
    return text[:token.end()] + "x" + text[token.end():]


def gist(diagnostic):
    """Each version is checked under a file name of its own, which some messages hold."""
    return re.sub(r"[\w-]+\.cl:", "", diagnostic["message"].split("\n")[0])


def from_check(diagnostic):
    return (diagnostic["severity"] == "error", diagnostic["line"] - 1, diagnostic["column"] - 1,
            gist(diagnostic))


def from_editor(diagnostics, whole):
    """Without the echoes of errors in headers, which `check` does not give. For a missing token, `check`
    points behind the token that the editor marks."""
    found = set()
    for each in diagnostics:
        start, end = ((each["severity"] == ERROR, at["line"], at["character"], gist(each))
                      for at in (each["range"]["start"], each["range"]["end"]))
        if not re.match(r"in \S+: ", each["message"]):
            found |= ({start, end} & whole) or {start}
    return found


def compare_edits(editor, oclsp, name, steps, driver):
    dice = random.Random(SEED)
    editor.open(name)
    editor.settle()
    history = [editor.text(name)]
    versions, settled = {}, {}
    for step in range(steps):
        # Mistakes are undone often enough for most edits to start from text that nearly builds.
        if len(history) > dice.choice([1, 2, 2, 4]):
            del history[-dice.randrange(1, len(history)):]
        history.append(random_edit(history[-1], dice))
        copy = f"step{step}.cl"
        versions[editor.change(name, history[-1])] = (copy, history[-1])
        editor.wait_for_diagnostics(name)
        if dice.random() < 0.25:
            settled[copy] = editor.diagnostics(name)
    editor.settle()

    for copy, text in versions.values():
        editor.workspace.write_file(copy, text)
    whole = {copy: set() for copy, _ in versions.values()}
    checked = oclsp("check", "--no-link", "--format=json", *whole, drivers=driver, cwd=editor.workspace.root,
                    timeout=3600)
    for diagnostic in checked.json()["diagnostics"]:
        whole.get(diagnostic["file"], set()).add(from_check(diagnostic))
    assert sum(map(bool, whole.values())) > steps / 4 and settled

    for copy, shown in settled.items():
        assert from_editor(shown, whole[copy]) == whole[copy], f"{copy} settled otherwise"
    wrong = []
    for published in editor.publications(name):
        if copy := versions.get(published["version"], [None])[0]:
            extra = from_editor(published["diagnostics"], whole[copy]) - whole[copy]
            wrong += [(copy, *place) for is_error, *place in extra if is_error]
    assert wrong == []


def test_random_edits_settle_on_the_whole_compile(start, oclsp, workspace, quick_driver):
    workspace.write_file("main.cl", SOURCE)
    compare_edits(start(settings={"linkOn": "never"}), oclsp, "main.cl", 80, quick_driver)


@pytest.mark.full
def test_random_edits_on_each_driver(start, oclsp, workspace, driver):
    workspace.write_file("main.cl", SOURCE)
    compare_edits(start(drivers=driver, settings={"linkOn": "never"}), oclsp, "main.cl", 100, driver)


@pytest.mark.full
@pytest.mark.parametrize("project, name, steps", [
    ("darktable", "basic.cl", 300), ("hashcat", "m00000_a0-pure.cl", 100)])
def test_random_edits_on_the_corpus(start, oclsp, corpus, tmp_path, project, name, steps):
    folder = shutil.copytree(corpus / project, tmp_path / project)
    shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", folder)
    editor = start(drivers="intel", root=folder, settings={"linkOn": "never"})
    compare_edits(editor, oclsp, name, steps, "intel")
