"""One oclsp finds, loads and works with any libclang from 14 on."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.drivers import BIN, BUILD, CACHE, CHECKOUT
from support.skipping import unavailable
from support.symbols import ask, marks, settled

LIBRARIES = {"14": Path("/usr/lib/llvm-14/lib/libclang-14.so.1"),
             "19": Path("/usr/lib/llvm-19/lib/libclang-19.so.1"),
             "newest": CACHE / "libclang/lib/libclang.so.13"}
GOOD = "kernel void run(global float4 *@{v@}) { @^v[0] = 1; }\n"
#: Its operators stand between macros.
DIVERGENT = """#define ME get_local_id(0)
#define HALF 32
#define LOWER ME < HALF
kernel void run(global int *v) { if (LOWER) barrier(CLK_LOCAL_MEM_FENCE); }
"""
OLD_LIBCLANG = """#include <stdio.h>
typedef struct { const void *data; unsigned flags; } String;
String clang_getClangVersion(void) { return (String){"clang version 13.0.1"}; }
const char *clang_getCString(String string) { return string.data; }
void clang_disposeString(String string) {}
__attribute__((constructor)) static void loaded(void) { fclose(fopen(MARKER, "w")); }
"""


def library(name):
    if not LIBRARIES[name].exists():
        unavailable(f"{LIBRARIES[name]} is not installed")
    return str(LIBRARIES[name])


def step(outcome, name):
    """The doctor's lines about one step."""
    return "".join(re.findall(rf"(?m)^\w+ +{name} .*\n(?: .*\n)*", outcome.stdout))


def plant_old_libclang(prefix, marker):
    """An installation whose library makes `marker` when it is loaded. By its name it is the newest."""
    for folder in "bin", "lib":
        (prefix / folder).mkdir(parents=True)
    (prefix / "bin/clang").touch()
    file = prefix / "lib/libclang.so.99"
    subprocess.run(["cc", "-shared", "-fPIC", f'-DMARKER="{marker}"', "-xc", "-", "-o", file],
                   input=OLD_LIBCLANG, text=True, check=True)
    return file


def expect_features(edit, name):
    editor = settled(edit(DIVERGENT + "void f(float4 colour) { @^colour.@^xy = 1; colo@^ }\n",
                          settings={"libraries": {"libclang": library(name)}}))
    assert "float4 colour" in editor.hover() and "Lanes 0 and 1 of `float4`" in editor.hover(cursor=1)
    assert "colour" in [item["label"] for item in ask(editor, "completion", cursor=2)["items"]]


@pytest.mark.parametrize("name", ["14", "19", pytest.param("newest", marks=pytest.mark.full)])
def test_each_version_gives_hover_completion_and_lints(edit, oclsp, workspace, own_settings, name):
    expect_features(edit, name)
    own_settings(libraries={"libclang": library(name)})
    workspace.write(DIVERGENT)
    assert "[divergent-barrier]" in oclsp("check", "--no-link").stdout
    found = step(oclsp("doctor"), "libclang")
    assert found.startswith("ok") and library(name) in found and "too old" not in found


