"""The recipes for checks outside the editor."""

import json
from pathlib import Path

import pytest
import yaml
from rigs import BROKEN_KERNEL, GOOD_KERNEL, install, run, first_on_path
from support.drivers import BIN, CHECKOUT


def test_the_workflow_writes_sarif_and_fails_on_an_error(workspace, make_env, offline, tmp_path):
    steps = yaml.safe_load((CHECKOUT / "recipes/github-workflow.yml").read_text())["jobs"]["check"]["steps"]
    # This stands in for the clone, whose ./dev would compile everything again.
    dev = tmp_path / "oclsp/dev"
    dev.parent.mkdir()
    dev.write_text(f'#!/bin/sh\ntest "$1" = run && shift && exec "{BIN}/oclsp" "$@"\n')
    dev.chmod(0o755)
    check = ["bash", "-ec", steps[-2]["run"]]
    options = {"cwd": workspace.root, "env": make_env("pocl", {"RUNNER_TEMP": tmp_path})}

    def results():
        return json.loads(workspace.path(steps[-1]["with"]["sarif_file"]).read_text())["runs"][0]["results"]

    workspace.write_file("kernels/main.cl", BROKEN_KERNEL)
    run(*check, status=1, **options)
    [result] = results()
    assert {"amd@gfx1030", "intel@dg2"} < set(result["properties"]["devices"])
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "kernels/main.cl"
    workspace.write_file("kernels/main.cl", GOOD_KERNEL)
    run(*check, **options)
    assert results() == []


def test_the_workflow_may_upload_from_a_private_repository():
    workflow = yaml.safe_load((CHECKOUT / "recipes/github-workflow.yml").read_text())
    assert workflow["permissions"] == {"actions": "read", "contents": "read", "security-events": "write"}
    assert workflow["jobs"]["check"]["steps"][-1]["uses"] == "github/codeql-action/upload-sarif@v4"


@pytest.fixture
def git(workspace, make_env):
    """Runs git in a new repository that has the hook."""
    env = first_on_path(make_env())

    def run_git(*arguments, status=0):
        return run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments,
                   status=status, cwd=workspace.root, env=env)

    run_git("init")
    workspace.write_file(".git/hooks/pre-commit", (CHECKOUT / "recipes/pre-commit").read_text()).chmod(0o755)
    return run_git


@pytest.mark.parametrize("name", ["ops.def", "ops.hh", "my tables/größe.tbl", "ops"])
def test_the_hook_checks_an_included_file_of_any_name(git, workspace, name):
    workspace.write_file("main.cl", f'#include "{name}"\n{GOOD_KERNEL}')
    workspace.write_file(name, "constant int one = 1;\n")
    git("add", ".")
    git("commit", "-m", "Good")
    workspace.write_file(name, "constant int one = gain;\n")
    assert f"{name}:1:20: error" in git("commit", "-am", "Broken", status=1)
    git("rm", "-f", name)
    assert "main.cl:1:10: error" in git("commit", "-m", "Gone", status=1)


def test_the_hook_checks_a_kernel_in_a_c_file_and_leaves_other_commits_alone(git, workspace):
    workspace.write_file("main.cl", GOOD_KERNEL)
    git("add", ".")
    git("commit", "-m", "Good")
    workspace.write_file("more.c", BROKEN_KERNEL)
    git("add", ".")
    assert "more.c:1:41: error" in git("commit", "-m", "Broken", status=1)
    git("commit", "--no-verify", "-m", "Broken")
    workspace.write_file("notes.txt", "Mend it.\n")
    workspace.write_file("host.c", "int main(void) { return 0; }\n")
    git("add", ".")
    git("commit", "-m", "No kernel is touched")


def test_the_hook_checks_the_strings_of_a_host(git, workspace):
    workspace.write_file("devices.py", "import pyopencl\n")
    git("add", ".")
    git("commit", "-m", "No kernel yet")
    workspace.write_file("host.py", f"SOURCE = {BROKEN_KERNEL!r}\n")
    git("add", ".")
    assert "host.py:1:51: error" in git("commit", "-m", "Broken", status=1)


def test_the_hook_judges_what_is_staged(git, workspace, make_env):
    def stage(name, text):
        workspace.write_file(name, text)
        git("add", name)

    stage("host.h", "#include <vector>\n")
    git("commit", "-m", "No kernels yet")

    stage("my kernels/main.cl", BROKEN_KERNEL)
    workspace.write_file("my kernels/main.cl", GOOD_KERNEL)
    assert "my kernels/main.cl:1:41: error" in git("commit", "-m", "Broken", status=1)
    git("add", ".")
    workspace.write_file("my kernels/main.cl", BROKEN_KERNEL)
    git("commit", "-m", "Mended")
    assert list(Path(make_env()["TMPDIR"]).iterdir()) == []


def test_a_kernel_error_fails_the_host_build(workspace, make_env, tmp_path):
    workspace.write("""
        //@ CMakeLists.txt
        cmake_minimum_required(VERSION 3.16)
        project(host C)
        add_executable(host host.c)
        find_package(oclsp REQUIRED)
        oclsp_check_kernels(host kernels DEVICES auto amd@gfx1030 ARGS -D GAIN=2)
        //@ host.c
        int main(void) { return 0; }
        //@ kernels/scale.h
        int scale(int x) { return x * GAIN; }
        //@ kernels/main.cl
        #include "scale.h"
        kernel void run(global int *v) { v[0] = scale(v[0]); }
    """)
    options = {"cwd": workspace.root, "env": make_env()}
    run("cmake", "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={install(tmp_path / 'a prefix')}", **options)
    assert "amd@gfx1030" in run("cmake", "--build", "build", **options)
    workspace.write_file("kernels/scale.h", "int scale(int x) { return x * GIAN; }\n")
    assert "kernels/scale.h:1:31: error" in run("cmake", "--build", "build", status=1, **options)
