"""Navigation and completion in darktable's basic.cl and hashcat's m00000_a0-pure.cl."""

import re
import shutil

import pytest

from support.drivers import CHECKOUT
from support.symbols import ask, references, settled

pytestmark = pytest.mark.full


@pytest.fixture
def project(corpus, workspace, start):
    def open_in(name, file):
        shutil.copytree(corpus / name, workspace.root, dirs_exist_ok=True)
        shutil.copy(CHECKOUT / "examples" / name / "oclsp.json", workspace.root)
        editor = start(settings={"linkOn": "never"})
        editor.open(file)
        return settled(editor)
    return open_in


def point_at(editor, file, marked):
    editor.replace(file, marked.replace("@^", ""), marked)


def lines_of(editor, locations):
    names = [location["uri"].split("/")[-1] for location in locations]
    return [(name, location["range"]["start"]["line"]) for name, location in zip(names, locations)]


def definition(editor, file, marked):
    point_at(editor, file, marked)
    [(name, line)] = lines_of(editor, ask(editor, "definition", file))
    return name, editor.text(name).splitlines()[line]


def completions(editor, file, marked):
    point_at(editor, file, marked)
    return {item["label"].strip() for item in ask(editor, "completion", file)["items"]}


def spelled(editor, word):
    """Where the word stands outside comments, as a search by text finds it."""
    found = []
    for path in sorted(editor.workspace.root.iterdir()):
        text = path.read_text(errors="replace")
        if word in text:
            code = re.sub(r"//.*|/\*(?s:.*?)\*/", lambda comment: "\n" * comment[0].count("\n"), text)
            uses = re.finditer(rf"\b{word}\b", code)
            found += [(path.name, code.count("\n", 0, use.start())) for use in uses]
    return found


def test_darktable(project):
    file = "basic.cl"
    editor = project("darktable", file)
    name, line = definition(editor, file, "xyz = @^Lab_to_XYZ(pixel)")
    assert name == "colorspace.h" and "float4 Lab_to_XYZ(float4 Lab)" in line
    assert lines_of(editor, references(editor, file)) == spelled(editor, "Lab_to_XYZ")

    # gaussian.cl has a function of its own by this name.
    assert definition(editor, file, "L = @^lookup_unbounded(")[0] == "color_conversion.h"
    everywhere = spelled(editor, "lookup_unbounded")
    shared = [place for place in everywhere if place[0] != "gaussian.cl"]
    assert lines_of(editor, references(editor, file)) == shared != everywhere

    assert definition(editor, file, "(in, @^sampleri,")[0] == "common.h"
    assert "pixel_scaled" in completions(editor, file, "(float4)(pix@^el_scaled, 0.0f")
    assert "Lab_to_XYZ" in completions(editor, file, "xyz = Lab_@^to_XYZ(pixel)")
    assert {"x", "w", "lo"} <= completions(editor, file, "(int2)(x + cx, y + cy)).@^x")


def test_hashcat(project):
    file = "m00000_a0-pure.cl"
    editor = project("hashcat", file)
    assert definition(editor, file, "@^COPY_PW (")[1].startswith("#define COPY_PW")
    assert definition(editor, file, "tmp.@^pw_len =")[0] == "inc_types.h"
    name, line = definition(editor, file, "@^md5_update (&ctx")
    assert name == "inc_hash_md5.cl" and "void md5_update (" in line
    assert lines_of(editor, ask(editor, "declaration", file))[0][0] == "inc_hash_md5.h"
    assert lines_of(editor, references(editor, file)) == spelled(editor, "md5_update")
    assert completions(editor, file, "r0 = ctx.@^h[") == {"h", "w0", "w1", "w2", "w3", "len"}
    assert {"md5_update", "md5_update_swap"} <= completions(editor, file, "md5_up@^date (&ctx")
    assert "rules_buf" in completions(editor, file, "(rul@^es_buf[il_pos]")
