"""Characters that steer a terminal, and those that only look like others."""

import json
import re

import pytest
from support.findings import expect_marked, findings
from support.symbols import ask

NEEDS_BOTH = "kernel void run(global int *v) { v[A] = B; }"
CONTROLS = "\x1b]0;x\x07\x9b\u202e"


@pytest.mark.parametrize("options, named", [
    ("-DA=1\u00a0-DB=2", "U+00A0 (a no-break space)"),
    ("-D\u00a0A=1 -DB=2", "U+00A0"),
    ("-cl-mad-enable\u202f-w -DA=1 -DB=2", "U+202F"),
    (["-DA=1 \u3000-DB=2"], "U+3000"),
    ("\ufeff-DA=1 -DB=2", "U+FEFF"),
    ("-DA=1 -DB=2\u200b", "U+200B"),
    ("\u2013w -DA=1 -DB=2", "U+2013 (a dash"),
])
def test_an_odd_character_among_options_is_named(oclsp, workspace, options, named):
    workspace.write(NEEDS_BOTH)
    workspace.write_file("oclsp.json", json.dumps({"options": options}, ensure_ascii=False))
    outcome = oclsp("check", "--no-link", "--format", "json")
    [warning] = findings(outcome, "warning")
    assert outcome.status == 0 and warning["file"] == "oclsp.json" and named in warning["message"]


def test_a_wide_space_may_be_part_of_a_folders_name(oclsp, workspace):
    workspace.write_file("a\u3000b/both.h", "#define A 1\n#define B 2\n")
    workspace.write('//@ other/both.h\n//@ main.cl\n#include "both.h"\n' + NEEDS_BOTH)
    outcome = oclsp("check", "--no-link", "--format", "json", "--options", "-I a\u3000b")
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


def test_an_odd_character_in_a_macros_name_is_named(oclsp, workspace):
    workspace.write(NEEDS_BOTH)
    outcome = oclsp("check", "-D", "A\u00a0=1")
    assert outcome.status == 2 and "U+00A0" in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("stray", [
    b"\xe9", b"\xe9\xb0", b"\xf0\x9f\x98", b"\xc3", b"\xff\x80\x80", "中文".encode("gbk"),
], ids=bytes.hex)
def test_each_stray_byte_is_one_column_and_hides_nothing(oclsp, workspace, stray):
    place = "?" * len(stray)
    files = workspace.write(f"""
        // {place}
        constant char name[] = "{place}";
        kernel void run(global int *v) {{ /*{place}*/ v[0] = @{{gain@}}; }}
        """)
    text = files["main.cl"].text + "// " + place
    workspace.write_file("main.cl", text.encode().replace(place.encode(), stray))
    outcome = oclsp("check", "--no-link", "--format", "json")
    assert outcome.json()["diagnostics"] == expect_marked(outcome, workspace)


def test_settings_in_windows_1252_still_open_with_a_warning(oclsp, workspace):
    workspace.write_file("coût€/a.h", "#define A 1\n#define B 2\n")
    workspace.write('//@ other/a.h\n//@ main.cl\n#include "a.h"\n' + NEEDS_BOTH)
    workspace.write_file("oclsp.json", '{"includeDirs": ["coût€"]}'.encode("cp1252"))
    outcome = oclsp("check", "--no-link", "--format", "json")
    [warning] = outcome.json()["diagnostics"]
    assert (outcome.status, warning["file"], warning["severity"]) == (0, "oclsp.json", "warning")
    assert "Windows-1252" in warning["message"] and "as UTF-8" in warning["message"]


def texts_in(value):
    """All strings but those that name a file or go into one."""
    if isinstance(value, dict):
        value = [member for key, member in value.items() if key not in ("uri", "newText")]
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def test_no_control_character_reaches_the_editor_or_the_terminal(edit, oclsp, workspace):
    workspace.write_file("oclsp.json", json.dumps({"devices": [CONTROLS, "auto"], "programs": [
        {"name": "one" + CONTROLS, "files": "main.cl", "defines": {"gain": 1}},
        {"name": "two" + CONTROLS, "files": "main.cl"}]}))
    workspace.write_file(f"odd{CONTROLS}.h", "#warning odd\n")
    editor = edit(f"""
        #include "@^odd{CONTROLS}.h"
        /// Says {CONTROLS}
        #define TEXT(x) "{CONTROLS}"
        #pragma message "{CONTROLS}"
        kernel void r@^un(global int *v) {{ v[0] = gain + sizeof TE@^XT(@^1); }}
        """)
    assert any("[variant two" in error["message"] for error in editor.errors())
    variant = editor.execute("oclsp.listVariants", editor.uri("main.cl"))["variants"][0]
    editor.execute("oclsp.selectVariant", variant)
    assert editor.errors() == [] and editor.status()["variant"].startswith("one")
    for method, cursors in {"completion": [0, 2], "hover": [1, 2], "signatureHelp": [3]}.items():
        assert all(ask(editor, method, cursor=cursor) for cursor in cursors)
    for method in "documentSymbol", "codeLens":
        editor.request("textDocument/" + method, editor.document())
    editor.request("workspace/symbol", {"query": ""})
    editor.execute("oclsp.showBuildLog", editor.uri("main.cl"))
    assert editor.error_code("workspace/executeCommand", {"command": CONTROLS})
    commands = ["check", "--resources"], ["doctor"], ["check", CONTROLS], ["--" + CONTROLS]
    outcomes = [oclsp(*command) for command in commands]
    shown = texts_in(editor.messages) + [outcome.stdout + outcome.stderr for outcome in outcomes]
    assert [text for text in shown if re.search("[\x1b\x07\x9b\u202e]", text)] == []
