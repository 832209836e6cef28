"""Helpers and hosts on Windows: how they start, how they end, and that none outlives oclsp."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.processes import eventually, is_running, kill
from support.wine import BRIDGED_DRIVER, BRIDGED_HOST, BUILD, windows_path

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
FAULTY = "kernel void faulty(global int *v) { v[0] = 1; }\n"


def processes(*names):
    """Wine gives its processes no parent, so they are known by their name and their Wine."""
    prefix = f"WINEPREFIX={os.environ['WINEPREFIX']}\0".encode()
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            name = (folder / "comm").read_text()
            if name.startswith(names) and prefix in (folder / "environ").read_bytes():
                found.append(int(folder.name))
        except OSError:
            pass
    return list(filter(is_running, found))


def expect_no_helper():
    eventually(lambda: not processes("oclsp", "bridged-host"), "every helper to end")


def workers_folders():
    return list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/**/Temp/oclsp-driver-*"))


@pytest.mark.parametrize("fault, cause", [
    ("crash", "an access violation (0xC0000005)"), ("abort", "exited with status 3"),
    ("hang", "timed out after 5 s"), ("memory", "used more than 700 MiB of memory"),
])
def test_a_fault_is_named_and_the_next_edit_works(edit, fault, cause):
    limit = {"OCLSP_WORKER_MEMORY_MIB": 700} if fault == "memory" else {}
    editor = edit(FAULTY, env={"WINDOWS_FAULT": fault, **limit},
                  settings={"timeoutSeconds": 5} if fault == "hang" else None)
    said = json.dumps(editor.errors())
    assert cause in said and (fault == "hang" or "last words of the driver" in said)
    editor.change("main.cl", GOOD.replace("1", "@{gain@}"))
    editor.expect_marked()
    assert editor.shut_down() == 0
    expect_no_helper()
    assert workers_folders() == []


def test_no_helper_outlives_a_server_that_is_killed(edit, oclsp):
    editor = edit(FAULTY, env={"WINDOWS_FAULT": "hang"})
    eventually(lambda: processes("bridged-host"), "the driver to hang")
    kill([editor.process.pid])
    editor.wait_for_exit()
    expect_no_helper()
    assert workers_folders() != []
    assert oclsp("devices").status == 0 and workers_folders() == []


def test_a_project_cannot_bring_a_program_that_a_remote_names(oclsp, workspace, own_settings):
    workspace.write_file("main.cl", GOOD)
    shutil.copy(BUILD / "bin/oclsp-driver.exe", workspace.path("connect.exe"))
    own_settings(remotes={"box": ["connect"], "spaced": [windows_path(workspace.path("connect"))]})
    refused = oclsp("check", "--device", "box:auto")
    assert refused.status == 2 and "could not be started" in refused.stdout + refused.stderr
    assert oclsp("check", "--device", "spaced:auto").status == 0


def test_the_layer_records_a_host_and_explains_its_failure(oclsp, workspace):
    workspace.write_file("main.cl", GOOD.replace("1", "GAIN"))
    # A batch file, which has to find its argument whole.
    shutil.copy(BRIDGED_HOST, workspace.root)
    shutil.copy(BRIDGED_DRIVER, workspace.root)
    shutil.copy(BRIDGED_DRIVER.with_name("bridge.dll"), workspace.root)
    workspace.write_file("start it.bat", "@bridged-host %1\r\n")
    assert oclsp("check", "main.cl").status == 1
    assert "recorded 1 program" in oclsp("record", "--", "start it", "main.cl").stderr
    assert oclsp("check", "main.cl").status == 0
    outcome = oclsp("diagnose", "--", "bridged-host", "main.cl")
    assert outcome.status == 1 and "CL_INVALID_KERNEL_NAME" in outcome.stderr and "'run'" in outcome.stderr
