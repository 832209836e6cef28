"""A device without compile and link gives the same diagnostics, and is asked nothing that it lacks."""

import pytest

OLD = ["1.0", "1.1", "no-linker", "broken-headers"]

PROJECT = """
    //@ lib/types.h
    #pragma once
    typedef struct { float gain; } Settings;
    //@ lib/scale.h
    #pragma once
    #include "types.h"
    float scale(float x, Settings s) { return x * s.gain; }
    //@ main.cl
    #include "lib/types.h"
    #include "lib/scale.h"
    #include "lib/scale.h"
    kernel void run(global float *v) { Settings s = {2}; v[0] = scale(v[0], s); }
    """


@pytest.mark.parametrize("pretend", OLD)
def test_an_unsaved_header_is_checked(edit, faults, pretend):
    editor = edit(PROJECT, open=["main.cl", "lib/scale.h"], env=faults.env(pretend=pretend))
    assert editor.diagnostics() == []
    editor.replace("lib/scale.h", "s.gain", "s.@{gian@}")
    editor.expect_marked("lib/scale.h")
    assert [error["range"]["start"]["line"] for error in editor.errors("main.cl")] == [1]
    editor.replace("lib/scale.h", "gian", "gain")
    assert editor.diagnostics("lib/scale.h") == editor.diagnostics("main.cl") == []
    assert faults.events("forbidden") == []


@pytest.mark.parametrize("name", ["intel", "pocl"])
def test_the_diagnostics_equal_those_of_a_new_device(oclsp, workspace, faults, name):
    workspace.write(PROJECT.replace("s.gain;", "s.gian;") + """
    //@ warned.cl
    #include "lib/types.h"
    kernel void warned(global int *v) { v[0] == 1; }
    //@ unlinked.cl
    int lost(void);
    kernel void unlinked(global int *v) { v[0] = lost(); }
    """)

    def places(pretend):
        found = oclsp("check", "--format", "json", drivers=name, env=faults.env(pretend=pretend)).json()
        keys = ["file", "line", "column", "endColumn", "severity"]
        return [[diagnostic[key] for key in keys] for diagnostic in found["diagnostics"]]

    expected = places("")
    assert {place[0] for place in expected} >= {"lib/scale.h", "warned.cl", "unlinked.cl"}
    assert places("1.1") == expected
    assert faults.events("forbidden") == []


@pytest.mark.parametrize("pretend", ["1.0", "1.1"])
def test_no_command_asks_for_more_than_the_device_has(oclsp, workspace, faults, pretend):
    workspace.write("kernel void run(global int *v) { local int t[64]; t[v[1]] = 1; v[0] = t[v[2]]; }")
    env = faults.env(pretend=pretend)
    kernels = oclsp("check", "--resources", "--format", "json", env=env).json()["kernels"]
    assert [(kernel["name"], kernel["localBytes"] >= 256) for kernel in kernels] == [("run", True)]
    assert f"OpenCL {pretend}" in oclsp("devices", "--verbose", env=env).stdout
    assert oclsp("doctor", env=env).status == 0
    assert faults.events("forbidden") == []


def test_a_working_driver_is_not_taken_for_an_old_one(oclsp, workspace, faults, driver, own_settings):
    # The lints ask the device for its macros, in a compile that may come at any time.
    own_settings(lints=False)
    workspace.write(PROJECT)
    assert oclsp("check", drivers=driver, env=faults.env()).status == 0
    # Rusticl gives its warnings only in a further compile.
    last = ["compile", "link", "compile"] if driver.name == "rusticl" else ["compile", "link"]
    assert faults.events()[-len(last):] == last


def test_the_first_diagnostics_wait_for_no_link(edit, faults):
    editor = edit("kernel void run(global int *v) { v[0] = @{gain@}; }", env=faults.env())
    editor.expect_marked()
    assert faults.events("compile") and faults.events("link") == []


def test_a_linker_that_turns_out_to_be_broken_is_done_without(edit, faults):
    editor = edit(PROJECT, drivers="intel", env=faults.env(pretend="broken-linker"))
    editor.settle()
    assert [each["diagnostics"] for each in editor.publications() if each["diagnostics"]] == []
    assert len(editor.request("textDocument/codeLens", editor.document())) == 1
    editor.replace("main.cl", "kernel void run(global float *v) {",
                   "int @{lost@}(void);\nkernel void run(global float *v) { v[1] = lost();")
    editor.save()
    editor.expect_marked()


def test_a_driver_that_only_compiles_is_not_taken_for_a_mistake(edit, faults):
    editor = edit(PROJECT, drivers="intel", env=faults.env(pretend="broken-backend"))
    [found] = editor.diagnostics()
    assert found["message"].startswith("not checked: ") and "cannot build an empty kernel" in found["message"]
    editor.replace("main.cl", "{2}", "{@{gain@}}")
    assert "gain" in editor.error_texts()
