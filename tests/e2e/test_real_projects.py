"""darktable's and hashcat's kernels, as Debian ships them."""

import json
import re
import shutil

import pytest

from support.drivers import CHECKOUT
from support.processes import resident_bytes

pytestmark = pytest.mark.full

EXAMPLE = (CHECKOUT / "examples/hashcat/oclsp.json").read_text()
HASHCAT = {**json.loads(re.sub(r"(?m)^ *//.*", "", EXAMPLE)), "linkOn": "never"}


@pytest.mark.parametrize("name", ["intel", "pocl"])
def test_darktable_shows_a_planted_mistake_and_nothing_else(oclsp, corpus, tmp_path, name):
    folder = shutil.copytree(corpus / "darktable", tmp_path / "darktable")
    assert len(list(folder.glob("*.cl"))) == 36
    text = (folder / "basic.cl").read_text()
    at = text.index("get_global_id(1)", len(text) // 2)
    (folder / "basic.cl").write_text(text[:at] + "planted + " + text[at:])
    outcome = oclsp("check", "--no-link", "--format", "json", cwd=folder, drivers=name, timeout=1200)
    errors = [(d["file"], d["line"]) for d in outcome.json()["diagnostics"] if d["severity"] == "error"]
    assert (outcome.status, errors) == (1, [("basic.cl", text.count("\n", 0, at) + 1)])


def test_an_unsaved_edit_shows_in_a_header_of_hashcat(start, corpus):
    editor = start(root=corpus / "hashcat", settings=HASHCAT)
    editor.open("m00000_a0-pure.cl")
    editor.open("inc_hash_md5.h")
    editor.expect_marked()
    editor.replace("inc_hash_md5.h", "md5_ctx_t *ctx);", "@{md5_context@} *ctx);")
    assert editor.ranges("inc_hash_md5.h")[0] in [error["range"] for error in editor.errors("inc_hash_md5.h")]
    editor.replace("inc_hash_md5.h", "md5_context", "md5_ctx_t")
    editor.expect_marked()
    peak = resident_bytes(editor.process.pid, peak=True)
    print(f"the server's peak: {peak / (1 << 20):.1f} MiB")
    assert peak < 100 << 20


@pytest.mark.parametrize("name", ["inc_hash_sha1.cl", "inc_comp_multi.cl"])
def test_a_part_of_hashcat_shows_no_false_error_when_opened_alone(start, corpus, name):
    editor = start(root=corpus / "hashcat", settings=HASHCAT)
    editor.open(name)
    editor.expect_marked()
    assert editor.status()["builds"] > 0
