"""Checking on Windows, and its names for files. The workspace's own has a space and letters beyond ASCII."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.editor import PUBLISH
from support.wine import BUILD, windows_path

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
MISTYPED = "kernel void run(global int *v) { v[0] = gain; }\n"
PREFIX = Path(os.environ.get("WINEPREFIX", ""))


def test_edits_of_an_unsaved_header_are_marked_whatever_case_includes_it(edit):
    editor = edit("""
        //@ inc/Größe.h
        float scale(float x) { return x * 2; }
        //@ main.cl
        #include "INC\\größe.H"
        kernel void run(global float *v) { v[0] = scale(v[0]); }
        """, open="inc/Größe.h")
    assert editor.diagnostics("inc/Größe.h") == []
    editor.open("main.cl")
    editor.replace("inc/Größe.h", "2", "@{gain@}")
    editor.expect_marked("inc/Größe.h")
    editor.change("inc/Größe.h", "float scaled(float x) { return x; }\n")
    assert editor.error_texts("main.cl") == ["scale"]


def test_a_function_that_no_file_defines_is_found_by_the_link(edit):
    editor = edit("""
        int missing(int);
        kernel void run(global int *v) { v[0] = missing(1); }
        """)
    editor.save()
    assert editor.error_texts() == ["missing"]


@pytest.mark.parametrize("spell", [
    lambda uri: uri.replace("Z:", "z%3A"),
    lambda uri: uri.replace("file:///", "file:/").replace("main", "MAIN"),
], ids=["VS Code", "Eclipse, in another case"])
def test_a_file_keeps_the_uri_that_the_editor_gave_it(start, workspace, spell):
    workspace.write_file("main.cl", GOOD)
    workspace.write_file("oclsp.json", '{"programs": [{"files": "M*.CL", "defines": {"gain": "typo"}}]}')
    editor = start()
    uri = spell(workspace.uri("main.cl"))
    editor.open(uri, MISTYPED)
    [error] = editor.wait_for(PUBLISH, lambda sent: sent["uri"] == uri and sent["diagnostics"])["diagnostics"]
    assert "'typo'" in error["message"]


def test_check_takes_wildcards_long_paths_and_names_of_devices(oclsp, workspace):
    deep = "/".join(["ein sehr langer Ordnername für Kernel"] * 8)
    workspace.write_file(f"{deep}/aux.h", "\ufeffint one(void) { return\r\n  uno; }\r\n")
    workspace.write_file(f"{deep}/核.cl", '#include "aux.h"\r\n' + GOOD)
    workspace.write_file(f"{deep}/other.txt", "no kernel")
    outcome = oclsp("check", windows_path(workspace.root).lower() + f"/{deep}" + "\\*.CL")
    assert outcome.status == 1 and f"{deep}/aux.h:2:3: error" in outcome.stdout
    assert "\r" not in outcome.stdout and "\x1b" not in outcome.stdout


def test_the_working_folder_may_be_spelled_in_any_case(workspace, make_env):
    workspace.write_file("inc/t.h", "typedef int word;\n")
    workspace.write_file("k/a.cl", '#include "t.h"\n' + MISTYPED.replace("int", "word"))
    command = ["wine", "cmd", "/c", "cd", "/d", windows_path(workspace.root).upper(), "&&",
               windows_path(BUILD / "bin/oclsp.exe"), "check", "k\\a.cl"]
    ended = subprocess.run(command, env=make_env(), capture_output=True, text=True)
    assert ended.returncode == 1 and ended.stdout.startswith("k/a.cl:2:42: error: use of undeclared")


def test_check_reads_a_share(oclsp, workspace, tmp_path):
    workspace.write_file("main.cl", MISTYPED)
    # Wine has each share as a link in this folder.
    server = PREFIX / "dosdevices/unc/box"
    shutil.rmtree(server, ignore_errors=True)
    server.mkdir(parents=True)
    (server / "kernels").symlink_to(workspace.root)
    outcome = oclsp("check", "--format", "sarif", "\\\\box\\kernels", cwd=tmp_path)
    shutil.rmtree(server)
    [result] = outcome.json()["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith("/main.cl")


def test_the_users_settings_are_in_appdata(oclsp, workspace):
    [roaming] = PREFIX.glob("drive_c/users/*/AppData/Roaming")
    (roaming / "oclsp").mkdir(exist_ok=True)
    (roaming / "oclsp/config.json").write_text(json.dumps({"defines": {"gain": 2}}))
    workspace.write_file("main.cl", MISTYPED)
    outcome = oclsp("check", env={"XDG_CONFIG_HOME": ""})
    shutil.rmtree(roaming / "oclsp")
    assert outcome.status == 0


def test_a_kernel_in_a_host_string_is_checked(oclsp, workspace):
    workspace.write_file("host.py", f"import pyopencl as cl\ncl.Program(context, {MISTYPED!r}).build()\n")
    outcome = oclsp("check")
    assert outcome.status == 1 and "host.py:2:62: error" in outcome.stdout
