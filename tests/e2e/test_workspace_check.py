"""The server's check of the whole workspace."""

import json
import os
import shutil

import pytest
from support.client import ResponseError
from support.editor import DELETED, PUBLISH
from support.findings import findings
from support.problems import check, marked_files, problems

GOOD = "kernel void k(global int *v) { v[0] = 1; }\n"
BROKEN = "kernel void k(global int *v) { v[0] = gian; }\n"
NEEDS_N = "kernel void k(global int *v) { v[0] = N; }\n"
USES_HEADER = '#include "values.h"\n' + NEEDS_N
CANCELLED = -32800


def test_it_shows_what_the_command_line_finds_before_and_after_each_file_is_opened(workspace, start, oclsp):
    workspace.write("""
        //@ oclsp.json
        {"linkOn": "save", "programs": [{"files": "odd.kernel"}]}
        //@ two.cl
        kernel void k(global int *v) { v[0] = gian;
          v[1] = los; }
        //@ deep/link.cl
        int missing(void);
        kernel void k(global int *v) { v[0] = missing(); }
        //@ odd.kernel
        kernel void k(global int *v) { v[0] = odd; }
        //@ good.cl
        kernel void k(global int *v) { v[0] = 1; }
        """)
    expected = sorted((each["file"], each["line"], each["message"])
                      for each in findings(oclsp("check", "--format=json")))
    assert len(expected) == 4
    editor = start()
    summary = check(editor)
    assert (summary["complete"], summary["programs"], summary["errors"]) == (True, 4, 4)
    assert editor.notices() == [summary["message"]] == ["Checked 4 programs: 4 errors."]
    assert problems(editor) == expected
    since = len(editor.messages)
    for name in ["two.cl", "deep/link.cl", "odd.kernel"]:
        editor.open(name)
        assert problems(editor) == expected
        editor.close(name)
        assert problems(editor) == expected
    assert all(params["diagnostics"] for params in editor.received(PUBLISH, since)), "an error flickered"
    assert not any("workspace" in status for status in editor.received("oclsp/status", since))


def test_an_open_header_keeps_the_errors_that_only_another_includer_gives(workspace, start):
    workspace.write("""
        //@ shared.h
        int f(void) { return N; }
        //@ a.cl
        #define N 1
        #include "shared.h"
        kernel void k(global int *v) { v[0] = f(); }
        //@ b.cl
        #include "shared.h"
        kernel void k(global int *v) { v[0] = f(); }
        """)
    editor = start()
    editor.open("a.cl")
    check(editor)
    editor.open("shared.h")
    assert marked_files(editor) == ["shared.h"]
    editor.replace("shared.h", "N", "2")
    assert problems(editor) == []


def test_a_file_is_mended_in_the_editor_or_on_disk(workspace, start):
    for name in ["edited.cl", "abandoned.cl", "written.cl", "deleted.cl", "old.d/gone.cl"]:
        workspace.write_file(name, BROKEN)
    editor = start(env={"OCLSP_TRACE": 1})
    check(editor)
    for name in ["edited.cl", "abandoned.cl"]:
        editor.open(name)
        editor.change(name, GOOD)
    assert marked_files(editor) == ["deleted.cl", "old.d/gone.cl", "written.cl"]
    editor.save("edited.cl")
    editor.close("edited.cl")
    editor.close("abandoned.cl")
    editor.write_on_disk("written.cl", GOOD)
    editor.write_on_disk("new.cl", BROKEN)
    assert marked_files(editor) == ["abandoned.cl", "deleted.cl", "new.cl", "old.d/gone.cl"]
    assert editor.stderr().count("of deleted.cl") == 1, "a program that had not changed was built again"
    editor.delete_on_disk("deleted.cl")
    shutil.rmtree(workspace.path("old.d"))
    editor.report_on_disk("old.d", DELETED)
    assert marked_files(editor) == ["abandoned.cl", "new.cl"]


