"""Sources past each limit of docs/limits.md end in a message, and the next edit works."""

import os

import pytest

from support.workspace import MACRO_BOMB

RUN = "kernel void run(global int *v) { v[0] = 1; }\n"
MEBIBYTE = 1 << 20


def expect_refusal(editor, words):
    messages = [d["message"] for d in editor.diagnostics()]
    assert any(words in message for message in messages), messages
    editor.change("main.cl", RUN.replace("1", "@{gain@}"))
    editor.expect_marked()


def sparse(path, size):
    with path.open("wb") as file:
        file.write(b"/*")
        file.truncate(size)


def test_a_file_that_includes_itself(edit):
    expect_refusal(edit('#include "main.cl"\n#include "main.cl"\n' + RUN), "the limit is 200 levels")


def test_includes_that_multiply(edit):
    headers = "".join(f'//@ {n}.h\n#include "{n + 1}.h"\n#include "{n + 1}.h"\n' for n in range(40))
    editor = edit(headers + '//@ 40.h\n//@ main.cl\n#include "0.h"\n' + RUN)
    expect_refusal(editor, "limit of 20000 includes")


def test_a_macro_bomb_in_an_include(edit):
    expect_refusal(edit(MACRO_BOMB + "#include M60\n" + RUN), "limit of 100000 tokens")


@pytest.mark.parametrize("use", ["constant int a = M60 1;\n", "#if M60 1\n#endif\n"], ids=["code", "if"])
def test_a_macro_bomb_for_the_compiler(oclsp, workspace, use):
    workspace.write(MACRO_BOMB + use + RUN)
    outcome = oclsp("check", "--timeout", "1")
    assert outcome.status == 2 and "timed out after 1 s" in outcome.stdout


@pytest.mark.parametrize("make, words", [
    (lambda path: path.symlink_to(path.name), "symbolic links form a loop"),
    (os.mkfifo, "not a regular file"),
    (lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
    (lambda path: sparse(path, 33 * MEBIBYTE), "limit of 32 MiB"),
], ids=["loop", "fifo", "device", "huge"])
def test_a_file_that_cannot_be_read(edit, oclsp, workspace, make, words):
    make(workspace.path("odd.cl"))
    expect_refusal(edit('#include "odd.cl"\n' + RUN), words)
    outcome = oclsp("check", "odd.cl")
    assert outcome.status == 2 and words in outcome.stderr


def test_an_include_of_a_device_by_its_path(edit):
    editor = edit('#if 0\n#include "/dev/zero"\n#endif\n#include @{</dev/zero>@}\n' + RUN)
    editor.expect_marked()
    expect_refusal(editor, "not a regular file")


def test_a_loop_of_folders(oclsp, workspace):
    workspace.write("//@ a/main.cl\n" + RUN.replace("1", "gain"))
    workspace.path("a/up").symlink_to("..")
    workspace.path("a/here").symlink_to(".")
    assert [d["file"] for d in oclsp("check", "--format", "json").json()["diagnostics"]] == ["a/main.cl"]


def test_a_buffer_that_is_too_large(start):
    editor = start()
    editor.open("main.cl", RUN + " " * 32 * MEBIBYTE)
    expect_refusal(editor, "limit of 32 MiB")


@pytest.mark.full
def test_a_program_that_is_too_large(oclsp, workspace):
    for n in range(6):
        workspace.write_file(f"{n}.h", b"/*" + b" " * 30 * MEBIBYTE + b"*/")
    workspace.write("".join(f'#include "{n}.h"\n' for n in range(6)) + RUN)
    outcome = oclsp("check", "main.cl")
    assert outcome.status == 1 and "limit of 128 MiB" in outcome.stdout


def test_too_many_diagnostics(edit):
    shown = edit("".join(f"#warning number {n}\n" for n in range(1500)) + RUN).diagnostics()
    assert len(shown) == 1000 and sum("1000" in d["message"] and "limit" in d["message"] for d in shown) == 1


@pytest.mark.parametrize("content, words", [
    (b'{"defines": ' + b"[" * 1000, "limit of 128 levels"), (b"{}" + b" " * 16 * MEBIBYTE, "limit of 16 MiB"),
], ids=["deep", "huge"])
def test_settings_past_a_limit(oclsp, workspace, content, words):
    workspace.write(RUN)
    workspace.write_file("oclsp.json", content)
    outcome = oclsp("check")
    assert outcome.status == 2 and words in outcome.stdout + outcome.stderr


@pytest.mark.full
def test_a_workspace_with_too_many_files(oclsp, edit, workspace):
    workspace.write(RUN)
    for folder in map(workspace.path, map(str, range(500))):
        folder.mkdir()
        (folder / "0.o").touch()
        for number in range(1, 1000):
            os.link(folder / "0.o", folder / f"{number}.o")
    outcome = oclsp("check", "main.cl")
    assert (outcome.status, outcome.stderr.count("the limit of 500000 files")) == (0, 1)
    editor = edit(RUN)
    editor.save()
    editor.settle()
    [notice] = editor.notices()
    assert "the limit of 500000 files" in notice
