"""A file that crashes, stalls or floods the parsers of host code costs only itself."""

import shutil

import pytest
from support.drivers import BIN
from support.findings import findings
from support.recording import recorded, recorder

BROKEN = 'S = "kernel void run(global int *v) { v[0] = @{gian@}; }"\n'


def install(folder, first_start):
    """A copy of oclsp whose oclsp-host runs a command in its own place when it is first started."""
    folder.mkdir()
    for name in "oclsp", "oclsp-driver":
        shutil.copy(BIN / name, folder)
    helper = folder / "oclsp-host"
    helper.write_text(f'#!/bin/sh\nmkdir "$0.started" 2>/dev/null || exec "{BIN}/oclsp-host"\n'
                      f'{first_start}\n')
    helper.chmod(0o755)
    return [folder / "oclsp"]


def test_a_crash_is_reported_and_the_next_text_is_read(edit, tmp_path):
    editor = edit("//@ a.py\n" + BROKEN, command=install(tmp_path / "bin", "kill -SEGV $$"))
    [warning] = editor.diagnostics("a.py")
    assert warning["code"] == "not-checked" and "SIGSEGV" in warning["message"]
    editor.change("a.py", "\n" + BROKEN)
    editor.expect_marked()
    assert editor.warnings("a.py") == []


def test_a_stalled_file_holds_up_no_other(edit, tmp_path):
    editor = edit(f"//@ a.py\n{BROKEN}//@ b.py\n{BROKEN}", open="a.py",
                  command=install(tmp_path / "bin", "exec cat >/dev/null"))
    editor.wait_until(lambda: editor.barrier() or (tmp_path / "bin/oclsp-host.started").exists(),
                      "the helper")
    editor.open("b.py")
    assert len(editor.wait_for_diagnostics("b.py")) == 1 and editor.publications("a.py") == []


@pytest.mark.parametrize("text, cause", [
    ('s = "kernel void run() {}"\n' + "s = s + s\n" * 60, "grow beyond the limit"),
    ("# OpenCL\ns = " + "[" * 30_000 + "]" * 30_000, "nested more than"),
    ("# OpenCL\n" + "#" * 9_000_000, "larger than the limit of 8 MiB"),
], ids=["doubling", "nesting", "size"])
def test_a_file_beyond_a_limit_is_named(oclsp, workspace, text, cause):
    workspace.write_file("a.py", text)
    workspace.write("//@ b.py\n" + BROKEN)
    outcome = oclsp("check", "--format=json")
    [warning] = findings(outcome, "warning")
    assert warning["file"] == "a.py" and cause in warning["message"] and len(findings(outcome)) == 1


def test_a_program_of_many_joined_lines_is_checked(oclsp, workspace):
    lines = "".join(f'"v[{number}] = 1;\\n" +\n' for number in range(5000))
    workspace.write_file("A.java", f'class A {{ String s = "kernel void run(global int *v) {{" +\n'
                                   f'{lines}"gian; }}"; }}')
    assert [error["line"] for error in findings(oclsp("check", "--no-link", "--format=json"))] == [5002]


def test_a_recording_gives_each_string_its_values_and_options(oclsp, workspace):
    outcome = recorder(oclsp, workspace)('''
        kind, flags = sys.argv[1:]
        program(f"kernel void shift(global {kind} *v) {{ v[0] <<= BITS; }}").build(flags)
        program("kernel void plain(global int *v) {\\n#ifdef BITS\\n#error\\n#endif\\n}").build()
        ''', "uint", "-DBITS=3")
    assert outcome.status == 0
    units = {program["units"][0]["string"]: program["units"][0] for program in recorded(workspace)}
    assert units["shift"]["replace"] == {"{kind}": "uint"} and "replace" not in units["plain"]
    report = oclsp("check", "--format=json").json()
    assert report["diagnostics"] == []
    assert [(it["from"], "-DBITS=3" in it["options"], it["assumed"]) for it in report["programs"]] == \
        [("recording", True, []), ("recording", False, [])]
    host = workspace.path("host.py")
    host.write_text(host.read_text().replace("<<= BITS", "<<= BIST"))
    assert "'BIST'" in findings(oclsp("check", "--format=json"))[0]["message"]
