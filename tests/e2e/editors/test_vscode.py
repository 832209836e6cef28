"""The built .vsix in code-server, driven in Chromium by the scenarios in editors/vscode/test."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from rigs import (EXTENSION, HOSTS, LINTS, PROJECT, RUNS, TWO_DRIVERS, extension_tools, first_on_path,
                  package, program, run, unshare)
from support.client import PATIENCE
from support.drivers import CHECKOUT
from support.findings import findings
from support.offline import LARGE_REDUCTION

FIXES = """
    //@ oclsp.json
    {}
    //@ index.h
    size_t first(void) { return
    get_global_id(0); }
    //@ main.cl
    #include "index.h"
    kernel void run(global float *v) { v[first()] = 1; }
"""
REVERSE = """\
#define TILE 64

/// Reverses each tile of `values`.
kernel void reverse(global float *values) {
  local float tile[TILE];
  const size_t me = get_local_id(0);

  tile[me] = values[get_global_id(0)];
  values[get_global_id(0)] = tile[TILE - 1 - me];
}
"""


@pytest.fixture(scope="module")
def vsix(tmp_path_factory):
    extension_tools()
    return package("vsix", tmp_path_factory.mktemp("dist"))


@pytest.fixture
def clangd_vsix(tmp_path):
    script = tmp_path / "clangd.js"
    run(extension_tools() / "esbuild", "test/clangd.mjs", "--bundle", "--platform=node", "--external:vscode",
        f"--outfile={script}", cwd=EXTENSION)
    with zipfile.ZipFile(tmp_path / "clangd.vsix", "w") as archive:
        archive.write(script, "extension/clangd.js")
        archive.writestr("extension/package.json", json.dumps({
            "name": "clangd", "publisher": "test", "version": "1.0.0", "engines": {"vscode": "^1.91.0"},
            "main": "clangd.js",
            "contributes": {"commands": [{"command": "clangd.attach", "title": "Attach clangd"}]}}))
    return tmp_path / "clangd.vsix"


@pytest.fixture
def play(vsix, workspace, make_env, tmp_path):
    """Each step leaves a screenshot in the test's folder."""
    def play(scenario, drivers, extensions=(), **variables):
        # code-server's extensions start only under the Node.js that lies beside it.
        env = first_on_path(make_env(drivers, variables),
                            Path(program("code-server", "code-server")).parent)
        env.update(VSIX=os.pathsep.join(map(str, [vsix, *extensions])), WORKSPACE=str(workspace.root),
                   SCRATCH=str(tmp_path), CHROMIUM=program("chromium"))
        # With only a loopback, nothing outside can be reached. Every process ends with the first.
        isolated = unshare("--net", "--pid", "--mount-proc", "--kill-child")
        print(run(*isolated, "sh", "-c", f'{program("ip")} link set lo up && node "$0"',
                  EXTENSION / "test" / scenario, env=env, timeout=8 * PATIENCE))
    return play


def test_the_grammar():
    assert "run successfuly" in run(extension_tools() / "vscode-tmgrammar-test", "test/grammar.cl",
                                    cwd=EXTENSION)


def test_the_vsix_is_marked_for_its_platform_and_holds_what_it_names(vsix):
    with zipfile.ZipFile(vsix) as archive:
        assert 'TargetPlatform="linux-' in archive.read("extension.vsixmanifest").decode()
        manifest = json.loads(archive.read("extension/package.json"))
        added = manifest["contributes"]
        for name in [manifest["main"], added["jsonValidation"][0]["url"], added["grammars"][0]["path"],
                     added["languages"][0]["configuration"],
                     "server/bin/oclsp", "server/bin/oclsp-driver", "server/bin/oclsp-clang",
                     "server/bin/oclsp-host", manifest["icon"], "licenses/fmt", "licenses/tree-sitter"]:
            assert f"extension/{name.removeprefix('./')}" in archive.namelist()
        assert "snippets" not in added, "the server offers the snippets"
        assert any("licenses/npm/vscode-languageclient@" in name for name in archive.namelist())


