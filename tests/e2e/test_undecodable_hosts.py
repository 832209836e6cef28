"""Host code whose bytes are not text is named, with the cause. The samples are model-written."""

import pytest
from support.findings import findings
from support.problems import check, marked_files, problems

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
NEEDS_TILE = "kernel void run(global int *v) { v[0] = TILE; }\n"
HOLDS_KERNEL = 'S = "kernel void run(global int *v) { v[0] = gian; }"\n'
BUILDS_FILE = 'import pyopencl as cl\ncl.Program(c, open("main.cl").read()).build("-DTILE=8")\n'

SPOILERS = {
    "zero byte": (lambda text: b"# \0\n" + text.encode(), "zero bytes"),
    "utf-16le with no mark": (lambda text: text.encode("utf-16le"), "zero bytes"),
    "utf-32be with no mark": (lambda text: text.encode("utf-32be"), "zero bytes"),
    "utf-16 cut short": (lambda text: text.encode("utf-16")[:-1], "damaged or cut short"),
}
each_spoiler = pytest.mark.parametrize("spoil, cause", SPOILERS.values(), ids=SPOILERS)


@each_spoiler
def test_a_folder_check_names_the_file_and_the_cause(oclsp, workspace, spoil, cause):
    workspace.write(GOOD)
    workspace.write_file("host.py", spoil(HOLDS_KERNEL))
    workspace.write_file("other.py", spoil("print(1)\n"))
    outcome = oclsp("check", "--format=json")
    [warning] = outcome.json()["diagnostics"]
    assert (warning["file"], warning["code"]) == ("host.py", "not-checked") and cause in warning["message"]
    states = {each["file"]: each["state"] for each in outcome.json()["files"]}
    assert states == {"host.py": "not checked", "main.cl": "checked"}
    assert (outcome.status, oclsp("check", "--strict").status) == (0, 2)


@each_spoiler
def test_an_unknown_name_in_its_kernel_points_to_it(oclsp, workspace, spoil, cause):
    workspace.write(NEEDS_TILE)
    workspace.write_file("host.py", spoil(BUILDS_FILE))
    [error] = findings(oclsp("check", "--format=json", "main.cl"))
    [note] = error["notes"]
    assert "host.py was not read" in note["message"] and cause in note["message"]


def test_init_refuses_only_for_a_file_that_may_build_a_kernel(oclsp, workspace):
    workspace.write(NEEDS_TILE)
    workspace.write_file("util.c", b'// \0\nvoid f(void) { system("cc -DFAST x.c"); }\n')
    workspace.write_file("host.py", b'# \0\nbuild("main.cl", "-DTILE=8")\n')
    refused = oclsp("init")
    assert refused.status == 2 and "host.py was not read" in refused.stderr
    workspace.write_file("host.py", BUILDS_FILE)
    assert oclsp("init").status == 0 and "TILE" in workspace.path("oclsp.json").read_text()


def test_naming_it_gives_one_message(oclsp, workspace):
    workspace.write_file("host.py", HOLDS_KERNEL.encode("utf-16le"))
    outcome = oclsp("check", "--format=json", "host.py")
    assert (outcome.status, outcome.json()["diagnostics"]) == (2, [])
    assert ["zero bytes" in each["reason"] for each in outcome.json()["files"]] == [True]


def test_saving_it_as_text_has_both_files_checked(workspace, start):
    workspace.write(NEEDS_TILE)
    workspace.write_file("host.py", BUILDS_FILE.encode("utf-16le"))
    editor = start()
    check(editor)
    assert marked_files(editor) == ["host.py", "main.cl"]
    editor.write_on_disk("host.py", BUILDS_FILE)
    assert problems(editor) == []
