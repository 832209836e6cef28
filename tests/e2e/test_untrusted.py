"""A project's files cannot make oclsp run a command, load a library or write a file."""

import json

import pytest
from support.findings import findings

KERNEL = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_options_that_name_files_are_dropped_and_the_build_goes_on(oclsp, workspace, driver):
    root = workspace.root
    dropped = [f"-o {root}/out", f"-save-temps={root}", f"-Wp,-MD,{root}/deps", "-Xclang -load",
               f"-fplugin={root}/plugin.so", f"-dump-opt-llvm={root}/dump"]
    workspace.write(KERNEL)
    workspace.write_file("oclsp.json", json.dumps({"options": dropped, "defines": {"A": f"1 -o {root}/out"}}))
    before = tree(root)
    outcome = oclsp("check", "--format", "json", drivers=driver)
    assert [warning["message"].split("'")[1] for warning in findings(outcome, "warning")] == dropped
    [error] = findings(outcome)
    assert "gain" in error["message"] and outcome.status == 1
    assert tree(root) == before


@pytest.mark.parametrize("name, settings", [
    ("oclsp.json", {"programs": [{"files": "main.cl", "linkOptions": "-o out"}]}),
    ("oclsp.json", {"options": "-o out", "allowOptions": ["*"]}),
    ("oclsp.recorded.json",
     {"version": 1, "programs": [{"units": [{"source": [{"file": "main.cl"}], "options": "-o out"}]}]}),
])
def test_no_part_of_a_project_gets_round_the_list(oclsp, workspace, name, settings):
    workspace.write("kernel void run(global int *v) { v[0] = 1; }")
    workspace.write_file(name, json.dumps(settings))
    outcome = oclsp("check")
    assert outcome.status == 0 and "'-o out' was dropped" in outcome.stdout


def test_the_users_own_settings_allow_more(oclsp, workspace, tmp_path):
    workspace.write("kernel void run(global int *v) { v[0] = 1; }")
    workspace.write_file("oclsp.json", '{"options": "-fmy-own-flag"}')
    (tmp_path / "config/oclsp").mkdir(parents=True)
    (tmp_path / "config/oclsp/config.json").write_text('{"allowOptions": ["-fmy-*"]}')
    outcome = oclsp("check", "--no-link", drivers="pocl")
    assert "refuses the build option '-fmy-own-flag'" in outcome.stdout


def test_a_project_cannot_name_a_remote(oclsp, edit, workspace):
    marker = workspace.path("ran")
    workspace.write_file("oclsp.json", json.dumps(
        {"remotes": {"box": ["touch", str(marker)]}, "devices": ["box:auto", "auto"]}))
    editor = edit(KERNEL)
    editor.expect_marked()
    assert any('"remotes" is ignored' in warning["message"] for warning in editor.warnings("oclsp.json"))
    assert oclsp("check").status == 1
    assert not marker.exists()


def test_a_folders_editor_settings_cannot_name_a_remote(start, workspace):
    marker = workspace.path("ran")
    workspace.write(KERNEL)
    editor = start(initialize=False)
    editor.settings[workspace.root.as_uri()] = {
        "remotes": {"box": ["touch", str(marker)]}, "devices": ["box:auto", "auto"]}
    editor.initialize()
    editor.open()
    editor.expect_marked()
    assert not marker.exists()


def test_a_header_above_the_project_is_read_but_never_written(oclsp, workspace, tmp_path):
    workspace.write('#include "../above.h"\nkernel void run(global int *v) { v[0] = ONE; }')
    (tmp_path / "above.h").write_text("#define ONE 1\n")
    assert oclsp("check", "--no-link", drivers="pocl").status == 0
    assert list(tmp_path.rglob("above.h")) == [tmp_path / "above.h"]


@pytest.mark.parametrize("client", [
    {"options": {"untrustedSettings": True}}, {"clientInfo": {"name": "Eglot"}}])
def test_settings_that_a_project_can_write_name_no_remote(edit, workspace, client):
    marker = workspace.path("ran")
    settings = {"remotes": {"box": ["touch", str(marker)]}, "devices": ["box:auto", "auto"]}
    edit(KERNEL, settings=settings, **client).expect_marked()
    assert not marker.exists()
