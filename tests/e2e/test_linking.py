"""The link on open and on save, and programs of several units."""

import json

import pytest

from support.editor import WARNING

CALLER = "float noise(float x);\nkernel void run(global float *v) { v[0] = noise(v[0]); }\n"
NOISE = "float noise(float x) { return x * 3; }\n"


def linked(*files, **keys):
    return "//@ oclsp.json\n" + json.dumps({"programs": [{"files": files, "link": True, **keys}]}) + "\n"


def test_a_save_reports_an_undefined_function(edit, driver):
    editor = edit('//@ one.h\n#define ONE 1\n//@ main.cl\n#include "one.h"\n' + CALLER + NOISE,
                  drivers=driver)
    editor.expect_marked()
    editor.replace("main.cl", NOISE, "")
    editor.expect_marked()
    editor.save()
    assert editor.error_texts() == ["noise"]
    editor.change("main.cl", CALLER + NOISE)
    editor.save()
    editor.expect_marked()


def test_a_link_result_stays_until_an_edit_makes_it_stale(edit):
    editor = edit(CALLER)
    assert editor.error_texts() == ["noise"]
    editor.replace("main.cl", "float noise", "// a new first line\nfloat noise")
    assert editor.error_texts() == ["noise"]
    editor.change("main.cl", editor.text() + NOISE)
    editor.expect_marked()


@pytest.mark.parametrize("when, on_open, on_save", [("save", [], ["noise"]), ("never", [], [])])
def test_the_settings_say_when_to_link(edit, when, on_open, on_save):
    editor = edit(CALLER, settings={"linkOn": when})
    assert editor.error_texts() == on_open
    editor.save()
    assert editor.error_texts() == on_save


@pytest.mark.parametrize("own, editors, project, on_open, on_save", [
    ("never", None, "open", [], []),
    ("save", None, "open", [], ["noise"]),
    (None, "save", "open", [], ["noise"]),
    ("open", None, "never", [], []),
    ("never", "open", None, ["noise"], ["noise"]),
])
def test_a_project_can_only_make_links_rarer(edit, own_settings, own, editors, project, on_open, on_save):
    own_settings(linkOn=own)
    editor = edit(f"//@ oclsp.json\n{json.dumps({'linkOn': project})}\n//@ main.cl\n{CALLER}",
                  settings={"linkOn": editors})
    assert editor.error_texts() == on_open
    editor.save()
    assert editor.error_texts() == on_save


def test_settings_that_a_project_can_write_do_not_make_links_more_frequent(edit, own_settings):
    own_settings(linkOn="never")
    assert edit(CALLER, settings={"linkOn": "open"}, clientInfo={"name": "Eglot"}).errors() == []


@pytest.mark.parametrize("rest, status", [("", 1), ("int noise(int x) { return x; }", 0)])
def test_an_undeclared_function_needs_no_link_to_be_an_error(oclsp, workspace, faults, rest, status):
    workspace.write(f"kernel void faulty(global int *v) {{ v[0] = noise(1); }}\n{rest}\n")
    # This is how NVIDIA's compiler answers.
    log = "<kernel>:1:44: warning: implicit declaration of function 'noise' is invalid in OpenCL\n"
    outcome = oclsp("check", "--no-link", env=faults.env(pretend="success", FAULT_LOG=log))
    assert outcome.status == status and "main.cl:1:44" in outcome.stdout


def test_check_links_unless_told_not_to(oclsp, workspace):
    workspace.write(CALLER)
    assert oclsp("check", "--no-link").status == 0
    outcome = oclsp("check")
    assert outcome.status == 1 and "noise" in outcome.stdout


