"""Real projects, under the settings in examples/ and against the bare driver."""

import shutil
import subprocess
import sys

import pytest
from support.drivers import BIN, CHECKOUT
from support.findings import findings

pytestmark = pytest.mark.full


@pytest.fixture
def unpack(workspace, corpus):
    def copy(project):
        shutil.copytree(corpus / project, workspace.root, dirs_exist_ok=True)
        shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", workspace.root)
    return copy


@pytest.mark.parametrize("project, step", [("darktable", 1), ("silx", 1), ("hashcat", 12)])
def test_the_settings_give_no_false_error(oclsp, workspace, unpack, project, step):
    unpack(project)
    files = sorted([*workspace.root.rglob("*.cl"), *workspace.root.rglob("*.h")])[::step]
    outcome = oclsp("check", "--no-link", "--format", "json", *files, drivers="intel", timeout=1800)
    assert (outcome.status, findings(outcome)) == (0, [])


def test_an_unsaved_edit_to_a_hashcat_header_shows_in_it(start, unpack):
    unpack("hashcat")
    editor = start()
    editor.open("m00000_a0-pure.cl")
    editor.open("inc_hash_md5.h")
    editor.expect_marked()
    editor.replace("inc_hash_md5.h", "typedef struct", "constant int planted = @{gain@};\ntypedef struct")
    editor.expect_marked("inc_hash_md5.h")


@pytest.mark.parametrize("name, sample", [("intel", 20), ("pocl", 3)])
def test_oclsp_agrees_with_the_bare_driver(make_env, corpus, name, sample):
    subprocess.run([sys.executable, CHECKOUT / "tools/compare_corpus.py", f"--sample={sample}",
                    f"--corpus={corpus}", f"--oclsp={BIN / 'oclsp'}"], env=make_env(name), check=True)
