"""The workspace check follows changes that are reported late, only for a folder, or not at all."""

import shutil
import time

import pytest
from support.client import PATIENCE
from support.editor import CHANGED, CREATED, DELETED
from support.problems import check, marked_files, problems

GOOD = "kernel void k(global int *v) { v[0] = 1; }\n"
BROKEN = "kernel void k(global int *v) { v[0] = gian; }\n"
USES_HEADER = '#include "values.h"\nkernel void k(global int *v) { v[0] = N; }\n'
VALUES = "#define N 1\n"


@pytest.mark.parametrize("settings", [{}, {"includeDirs": ["build/gen"]}], ids=["found", "includeDirs"])
def test_a_missing_header_arrives_in_a_folder(workspace, start, settings):
    workspace.write_file("a.cl", USES_HEADER)
    editor = start(settings=settings)
    assert check(editor)["errors"] == 1
    workspace.write_file("build/gen/values.h", VALUES)
    editor.report_on_disk("build", CREATED)
    assert problems(editor) == []


def test_a_folder_with_a_second_header_of_the_name_goes_and_comes(workspace, start):
    workspace.write_file("a.cl", USES_HEADER)
    workspace.write_file("other.cl", GOOD)
    for folder in ["inc", "inc.old"]:
        workspace.write_file(f"{folder}/values.h", VALUES)
    editor = start(env={"OCLSP_TRACE": 1})
    assert check(editor)["errors"] == 1
    shutil.rmtree(workspace.path("inc.old"))
    editor.report_on_disk("inc.old", DELETED)
    assert problems(editor) == []
    workspace.write_file("inc.new/values.h", VALUES)
    editor.report_on_disk("inc.new", CREATED)
    assert ["2 files have that name" in message for _, _, message in problems(editor)] == [True]
    assert editor.stderr().count("of other.cl") == 1, "a program that had not changed was built again"


@pytest.mark.parametrize("name", ["link", "lib-1.2"])
def test_a_linked_folder_is_pointed_anew_and_removed(workspace, start, name):
    workspace.write_file("a.cl", USES_HEADER.replace("values.h", f"{name}/values.h"))
    workspace.write_file("one/values.h", VALUES)
    workspace.write_file("two/values.h", "\n")
    link = workspace.path(name)
    link.symlink_to("one")
    editor = start()
    assert check(editor)["errors"] == 0
    link.unlink()
    link.symlink_to("two")
    editor.report_on_disk(name, CHANGED)
    assert ["'N'" in message for _, _, message in problems(editor)] == [True]
    link.unlink()
    editor.report_on_disk(name, DELETED)
    assert ["not found" in message for _, _, message in problems(editor)] == [True]


@pytest.mark.parametrize("existed", [False, True], ids=["created", "changed"])
@pytest.mark.parametrize("way", ["save", "open"])
def test_with_no_watcher_a_header_that_was_mended_on_disk_counts(workspace, start, existed, way):
    workspace.write_file("a.cl", USES_HEADER)
    if existed:
        workspace.write_file("values.h", "\n")
    editor = start()
    check(editor)
    if way == "save":
        editor.open("a.cl")
    assert marked_files(editor) == ["a.cl"]
    workspace.write_file("values.h", VALUES)
    getattr(editor, way)("a.cl")
    assert problems(editor) == []
    editor.close("a.cl")
    assert problems(editor) == []


@pytest.mark.parametrize("name, text, marked", [
    ("b.cl", BROKEN, ["a.cl", "b.cl"]), ("values.h", VALUES, []), ("inc/values.h", VALUES, []),
], ids=["kernel", "header", "far header"])
def test_a_new_file_is_opened_before_it_is_reported(workspace, start, name, text, marked):
    workspace.write_file("a.cl", USES_HEADER)
    editor = start()
    check(editor)
    workspace.write_file(name, text)
    editor.open(name)
    editor.report_on_disk(name, CREATED)
    assert marked_files(editor) == marked
    editor.close(name)
    assert marked_files(editor) == marked


def test_an_edit_hides_only_what_its_own_program_found(workspace, start):
    workspace.write_file("values.h", "int f(void) { return N; }\n")
    for name in ["a.cl", "b.cl"]:
        workspace.write_file(name, '#include "values.h"\n' + GOOD)
    editor = start()
    check(editor)
    editor.open("a.cl")
    editor.open("values.h")
    editor.replace("a.cl", "#include", VALUES + "#include")
    assert "values.h" in marked_files(editor)
    editor.open("b.cl")
    editor.replace("b.cl", "#include", VALUES + "#include")
    assert problems(editor) == []


def test_it_ends_though_a_folder_keeps_changing(workspace, start):
    workspace.write_file("a.cl", BROKEN)
    workspace.write_file("build/host.o", "")
    editor = start()
    request = editor.begin("workspace/executeCommand", {"command": "oclsp.checkWorkspace"})
    deadline = time.monotonic() + PATIENCE
    while not editor.notices():
        assert time.monotonic() < deadline, "the check never ended"
        editor.report_on_disk("build", CHANGED)
        editor.barrier()
    assert editor.response(request)["result"]["errors"] == 1


def test_a_build_that_timed_out_is_tried_again_on_a_save(workspace, start, faults):
    workspace.write_file("a.cl", GOOD.replace(" k(", " faulty("))
    editor = start(env=faults.env("compile:hang"), settings={"timeoutSeconds": 1})
    assert not check(editor)["complete"]
    editor.open("a.cl")
    editor.settle()
    since = len(editor.messages)
    editor.save("a.cl")
    editor.settle()
    progress = [status.get("workspace") for status in editor.received("oclsp/status", since)]
    assert {"done": 0, "total": 1} in progress