def test_a_header_mends_and_breaks_the_closed_files_that_read_it(workspace, start):
    for name in ["a.cl", "b.cl"]:
        workspace.write_file(name, USES_HEADER)
    editor = start()
    check(editor)
    assert ["not found" in message for _, _, message in problems(editor)] == [True, True]
    editor.write_on_disk("values.h", "#define M 1\n")
    assert ["'N'" in message for _, _, message in problems(editor)] == [True, True]
    editor.open("values.h")
    editor.replace("values.h", "M", "N")
    assert problems(editor) == []
    editor.close("values.h")
    assert marked_files(editor) == ["a.cl", "b.cl"]
    editor.write_on_disk("values.h", "#define N 1\n")
    assert problems(editor) == []


def test_unsaved_buffers_are_checked_in_place_of_their_files(workspace, start):
    workspace.write_file("values.h", "")
    for name in ["a.cl", "b.cl"]:
        workspace.write_file(name, USES_HEADER)
    editor = start()
    editor.open("values.h", "#define N 1\n")
    assert check(editor)["message"] == "Checked 2 programs: no problems."


@pytest.mark.parametrize("text, settings", [
    (BROKEN, {"exclude": ["main.cl"]}),
    (NEEDS_N, {"defines": {"N": 1}}),
    (NEEDS_N, {"replace": {"N": "1"}}),
    (NEEDS_N, {"programs": [{"files": "main.cl", "defines": {"N": 1}}]}),
    ('#include "host.h"\n' + GOOD, {"ignoreIncludes": ["host.h"]}),
], ids=["exclude", "defines", "replace", "programs", "ignoreIncludes"])
def test_the_editors_settings_count_and_changing_them_mends(workspace, start, text, settings):
    workspace.write_file("main.cl", text)
    workspace.write_file("other.cl", GOOD)
    editor = start(settings=settings)
    assert check(editor)["errors"] == 0
    editor.configure({})
    assert marked_files(editor) == ["main.cl"]
    editor.configure(settings)
    assert problems(editor) == []


def test_the_projects_settings_beat_the_editors_and_are_followed(workspace, start):
    workspace.write_file("main.cl", "#if N != 2\n#error wrong\n#endif\n" + GOOD)
    workspace.write_file("oclsp.json", '{"defines": 7}')
    editor = start(settings={"defines": {"N": 1}})
    summary = check(editor)
    assert not summary["complete"] and summary["message"].startswith("Not everything could be checked")
    assert marked_files(editor) == ["oclsp.json"]
    editor.write_on_disk("oclsp.json", "{}")
    assert marked_files(editor) == ["main.cl"]
    editor.write_on_disk("oclsp.json", '{"defines": {"N": 2}}')
    assert problems(editor) == []


def test_picks_and_the_devices_of_a_subfolder_count(workspace, start):
    only_new = "#if __OPENCL_VERSION__ < 300\n#error too old\n#endif\n" + GOOD
    workspace.write_file("oclsp.json", json.dumps({"devices": ["intel"], "programs": [
        {"name": "good", "files": "variants.cl", "defines": {"N": 1}},
        {"name": "bad", "files": "variants.cl"}]}))
    workspace.write_file("sub/oclsp.json", '{"devices": ["oclgrind"]}')
    for name, text in [("variants.cl", NEEDS_N), ("top.cl", only_new), ("sub/low.cl", only_new)]:
        workspace.write_file(name, text)
    editor = start(drivers=["intel", "oclgrind"])
    editor.execute("oclsp.restoreVariant", "good")
    check(editor)
    assert marked_files(editor) == ["sub/low.cl"]
    editor.execute("oclsp.selectVariant")
    editor.execute("oclsp.selectDevices", "intel")
    assert marked_files(editor) == ["variants.cl"]


def test_every_folder_is_checked_with_its_own_settings(workspace, start):
    workspace.write_file("docs/notes.txt", "")
    folders = [{"uri": workspace.uri(name), "name": name} for name in ["one", "two", "three", "docs"]]
    for name in ["one", "two", "three"]:
        workspace.write_file(f"{name}/main.cl", NEEDS_N)
    editor = start(initialize=False)
    editor.settings[workspace.uri("two")] = {"defines": {"N": 1}}
    editor.initialize(workspaceFolders=folders)
    assert check(editor)["message"] == "Checked 3 programs: 2 errors."
    assert marked_files(editor) == ["one/main.cl", "three/main.cl"]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders[:1]}})
    assert marked_files(editor) == ["three/main.cl"]


