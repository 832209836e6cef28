"""A crash that names no place is traced to the function that causes it."""

import re
import shutil

import pytest

CRASH = "\n#pragma clang __debug crash\n"
FUNCTIONS = "".join(f"int f{n}(int x) {{ return x + {n}; }}\n" for n in range(9))
KERNEL = "kernel void run(global int *v) { v[0] = f3(v[0]); }\n"


def test_check_names_the_function_that_crashes_the_compiler(oclsp, workspace, driver):
    workspace.write_file("main.cl", FUNCTIONS.replace("return x + 6;", CRASH + "return x;") + KERNEL)
    outcome = oclsp("check", "--format=json", drivers=driver)
    [crash] = outcome.json()["diagnostics"]
    assert outcome.status == 2
    assert (crash["line"], crash["column"]) == (7, 5)
    assert "crashed" in crash["message"] and "'f6'" in crash["message"]


def test_the_editor_moves_the_crash_to_its_function_and_the_next_edit_works(edit):
    editor = edit(FUNCTIONS + KERNEL)
    editor.expect_marked()
    editor.replace("main.cl", "f2(int x) {", "@{f2@}(int x) {" + CRASH)
    [early] = editor.wait_for_diagnostics()
    assert "crashed" in early["message"]
    editor.expect_marked()
    assert editor.status()["state"] == "unavailable"
    editor.replace("main.cl", CRASH, " x = @{missing@};")
    editor.expect_marked()
    assert editor.status()["state"] == "idle"


def test_a_crash_in_a_header_is_traced_there(oclsp, workspace):
    workspace.write_file("parts.h", FUNCTIONS.replace("return x + 0;", CRASH + "return x;"))
    workspace.write_file("main.cl", '#include "parts.h"\n' + KERNEL)
    [crash] = oclsp("check", "--format=json").json()["diagnostics"]
    assert (crash["file"], crash["line"]) == ("parts.h", 1)


def test_a_crash_outside_all_functions_blames_none(oclsp, workspace):
    workspace.write_file("main.cl", FUNCTIONS + CRASH + KERNEL)
    [crash] = oclsp("check", "--format=json").json()["diagnostics"]
    assert "crashed" in crash["message"] and "traced" not in crash["message"]


@pytest.mark.full
def test_a_crash_in_darktable_is_traced_in_few_builds(oclsp, corpus, tmp_path):
    path = shutil.copytree(corpus / "darktable", tmp_path / "darktable") / "basic.cl"
    text = path.read_text()
    name = re.search(r"^colorzones \(", text, re.MULTILINE).start()
    body = text.index("{", name) + 1
    path.write_text(text[:body] + CRASH + text[body:])
    outcome = oclsp("check", "--format=json", path, cwd=path.parent, env={"OCLSP_TRACE": "1"})
    [crash] = outcome.json()["diagnostics"]
    assert crash["line"] == text.count("\n", 0, name) + 1 and "'colorzones'" in crash["message"]
    assert outcome.stderr.count("in the driver") <= 20
