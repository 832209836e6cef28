"""Answers follow the disk: folders that come and go, links pointed anew, and saves with no watcher."""

import json
import shutil

import pytest

from support.editor import CHANGED, CREATED, DELETED
from support.symbols import ask, settled

USER = '#include "gain.h"\nkernel void run(global int *v) { v[0] = @^GAIN; }\n'


def report(editor, kind, names):
    changes = [{"uri": editor.uri(name), "type": kind} for name in names]
    editor.notify("workspace/didChangeWatchedFiles", {"changes": changes})


def definition(editor):
    return [place["uri"] for place in ask(editor, "definition")]


def point(workspace, link, target):
    workspace.path(link).unlink(missing_ok=True)
    workspace.path(link).symlink_to(target)


@pytest.mark.parametrize("folder", ["inc.old", "inc.d", "v1.2.json"])
def test_a_deleted_folder_is_forgotten_whatever_its_name(edit, workspace, folder):
    editor = edit(f"//@ inc/gain.h\n#define GAIN 1\n//@ {folder}/deep/gain.h\n//@ main.cl\n{USER}")
    assert "2 files have that name" in editor.errors()[0]["message"]
    shutil.rmtree(workspace.path(folder))
    editor.report_on_disk(folder, DELETED)
    assert editor.errors() == []


def test_a_new_folder_is_read_without_the_rest_of_the_workspace(edit, workspace):
    editor = edit(USER)
    assert editor.errors()
    for folder in "unreported", "new/.hidden", "new/node_modules":
        workspace.write_file(f"{folder}/gain.h", "#error not to be found\n")
    workspace.write_file("new/deep/gain.h", "#define GAIN 1\n")
    editor.report_on_disk("new", CREATED)
    assert editor.errors() == []
    assert definition(editor) == [editor.uri("new/deep/gain.h")]


def test_a_header_finds_its_kernel_in_a_new_folder(edit, workspace):
    editor = settled(edit("//@ gain.h\n#define GAIN 1\nint twice(int x) { return @{y@}; }\n"))
    workspace.write_file("new/middle.h", '#include "gain.h"\n')
    workspace.write_file("new/k.cl", '#include "middle.h"\nkernel void run(void) {}\n')
    editor.report_on_disk("new", CREATED)
    editor.expect_marked()


@pytest.mark.parametrize("each_file", [True, False])
def test_thousands_of_files_that_move_are_all_taken_in(edit, workspace, each_file):
    names = [*(f"d{n % 30}/f{n}.h" for n in range(3000)), "z/gain.h"]
    for name in names:
        workspace.write_file("old/" + name, "#define GAIN 1\n")
    editor = edit(USER)
    assert editor.errors() == []
    workspace.path("old").rename(workspace.path("new"))
    for kind, folder in (DELETED, "old"), (CREATED, "new"):
        report(editor, kind, [f"{folder}/{name}" for name in names] if each_file else [folder])
    assert editor.errors() == []
    assert definition(editor) == [editor.uri("new/z/gain.h")]


def test_a_glob_follows_files_and_folders(edit, workspace):
    editor = edit("//@ oclsp.json\n" + json.dumps({"programs": [{"files": "**/*.cl", "link": True}]}) + """
//@ main.cl
int one(void);
kernel void run(global int *v) { v[0] = one(); }""")
    assert editor.error_texts() == ["one"]
    workspace.write_file("lib/one.cl", "int one(void) { return 1; }\n")
    editor.write_on_disk(".backup/one.cl", "#error not a part\n")
    editor.report_on_disk("lib", CREATED)
    assert editor.errors() == editor.errors(".backup/one.cl") == []
    shutil.rmtree(workspace.path("lib"))
    editor.report_on_disk("lib", DELETED)
    editor.save()
    assert editor.error_texts() == ["one"]


def test_a_header_is_checked_once_a_kernel_comes_to_include_it(edit):
    editor = settled(edit("""
        //@ main.cl
        #define NAME(x) #x
        #include NAME(other.h)
        kernel void run(void) {}
        //@ other.h
        //@ gain.h
        int twice(int x) { return @{y@}; }
    """))
    assert editor.errors("gain.h") == []
    editor.write_on_disk("other.h", '#include "gain.h"\n')
    editor.expect_marked()
    editor.write_on_disk("other.h", '#if 0\n#include "gain.h"\n#endif\n')
    assert editor.errors("gain.h") == []


@pytest.mark.parametrize("watched", [True, False])
@pytest.mark.parametrize("opened_as", ["two/gain.h", "link/gain.h"])
def test_a_linked_folder_that_is_renamed_is_followed(edit, workspace, watched, opened_as):
    point(workspace, "link", "one")
    editor = edit("//@ one/gain.h\n#define GAIN 1\n//@ main.cl\n" + USER.replace("gain.h", "link/gain.h"))
    if opened_as.startswith("link"):
        editor.open(opened_as)
    assert definition(settled(editor))
    workspace.path("one").rename(workspace.path("two"))
    point(workspace, "link", "two")
    report(editor, CHANGED, ["one", "two", "link"]) if watched else editor.save()
    assert definition(settled(editor)) == [editor.uri(opened_as)]
    if opened_as not in editor.buffers:
        editor.open(opened_as)
    editor.change(opened_as, "#define OTHER 1\n")
    assert editor.error_texts() == ["GAIN"]


def test_an_include_folder_that_is_a_link_is_followed_anew(edit, workspace):
    point(workspace, "link", "one")
    editor = edit('//@ oclsp.json\n{"includeDirs": ["link"]}\n//@ one/gain.h\n#define GAIN 1\n'
                  f"//@ two/gain.h\n#define GAIN 2\n//@ main.cl\n{USER}")
    assert "GAIN 1" in settled(editor).hover()
    point(workspace, "link", "two")
    editor.report_on_disk("link", CHANGED)
    assert "GAIN 2" in settled(editor).hover()


@pytest.mark.parametrize("how", ["saving", "opening"])
def test_a_nearer_header_reaches_the_hover_with_no_watcher(edit, workspace, how):
    editor = edit(f"//@ far/gain.h\n#define GAIN 1\n//@ main.cl\n{USER}")
    assert definition(settled(editor)) == [editor.uri("far/gain.h")]
    workspace.write_file("gain.h", "#define GAIN 2\n")
    editor.save() if how == "saving" else editor.open("gain.h")
    assert "GAIN 2" in editor.hover()
    assert definition(editor) == [editor.uri("gain.h")]
