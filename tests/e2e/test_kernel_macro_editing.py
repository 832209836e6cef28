"""The editor marks a C file whose kernel macro nothing defines. The samples are model-written."""

import pytest
from support.editor import WARNING
from support.problems import check, marked_files, problems

PIECE = "//@ verlet.cpp\n@{KERNEL@} void step(GLOBAL int *v) { v[0] = gian; }\n"
PRELUDE = "#define KERNEL kernel\n#define GLOBAL global\n"


def test_the_warning_follows_edits_and_goes_with_the_macro(edit):
    editor = edit(PIECE)
    [warning] = editor.expect_marked(severity=WARNING)
    assert warning["code"] == "not-checked" and "'KERNEL'" in warning["message"]
    editor.change("verlet.cpp", "// One step.\n@{KERNEL@} void step(GLOBAL int *v) {}\n")
    assert len(editor.expect_marked(severity=WARNING)) == 1
    editor.change("verlet.cpp", "void step(int *v) {}\n")
    assert editor.diagnostics("verlet.cpp") == []


def test_an_entry_replaces_it_with_the_compilers_verdict(edit):
    editor = edit(f"{PIECE}//@ common.cl\n{PRELUDE}", open="verlet.cpp")
    assert len(editor.warnings("verlet.cpp")) == 1
    editor.write_on_disk("oclsp.json", '{"programs": [{"files": "*.cpp", "prepend": ["common.cl"]}]}')
    assert (editor.error_texts("verlet.cpp"), editor.warnings("verlet.cpp")) == (["gian"], [])


def test_a_check_of_the_workspace_does_not_repeat_it(edit):
    editor = edit(PIECE)
    check(editor)
    assert len(editor.diagnostics("verlet.cpp")) == 1


def test_a_kernel_file_that_includes_it_has_it_checked(edit):
    editor = edit(f'{PIECE}//@ main.cl\n{PRELUDE}#include "verlet.cpp"\n', open="verlet.cpp")
    assert (editor.error_texts("verlet.cpp"), editor.warnings("verlet.cpp")) == (["gian"], [])


def test_it_follows_a_header_and_the_settings(edit):
    editor = edit('//@ api.h\n#define KERNEL_FQ\n//@ verlet.cpp\n#include "api.h"\n'
                  "KERNEL_FQ void step(GLOBAL_AS int *v) {}\n", open="verlet.cpp")
    assert problems(editor) == []
    editor.write_on_disk("api.h", "\n")
    assert marked_files(editor) == ["verlet.cpp"]
    editor.write_on_disk("oclsp.json", '{"exclude": ["verlet.cpp"]}')
    assert problems(editor) == []
    editor.write_on_disk("oclsp.json", "{}")
    assert marked_files(editor) == ["verlet.cpp"]


def test_a_mistake_in_the_settings_is_shown_beside_it(edit):
    editor = edit(PIECE + '//@ oclsp.json\n{"programs": [{"files": "*.cpp"}\n', open="verlet.cpp")
    assert marked_files(editor) == ["oclsp.json", "verlet.cpp"]


@pytest.mark.parametrize("head, parameters", [
    ('#include "api.h"', "int *global"), ('#include "absent.h"', "int *global"),
    ("#include <stdio.h>", "int *global"), ("", "void")],
    ids=["defined", "missing header", "system header", "defined by its build"])
def test_a_hosts_export_macro_is_left_alone(edit, oclsp, head, parameters):
    editor = edit(f"//@ api.h\n#define KERNEL_API\n//@ main.cl\nkernel void run(void) {{}}\n"
                  f"//@ host.c\n{head}\nKERNEL_API void start({parameters}) {{}}\n", open="host.c")
    editor.settle()
    assert editor.publications("host.c") == []
    assert oclsp("check", "--strict").status == 0