@pytest.mark.parametrize("way", ["request", "progress", "command"])
def test_it_shows_progress_and_cancelling_keeps_what_was_found(workspace, start, faults, way):
    workspace.write_file("a.cl", BROKEN)
    workspace.write_file("b.cl", GOOD.replace(" k(", " faulty("))
    editor = start(env=faults.env("compile:hang"), settings={"timeoutSeconds": 3600})
    request = editor.begin("workspace/executeCommand", {"command": "oclsp.checkWorkspace"})
    progress = editor.wait_for("$/progress", lambda params: params["value"].get("message") == "1 of 2")
    assert progress["value"]["cancellable"] and progress["value"]["percentage"] == 50
    editor.wait_for(PUBLISH, lambda params: params["diagnostics"])
    assert editor.status()["workspace"] == {"done": 1, "total": 2}
    if way == "request":
        editor.notify("$/cancelRequest", {"id": request})
    elif way == "progress":
        editor.notify("window/workDoneProgress/cancel", {"token": progress["token"]})
    else:
        editor.execute("oclsp.cancelWorkspaceCheck")
    assert editor.response(request)["error"]["code"] == CANCELLED
    editor.wait_for("$/progress", lambda params: params == {**progress, "value": {"kind": "end"}})
    assert marked_files(editor) == ["a.cl"]
    # This settles only if the build that hangs is not begun again.
    editor.write_on_disk("a.cl", GOOD)
    assert problems(editor) == []


def test_typing_is_answered_while_it_runs_and_the_server_can_end(workspace, start, faults):
    workspace.write_file("a.cl", GOOD)
    workspace.write_file("b.cl", GOOD.replace(" k(", " faulty("))
    editor = start(env=faults.env("compile:hang"), settings={"timeoutSeconds": 3600})
    editor.begin("workspace/executeCommand", {"command": "oclsp.checkWorkspace"})
    editor.wait_for("oclsp/status", lambda status: status.get("workspace") == {"done": 1, "total": 2})
    editor.open("a.cl", BROKEN)
    assert "gian" in editor.wait_for_diagnostics("a.cl")[0]["message"]
    assert editor.shut_down() == 0


@pytest.mark.skipif(os.cpu_count() < 2, reason="it runs one build for each processor")
def test_a_slow_build_does_not_hold_back_the_others(workspace, start, faults):
    workspace.write_file("a.cl", GOOD.replace(" k(", " faulty("))
    workspace.write_file("b.cl", BROKEN)
    editor = start(env=faults.env("compile:hang"), settings={"timeoutSeconds": 3600})
    editor.begin("workspace/executeCommand", {"command": "oclsp.checkWorkspace"})
    assert editor.wait_for(PUBLISH, lambda params: params["diagnostics"])["uri"] == editor.uri("b.cl")


def test_a_kernel_that_no_compiler_saw_keeps_its_one_mark(workspace, start):
    workspace.write_file("main.cl", "#ifdef FAST\n" + GOOD + "#endif\n")
    editor = start()
    assert "no problems" not in check(editor)["message"]
    [mark] = problems(editor)
    assert "not checked" in mark[2]
    editor.open("main.cl")
    assert problems(editor) == [mark]
    editor.close("main.cl")
    editor.configure({"defines": {"FAST": 1}})
    assert problems(editor) == []


def test_clearing_leaves_only_the_open_files(workspace, start):
    for name in ["a.cl", "b.cl"]:
        workspace.write_file(name, BROKEN)
    editor = start()
    editor.open("a.cl")
    check(editor)
    editor.execute("oclsp.clearWorkspaceCheck")
    editor.write_on_disk("c.cl", BROKEN)
    assert marked_files(editor) == ["a.cl"]


def test_what_could_not_be_checked_never_looks_clean(workspace, start):
    with pytest.raises(ResponseError, match="Open the folder"):
        check(start(drivers=[], rootUri=None, workspaceFolders=None))
    editor = start(drivers=[])
    summary = check(editor)
    assert not summary["complete"] and "holds no OpenCL file" in summary["message"]
    editor.write_on_disk("main.cl", GOOD)
    summary = check(editor)
    assert not summary["complete"] and "No OpenCL device was found" in summary["message"]