def test_units_are_linked_and_their_faults_are_marked(edit, driver):
    editor = edit(f"{linked('main.cl', 'noise.cl')}//@ noise.cl\n{NOISE}//@ main.cl\n{CALLER}",
                  open=["main.cl", "noise.cl"], drivers=driver)
    assert editor.diagnostics() == editor.diagnostics("noise.cl") == []

    editor.change("noise.cl", NOISE.replace("noise", "nosie"))
    editor.save("noise.cl")
    assert editor.error_texts() == ["noise"]

    editor.change("noise.cl", NOISE)
    editor.change("main.cl", CALLER + NOISE)
    editor.save()
    marked = editor.error_texts() + editor.error_texts("noise.cl")
    # Rusticl 22.3 accepts a function that is defined twice.
    assert set(marked) == (set() if driver.name == "rusticl" else {"noise"})


def test_an_edit_recompiles_only_its_unit(edit):
    editor = edit(f"{linked('main.cl', 'noise.cl')}//@ noise.cl\n{NOISE}//@ main.cl\n{CALLER}",
                  open=["main.cl", "noise.cl"])
    editor.settle()
    since = len(editor.messages)
    editor.replace("noise.cl", "3", "@{gain@}")
    editor.expect_marked()
    assert editor.publications("main.cl", since) == []


def test_a_library_may_leave_functions_undefined(oclsp, workspace, driver):
    workspace.write(f"{linked('main.cl', 'more.cl', library=True)}"
                    f"//@ more.cl\nint one(void) {{ return 1; }}\n//@ main.cl\n{CALLER}")
    outcome = oclsp("check", "--format", "json", drivers=driver)
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


@pytest.mark.parametrize("name", ["intel", "pocl"])
def test_a_function_of_a_sibling_is_a_warning_that_says_how_to_link(edit, name):
    editor = edit(f"//@ noise.cl\n{NOISE}//@ main.cl\n{CALLER}", drivers=name)
    [warning] = editor.diagnostics()
    assert warning["severity"] == WARNING and editor.text_in("main.cl", warning["range"]) == "noise"
    advice = warning["message"]
    editor.write_on_disk("oclsp.json", '{"programs": [%s]}' % advice[advice.index("{"):advice.index("}") + 1])
    assert editor.diagnostics() == []


def test_a_sibling_hides_no_function_that_is_defined_nowhere(oclsp, workspace):
    workspace.write(f"//@ noise.cl\n{NOISE}//@ main.cl\n{CALLER}"
                    "float lost(void);\nkernel void other(global float *v) { v[0] = lost(); }")
    outcome = oclsp("check", "--format", "json", "main.cl", drivers="pocl")
    found = {d["severity"]: d["message"] for d in outcome.json()["diagnostics"]}
    assert outcome.status == 1 and "noise.cl" in found["warning"] and "lost" in found["error"]


def test_an_undo_brings_the_link_error_back(edit):
    editor = edit(CALLER)
    errors = editor.errors()
    editor.replace("main.cl", "noise(v[0])", "1")
    assert editor.errors() == [] != errors
    editor.change("main.cl", CALLER)
    assert editor.errors() == errors


def test_a_static_function_of_another_unit_defines_nothing_for_this_one(oclsp, workspace):
    workspace.write(linked("main.cl", "other.cl") + f"//@ main.cl\n{CALLER}//@ other.cl\nstatic {NOISE}"
                    "float twice(float x) { return noise(noise(x)); }\n")
    [error] = oclsp("check", "--format=json", drivers="pocl").json()["diagnostics"]
    assert error["file"] == "main.cl" and "noise" in error["message"]


def test_a_kernel_with_a_pasted_name_is_marked_where_it_is_made(oclsp, workspace):
    workspace.write("""
        #define MAKE(type, size) __attribute__((reqd_work_group_size(size, size, 1))) \\
          kernel void fill_##type(global type *v) { v[0] = 1; }
        MAKE(int, 2)
        MAKE(uint, 256)
        MAKE(float, 2)
    """)
    errors = [found for found in oclsp("check", "--format=json").json()["diagnostics"]
              if found["severity"] == "error"]
    assert {(error["line"], error["column"]) for error in errors} == {(4, 1)}


def test_a_message_that_looks_like_an_error_is_none(oclsp, workspace):
    workspace.write('#pragma message("note:\\nerror: handling is off")\nkernel void run(void) {}\n')
    assert oclsp("check").status == 0