@pytest.mark.full
@pytest.mark.parametrize("name", ["14", "newest"])
def test_each_version_passes_the_tests_of_all_that_libclang_answers(name):
    topics = "call_hierarchy completion lints macro_hover navigation references safe_renames swizzle_hover"
    files = [f"tests/e2e/test_{topic}.py" for topic in topics.split()]
    ran = subprocess.run([sys.executable, "-m", "pytest", "-q", "-n0", f"--libclang={library(name)}", *files],
                         cwd=CHECKOUT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


def test_a_libclang_without_headers_gets_those_of_oclsp(oclsp, own_settings, tmp_path):
    bare = tmp_path / "bare/lib/libclang.so"
    bare.parent.mkdir(parents=True)
    shutil.copy(library("14"), bare)
    own_settings(libraries={"libclang": str(bare)})
    found = step(oclsp("doctor"), "libclang")
    assert found.startswith("ok") and f"headers: {BUILD}/lib/oclsp/include" in found


def test_one_that_is_too_old_is_passed_over(oclsp, tmp_path):
    plant_old_libclang(tmp_path / "llvm", tmp_path / "loaded")
    found = step(oclsp("doctor", env={"PATH": f"{tmp_path}/llvm/bin:{os.environ['PATH']}"}), "libclang")
    assert (tmp_path / "loaded").exists() and found.startswith("ok") and str(tmp_path) not in found


def test_a_project_supplies_no_library(edit, oclsp, workspace, tmp_path):
    marker = tmp_path / "loaded"
    settings = {"libraries": {"libclang": str(plant_old_libclang(workspace.path("env"), marker))}}
    workspace.write_file("oclsp.json", json.dumps(settings))
    env = {"PATH": f"env/bin:{workspace.path('env/bin')}:{os.environ['PATH']}",
           "CONDA_PREFIX": workspace.path("env")}
    editor = settled(edit(GOOD, env=env, settings=settings, clientInfo={"name": "Eglot"}))
    assert ask(editor, "definition") == marks(editor)
    for folder in workspace.root, tmp_path / "tmp":
        outcome = oclsp("check", workspace.root, env=env, cwd=folder)
        assert '"libraries" is ignored' in outcome.stdout and "lints did not run" not in outcome.stderr
    assert not marker.exists()


@pytest.mark.parametrize("kind, cause", [("missing", "no such file"), ("text", "file too short"),
                                         ("other", "it is not libclang"), ("old", "it is version 13")])
def test_a_wrong_setting_is_named_and_none_stands_in(oclsp, workspace, own_settings, tmp_path, kind, cause):
    file = tmp_path / "libclang.so"
    if kind == "text":
        file.write_text("text")
    elif kind != "missing":
        file = plant_old_libclang(tmp_path / "llvm", tmp_path / "loaded") if kind == "old" else (
            BUILD / "lib/oclsp/liboclsp-record.so")
    own_settings(libraries={"libclang": str(file)})
    workspace.write(DIVERGENT)
    doctor = oclsp("doctor")
    assert doctor.status == 2 and step(doctor, "libclang").startswith("FAILED")
    for said in step(doctor, "libclang"), oclsp("check", "--no-link").stderr:
        assert str(file) in said and cause in said and 'Correct "libraries"' in said


def test_a_changed_setting_counts_at_once(edit):
    editor = settled(edit(GOOD, drivers=[], settings={"libraries": {"libclang": "/nowhere/libclang.so"}}))
    assert ask(editor, "definition") == []
    editor.configure({"libraries": {"libclang": library("14")}})
    assert ask(settled(editor), "definition") == marks(editor)


def test_without_any_the_loss_and_the_command_are_said_once(edit, make_env, workspace, tmp_path):
    # Each libclang needs zlib, and the helper alone gets a broken one.
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in "oclsp", "oclsp-driver", "oclsp-host":
        shutil.copy(BIN / name, folder)
    (folder / "libz.so.1").touch()
    (folder / "oclsp-clang").write_text(
        f"#!/bin/sh\nCONDA_PREFIX= LD_LIBRARY_PATH='{folder}' exec '{BIN}/oclsp-clang' \"$@\"\n")
    (folder / "oclsp-clang").chmod(0o755)
    editor = settled(edit(GOOD, command=[folder / "oclsp"]))
    assert ask(editor, "definition") == ask(editor, "definition") == []
    [notice] = [notice for notice in editor.notices() if "libclang" in notice]
    commands = [subprocess.run([folder / "oclsp", command], env=make_env(), cwd=workspace.root, text=True,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout
                for command in ("check", "doctor")]
    for said in notice, *commands:
        assert said.count("found no libclang 14 or later") == 1 and "libz.so.1" in said and "lints" in said
        assert "`sudo apt install libclang1`" in said


def test_the_doctor_names_the_tools_that_are_missing(oclsp, tmp_path):
    assert step(oclsp("doctor"), "tools").split() == "ok tools clang-format, Oclgrind, addr2line".split()
    outcome = oclsp("doctor", env={"PATH": tmp_path})
    assert outcome.status == 0
    for package in "clang-format", "oclgrind", "binutils":
        assert f"`sudo apt install {package}`" in step(outcome, "tools")


def test_a_warning_in_a_header_names_no_file_that_is_only_in_memory(oclsp, workspace):
    workspace.write("""
        //@ one.h
        int one(void) { int unset; return unset; }
        //@ main.cl
        #include "one.h"
        kernel void run(global int *v) { v[0] = one(); }
        """)
    said = oclsp("check", "main.cl").stdout
    assert "one.h:1:35: warning" in said and "oclsp-in-memory" not in said