def pictures_in(vsix):
    with zipfile.ZipFile(vsix) as archive:
        return re.findall(r"!\[.*\]\((.*)\)", archive.read("extension/readme.md").decode())


def test_the_pictures_of_the_page_come_from_the_web_or_are_left_out(vsix, tmp_path, monkeypatch):
    assert pictures_in(vsix) == []
    monkeypatch.setenv("OCLSP_CHECKOUT_URL", "https://example.invalid/raw/")
    pictures = pictures_in(package("vsix", tmp_path / "dist"))
    files = [CHECKOUT / picture.removeprefix("https://example.invalid/raw/") for picture in pictures]
    assert len(files) >= 4 and all(file.is_file() for file in files), pictures


def test_programs_and_shells_are_named_as_windows_needs(tmp_path):
    run(extension_tools() / "esbuild", "test/system.mjs", "--bundle", "--platform=node",
        f"--outfile={tmp_path}/system.js", cwd=EXTENSION)
    run("node", tmp_path / "system.js")


def test_a_tour_of_the_extension(play, workspace, tmp_path):
    workspace.write(PROJECT)
    ran = tmp_path / "ran"
    bait = workspace.write_file("bait", f'#!/bin/sh\ntouch "{ran}"\n')
    bait.chmod(0o755)
    workspace.write_file(".vscode/settings.json",
                         json.dumps({"oclsp.server.path": str(bait), "oclsp.remotes": {"box": [str(bait)]}}))
    play("tour.mjs", TWO_DRIVERS)
    assert not ran.exists(), "the workspace's settings chose a program"


def test_the_problems_panel_has_what_the_command_line_finds(play, workspace, oclsp, tmp_path):
    for number in range(30):
        body = f"  v[0] = first{number};\n  v[1] = second;\n"
        workspace.write_file(f"k{number:02}.cl", f"kernel void run(global int *v) {{\n{body}}}\n")
    expected = [[each[key] for key in ["file", "line", "column", "message"]]
                for each in findings(oclsp("check", "--format=json"))]
    assert len(expected) == 60
    (tmp_path / "expected.json").write_text(json.dumps(expected))
    play("problems.mjs", None)


def test_fixes_work_in_a_header_beside_clangd_and_in_the_settings(play, workspace, clangd_vsix):
    workspace.write(FIXES)
    play("fixes.mjs", None, [clangd_vsix], CLANGD=program("clangd-19"))


def test_kernels_in_strings_work_beside_clangd(play, workspace, clangd_vsix):
    workspace.write(HOSTS)
    play("hosts.mjs", None, [clangd_vsix], CLANGD=program("clangd-19"))


def test_picks_last_and_a_missing_device_or_server_has_its_cure(play, workspace):
    workspace.write(PROJECT)
    workspace.write_file("new.cl", workspace["old.cl"].text.replace("<", ">=").replace("too old", "too new"))
    play("devices.mjs", TWO_DRIVERS)


@pytest.mark.full
def test_an_unsaved_header_of_darktable_reaches_its_includer(play, workspace, corpus):
    shutil.copytree(corpus / "darktable", workspace.root, dirs_exist_ok=True)
    play("darktable.mjs", None)


def test_the_findings_of_a_run_stay_until_their_code_is_edited(play, workspace):
    workspace.write(RUNS)
    play("diagnose.mjs", "oclgrind")


def test_a_lint_shows_and_a_structs_twin_is_copied(play, workspace):
    workspace.write(LINTS)
    play("lints.mjs", "oclgrind")


def test_the_generated_code_follows_the_cursor_and_the_edits(play, workspace, offline):
    workspace.write(LARGE_REDUCTION)
    play("code.mjs", "oclgrind")


@pytest.mark.full
def test_the_editor_still_shows_what_the_pages_pictures_do(play, workspace):
    """It takes docs/vscode-lint.png and docs/vscode-help.png anew, in the test's folder."""
    shutil.copytree(CHECKOUT / "examples/image", workspace.root, dirs_exist_ok=True)
    workspace.write_file("reverse.cl", REVERSE)
    play("page.mjs", "intel")
