"""Workers come and go unnoticed, and leave nothing behind."""

import shutil
import signal
import subprocess

import pytest

from support.drivers import BIN
from support.processes import children, descendants, eventually, kill, wait_until_gone, wakeups

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
FAULTY = "kernel void faulty(global int *v) { v[0] = 1; }\n"
MISTYPED = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"


def workers(editor):
    return children(editor.process.pid, "oclsp-driver")


def files_in(scratch, *folders):
    return [path for folder in folders for path in (scratch / folder).rglob("*") if path.is_file()]


def expect_no_trace(helpers, scratch):
    assert helpers
    wait_until_gone(helpers)
    assert list((scratch / "tmp").iterdir()) == []


def test_editing_fills_no_folder(edit, driver, tmp_path):
    editor = edit('//@ one.h\n#define ONE 1\n//@ main.cl\n#include "one.h"\n' + GOOD, drivers=driver)
    assert editor.diagnostics() == []
    for old, new in [("= 1", "= gain"), ("gain", "ONE")]:
        editor.replace("main.cl", old, new)
        editor.save()
        editor.settle()
    eventually(lambda: {path.name for path in files_in(tmp_path, "tmp")} <= {"driver.icd"}, "the files to go")
    helpers = descendants(editor.process.pid)
    assert editor.shut_down() == 0
    expect_no_trace(helpers, tmp_path)
    assert {path.parents[1] for path in files_in(tmp_path, "home", "cache")} == {tmp_path / "cache/oclsp"}


@pytest.mark.parametrize("victims", ["server", "server and workers"])
def test_nothing_outlives_a_kill_during_a_build(edit, faults, tmp_path, victims):
    editor = edit(FAULTY, env=faults.env("link:hang"))
    eventually(lambda: faults.events("struck"), "the link")
    helpers = descendants(editor.process.pid)
    if victims != "server":
        kill([editor.process.pid], signal.SIGSTOP)
        kill(workers(editor))
    editor.process.kill()
    editor.wait_for_exit()
    expect_no_trace(helpers, tmp_path)


def test_the_next_run_tidies_up_after_every_process_was_killed(edit, oclsp, tmp_path):
    bystander = edit(GOOD)
    assert bystander.diagnostics() == []
    (tmp_path / "tmp/oclsp-driver-backup").mkdir(0o700)
    (tmp_path / "tmp/oclsp-driver-backup/notes.txt").touch()
    in_use = set((tmp_path / "tmp").iterdir())
    editor = edit(GOOD)
    assert editor.diagnostics() == []
    everybody = [editor.process.pid, *descendants(editor.process.pid)]
    kill(everybody, signal.SIGSTOP)
    kill(everybody)
    editor.wait_for_exit()
    wait_until_gone(everybody)
    (tmp_path / "tmp/oclsp-driver-unused").mkdir(0o700)
    assert oclsp("check").status == 0
    assert set((tmp_path / "tmp").iterdir()) == in_use


@pytest.mark.parametrize("victims", ["supervisors", "compilers"])
def test_killing_idle_workers_goes_unnoticed(edit, victims):
    editor = edit(GOOD)
    assert editor.diagnostics() == []
    supervisors = workers(editor)
    kill(supervisors if victims == "supervisors" else [child for s in supervisors for child in children(s)])
    editor.change("main.cl", MISTYPED)
    assert "'gain'" in editor.wait_for_diagnostics()[0]["message"]


def test_a_build_that_is_killed_from_outside_is_retried_once(edit, faults):
    editor = edit(FAULTY, env=faults.env("link:hang"))
    for attempt in range(2):
        kill(eventually(lambda: faults.processes("struck")[attempt:], "the link"))
    [message] = [diagnostic["message"] for diagnostic in editor.diagnostics()]
    assert "SIGKILL" in message and "crashed" not in message
    assert len(faults.events("struck")) == 2


def test_a_build_that_nobody_wants_is_killed(edit, faults):
    editor = edit(FAULTY, env=faults.env("link:hang"), settings={"timeoutSeconds": 3600})
    linker = eventually(lambda: faults.processes("struck"), "the link")
    editor.change("main.cl", GOOD)
    editor.save()
    assert editor.diagnostics() == []
    wait_until_gone(linker)


def test_idle_workers_are_let_go_and_the_next_edit_works(edit):
    editor = edit(GOOD, env={"OCLSP_IDLE_SECONDS": 2})
    assert editor.diagnostics() == []
    eventually(lambda: not workers(editor), "the workers to go")
    editor.change("main.cl", MISTYPED)
    editor.expect_marked()


def test_an_idle_worker_does_not_wake(edit):
    editor = edit(GOOD)
    assert editor.diagnostics() == []
    supervisors = workers(editor)
    counts = []

    def quiet_for_a_while():
        counts.append([wakeups(supervisor) for supervisor in supervisors])
        return counts[-30:].count(counts[-1]) == 30

    assert supervisors and eventually(quiet_for_a_while, "the workers to sleep")


@pytest.mark.parametrize("folder", ["with spaces", "missing/folder"])
def test_an_awkward_temporary_folder_does_no_harm(oclsp, workspace, tmp_path, folder):
    (tmp_path / "with spaces").mkdir()
    workspace.write('//@ one.h\n#define ONE 1\n//@ main.cl\n#include "one.h"\n' + GOOD)
    assert oclsp("check", drivers="pocl", env={"TMPDIR": tmp_path / folder}).status == 0


@pytest.mark.parametrize("full, status, words", [
    ("/mnt/tmp", 0, "no problems"), ("/mnt/tmp /var/tmp /tmp", 2, "No space left on device")])
def test_a_full_temporary_folder_is_passed_over_or_named(make_env, workspace, full, status, words):
    workspace.write(GOOD)
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no mount namespace, in which to fill a folder")
    # The mounts may hide the programs and the workspace, so both are copied to /mnt.
    for name in ("oclsp", "oclsp-driver"):
        shutil.copy(BIN / name, workspace.root)
    script = f"""
        mount -t tmpfs none /mnt && cp -r . "$OCL_ICD_VENDORS"/* /mnt && cd /mnt && mkdir tmp || exit 9
        for folder in {full}; do
          mount -t tmpfs -o size=64k none "$folder" && ! cat /dev/zero >"$folder/all" 2>/dev/null || exit 9
        done
        TMPDIR=/mnt/tmp OCL_ICD_VENDORS=/mnt ./oclsp check main.cl 2>&1"""
    ended = subprocess.run(["unshare", "-rm", "sh", "-c", script], env=make_env("pocl"), cwd=workspace.root,
                           capture_output=True, text=True)
    assert ended.returncode == status and words in ended.stdout and "No OpenCL device" not in ended.stdout


def test_time_spent_suspended_is_no_time_out(edit, faults):
    editor = edit(FAULTY, env=faults.env("link:stop"), settings={"timeoutSeconds": 5})
    eventually(lambda: faults.events("struck"), "the link")
    # Another editor's build times out after longer, which shows that this one's time has passed.
    other = edit(FAULTY, env=faults.env("compile:hang"), settings={"timeoutSeconds": 6})
    assert "timed out" in other.wait_for_diagnostics()[0]["message"]
    kill(descendants(editor.process.pid), signal.SIGCONT)
    assert editor.diagnostics() == []
