"""oclsp goes on when oclsp-clang is missing, crashes or hangs."""

import os
import select
import shutil
import signal
from pathlib import Path

from support.drivers import BIN
from support.processes import descendants
from support.symbols import ask, marks, refusal, settled

GOOD = "kernel void run(global int *@{v@}) { @^v[0] = 1; }\n"
#: Takes libclang hours, and little memory.
ENDLESS = "".join(["#define M0\n", *(f"#define M{n + 1} M{n} M{n}\n" for n in range(40)), "M40\n"])


def helpers(editor):
    return [pid for pid in descendants(editor.process.pid)
            if Path(f"/proc/{pid}/comm").read_text().strip() == "oclsp-clang"]


def kill_and_wait(victim, awaited):
    handle = os.pidfd_open(awaited)
    os.kill(victim, signal.SIGKILL)
    assert select.select([handle], [], [], 60)[0], "the helper lives on"
    os.close(handle)


def complaints(editor):
    editor.barrier()
    return [notice for notice in editor.notices() if "clang" in notice]


def install(folder, helper=None):
    """A copy of oclsp, with a script in place of oclsp-clang or with none."""
    folder.mkdir()
    for name in "oclsp", "oclsp-driver":
        shutil.copy(BIN / name, folder)
    if helper:
        (folder / "oclsp-clang").write_text("#!/bin/sh\n" + helper)
        (folder / "oclsp-clang").chmod(0o755)
    return [folder / "oclsp"]


def test_diagnostics_and_outlines_go_on_without_it(edit, tmp_path):
    editor = edit("kernel void @^run(global int *v) { v[0] = @{gain@}; }", command=install(tmp_path / "bin"))
    editor.expect_marked()
    assert ask(editor, "definition") == []
    assert [s["name"] for s in editor.request("textDocument/documentSymbol", editor.document())] == ["run"]
    assert "oclsp-clang could not be started" in refusal(editor, "blur")
    [notice] = complaints(editor)
    assert "oclsp doctor" in notice


def test_restarts_back_off(edit, tmp_path):
    starts = tmp_path / "starts"
    command = install(tmp_path / "bin", f"echo >> '{starts}'; echo 'no such library' >&2; exit 127")
    editor = settled(edit(GOOD, drivers=[], command=command))
    for _ in range(30):
        assert ask(editor, "definition") == []
    assert 2 <= len(starts.read_text()) <= 10
    [notice] = complaints(editor)
    assert "no such library" in notice


def test_a_source_that_crashes_it_is_not_tried_again_until_it_changes(edit):
    editor = settled(edit("#pragma clang __debug crash\n" + GOOD, drivers=[]))
    for _ in range(3):
        assert ask(editor, "definition") == []
    [notice] = complaints(editor)
    assert "killed by SIG" in notice and not helpers(editor)
    editor.change("main.cl", GOOD)
    assert ask(editor, "definition") == marks(editor)


def test_a_hang_is_ended(edit):
    editor = settled(edit(ENDLESS + GOOD, drivers=[], settings={"timeoutSeconds": 0.5}))
    assert ask(editor, "definition") == []
    assert "more than 0.5 seconds" in complaints(editor)[0]
    editor.configure({})
    editor.change("main.cl", GOOD)
    assert ask(settled(editor), "definition") == marks(editor)


def test_it_is_started_again_after_being_killed(edit):
    editor = settled(edit(GOOD, drivers=[]))
    assert ask(editor, "definition") == marks(editor)
    [helper] = helpers(editor)
    kill_and_wait(helper, helper)
    editor.wait_for("window/showMessage", lambda notice: "SIGKILL" in notice["message"])
    editor.change("main.cl", "\n" + GOOD)
    assert ask(editor, "definition") == marks(editor)


def test_it_dies_with_the_server_even_while_it_hangs_and_leaves_no_file(edit, tmp_path):
    editor = settled(edit(GOOD, drivers=[]))
    assert ask(editor, "definition") == marks(editor)
    editor.request("textDocument/completion", editor.at())
    [helper] = helpers(editor)
    editor.change("main.cl", ENDLESS + GOOD)
    editor.begin("textDocument/definition", editor.at())
    editor.request("textDocument/documentLink", editor.document())
    kill_and_wait(editor.process.pid, helper)
    editor.wait_for_exit()
    assert not [file for folder in ("tmp", "cache", "home") for file in (tmp_path / folder).iterdir()]


def test_options_that_load_or_write_do_not_reach_it(edit, tmp_path):
    written = tmp_path / "dependencies"
    settings = {"allowOptions": ["-M*"], "options": f"-MD -MF{written} -cl-std=CL9.9"}
    editor = settled(edit(GOOD, drivers=[], settings=settings))
    assert ask(editor, "definition") == marks(editor)
    assert not written.exists()


def test_doctor_reports_it(oclsp):
    assert "clang version" in oclsp("doctor").stdout
