"""The built .vsix in code-server, driven in Chromium by the scenarios in editors/vscode/test."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from rigs import (EXTENSION, PROJECT, TWO_DRIVERS, extension_tools, first_on_path, package, program, run,
                  unshare)
from support.client import PATIENCE


@pytest.fixture(scope="module")
def vsix(tmp_path_factory):
    extension_tools()
    return package("vsix", tmp_path_factory.mktemp("dist"))


@pytest.fixture
def play(vsix, workspace, make_env, tmp_path):
    """A step that fails leaves a screenshot in the test's folder."""
    def play(scenario, drivers):
        # code-server's extensions start only under the Node.js that lies beside it.
        env = first_on_path(make_env(drivers), Path(program("code-server", "code-server")).parent)
        env.update(VSIX=str(vsix), WORKSPACE=str(workspace.root), SCRATCH=str(tmp_path),
                   CHROMIUM=program("chromium"))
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
                     added["snippets"][0]["path"], added["languages"][0]["configuration"],
                     "server/bin/oclsp", "server/bin/oclsp-driver", "server/bin/oclsp-clang"]:
            assert f"extension/{name.removeprefix('./')}" in archive.namelist()


def test_a_tour_of_the_extension(play, workspace, tmp_path):
    workspace.write(PROJECT)
    ran = tmp_path / "ran"
    bait = workspace.write_file("bait", f'#!/bin/sh\ntouch "{ran}"\n')
    bait.chmod(0o755)
    workspace.write_file(".vscode/settings.json",
                         json.dumps({"oclsp.server.path": str(bait), "oclsp.remotes": {"box": [str(bait)]}}))
    play("tour.mjs", TWO_DRIVERS)
    assert not ran.exists(), "the workspace's settings chose a program"


@pytest.mark.full
def test_an_unsaved_header_of_darktable_reaches_its_includer(play, workspace, corpus):
    shutil.copytree(corpus / "darktable", workspace.root, dirs_exist_ok=True)
    play("darktable.mjs", None)
