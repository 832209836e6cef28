"""`oclsp record` on real host programs."""

import ctypes
import json
import shutil
import signal
import subprocess
import sys
import textwrap

import pytest
from support.drivers import BIN
from support.findings import expect_marked, findings
from support.recording import HOST, recorded, recorder
from support.skipping import unavailable

JOINED = """
    //@ kernels/common.cl
    real twice(real x) { return FACTOR * x; }
    //@ kernels/main.cl
    kernel void run(global real *v) { v[0] = twice(v[0]); }
    """
JOIN = """
    source = "typedef float real;\\n" + read("kernels/common.cl") + read("kernels/main.cl")
    program(source).build("-D FACTOR=" + (sys.argv + ["2"])[1])
    """


record = pytest.fixture(recorder, name="record")


def factors(workspace):
    return [option for program in recorded(workspace) for option in program["units"][0]["options"]
            if "FACTOR" in option]


def test_joined_files_need_no_settings_once_recorded(record, oclsp, workspace, driver):
    workspace.write(JOINED)
    assert record(JOIN, drivers=driver).status == 0
    [program] = recorded(workspace)
    assert program["units"][0]["source"] == [
        {"text": "typedef float real;"}, {"file": "kernels/common.cl"}, {"file": "kernels/main.cl"}]
    assert str(workspace.root) not in json.dumps(program)
    assert oclsp("check", "--no-link", drivers=driver).status == 0


def test_later_edits_are_checked_on_the_recorded_device(record, start, workspace):
    workspace.write(JOINED)
    editor = start(drivers=["intel", "oclgrind"])
    editor.open("kernels/common.cl")
    assert editor.errors("kernels/common.cl")
    record(JOIN, drivers="oclgrind")
    editor.report_on_disk("oclsp.recorded.json", 1)
    editor.expect_marked()
    editor.replace("kernels/common.cl", "* x", "* @{y@}")
    editor.expect_marked()
    assert [device["name"] for device in editor.status()["devices"]] == ["Oclgrind Simulator"]


def test_runs_are_merged_into_a_stable_file(record, workspace):
    workspace.write(JOINED)
    record(JOIN, "3")
    record(JOIN, "2")
    assert factors(workspace) == ["-D FACTOR=2", "-D FACTOR=3"]
    before = workspace.path("oclsp.recorded.json").read_bytes()
    assert "unchanged" in record(JOIN, "3").stderr
    assert workspace.path("oclsp.recorded.json").read_bytes() == before
    record(JOIN, "4", flags=["--replace"])
    assert factors(workspace) == ["-D FACTOR=4"]


def test_child_processes_are_recorded(record, workspace):
    workspace.write(JOINED)
    record(JOIN + """
    if len(sys.argv) == 1:
        children = [subprocess.Popen([sys.executable, __file__, factor]) for factor in "34"]
        sys.exit(max(child.wait() for child in children))
    """)
    assert factors(workspace) == ["-D FACTOR=2", "-D FACTOR=3", "-D FACTOR=4"]


def test_compiles_headers_and_links_are_recorded(record, oclsp, workspace):
    workspace.write("""
        //@ shared.h
        int noise(int x);
        //@ noise.cl
        int noise(int x) { return x * SEED; }
        //@ main.cl
        #include "api.h"
        #include "made.h"
        kernel void run(global word *v) { v[0] = noise(1); }
        """)
    assert record("""
        headers = [("api.h", program(read("shared.h"))), ("made.h", program("typedef int word;"))]
        cl.link_program(context, [program(read("main.cl")).compile(headers=headers),
                                  program(read("noise.cl")).compile("-DSEED=7")])
        """, drivers="pocl").status == 0
    [program] = recorded(workspace)
    assert program["units"][0]["headers"] == {
        "api.h": {"file": "shared.h"}, "made.h": {"text": "typedef int word;"}}
    assert oclsp("check", "--format", "json").json()["diagnostics"] == []
    workspace.write("//@ noise.cl\nint nose(int x) { return x * SEED; }")
    [error] = findings(oclsp("check", "--format", "json", drivers="intel"))
    assert "noise" in error["message"]


def test_a_host_may_strip_comments_and_includes_and_fail_to_build(record, oclsp, workspace):
    workspace.write_file("main.cl", '#include "ide.h"\r\n// Müller\r\nkernel void run(global T *v) { gain; }')
    outcome = record('program(read("main.cl").splitlines()[-1]).build("-DT=int")')
    assert outcome.status == 1
    [error] = findings(oclsp("check", "--format", "json"))
    assert error["line"] == 3 and "gain" in error["message"]


def test_every_identical_copy_is_recorded(record, oclsp, workspace):
    workspace.write(JOINED)
    for folder in "bin", "build":
        shutil.copytree(workspace.path("kernels"), workspace.path(folder))
    record(JOIN)
    assert [program["units"][0]["source"][1:] for program in recorded(workspace)] == [
        [{"file": f"{folder}/common.cl"}, {"file": f"{folder}/main.cl"}]
        for folder in ("bin", "build", "kernels")]
    assert oclsp("check").status == 0
    shutil.rmtree(workspace.path("build"))
    assert oclsp("check").status == 0


@pytest.mark.parametrize("marker", ["", "#line 1\n"], ids=["plain", "with-line-directives"])
def test_a_host_may_paste_its_includes_in(record, oclsp, workspace, marker):
    workspace.write("""
        //@ lib/inner.h
        int inner(void) { return WIDTH; }
        //@ outer.h
        #define ONE 1
        #include "inner.h"
        int outer(void) { return inner() + ONE; }
        //@ main.cl
        #define WIDTH 4
        #include "outer.h"
        kernel void run(global int *v) { v[0] = outer() + SIZE; }
        """)
    record("""
        source = read("main.cl")
        for path in "outer.h", "lib/inner.h":
            line = '#include "%s"' % os.path.basename(path)
            source = source.replace(line, sys.argv[1] + read(path) + "\\n" + sys.argv[1])
        program(source).build("-DSIZE=1")
        """, marker)
    assert recorded(workspace)[0]["units"][0]["source"] == [{"file": "main.cl"}]
    workspace.write("//@ lib/inner.h\nint inner(void) { return WIDTH + SIZE + @{gain@}; }")
    expect_marked(oclsp("check", "--format", "json"), workspace)


def test_kernels_that_the_run_did_not_reach_get_the_usual_options(record, oclsp, workspace):
    for name in "ab":
        workspace.write_file(f"{name}.cl", f"kernel void {name}(global real *v) {{ v[0] = SIZE; }}")
    record("""
        program(read("a.cl")).build("-Dreal=float -DSIZE=1 -DONLY_A")
        program(read("b.cl")).build("-Dreal=float -DSIZE=2")
        """)
    workspace.write("kernel void run(global real *v) { v[SIZE] = @{ONLY_A@}; }")
    expect_marked(oclsp("check", "--no-link", "--format", "json"), workspace)


def test_a_recording_moves_with_its_project(record, oclsp, workspace, tmp_path):
    workspace.write("""
        //@ my include/word.h
        typedef int word;
        //@ other/word.h
        //@ main.cl
        #include "word.h"
        kernel void run(global word *v) { v[0] = 1; }
        """)
    record("""program(read("main.cl")).build(["-I", '"%s"' % os.path.abspath("my include")])""")
    moved = workspace.root.rename(tmp_path / "moved")
    assert oclsp("check", cwd=moved).status == 0


def test_the_host_keeps_its_streams_and_status(oclsp, workspace, tmp_path):
    outcome = oclsp("record", "--", "sh", "-c", 'cat; echo "$1" >&2; exit 7', "sh", "--help", stdin="input")
    assert (outcome.status, outcome.stdout) == (7, "input") and outcome.stderr.startswith("--help\n")
    assert "nothing was recorded: the command failed with exit status 7" in outcome.stderr
    assert "loader" not in outcome.stderr and "loader" in oclsp("record", "--", "true").stderr
    assert list(workspace.root.iterdir()) == list((tmp_path / "tmp").iterdir()) == []
    missing = oclsp("record", "--", "./no-such-host")
    assert missing.status == 127 and "no-such-host" in missing.stderr
    assert oclsp("record").status == 2


def test_builds_are_kept_when_the_host_is_interrupted(workspace, make_env):
    workspace.write(JOINED)
    workspace.write_file("host.py", HOST + textwrap.dedent(JOIN) + "print(flush=True)\nsys.stdin.read()")
    with subprocess.Popen([BIN / "oclsp", "record", "--", sys.executable, "host.py"], cwd=workspace.root,
                          env=make_env("oclgrind"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as record:
        record.stdout.readline()
        record.send_signal(signal.SIGTERM)
        assert record.wait() == 128 + signal.SIGTERM
    assert factors(workspace) == ["-D FACTOR=2"]


@pytest.mark.parametrize("script, reason", [
    ("", "built no program"),
    ('program("}{ )(erehwesle diov lenrek"[::-1]).build()', "matches no file"),
])
def test_an_empty_recording_is_explained(record, workspace, script, reason):
    workspace.write(JOINED)
    outcome = record(script)
    assert outcome.status == 0 and "nothing was recorded" in outcome.stderr and reason in outcome.stderr
    assert not workspace.path("oclsp.recorded.json").exists()


def test_a_host_that_fails_before_its_builds_is_not_told_to_reach_them(record):
    assert "the command failed with exit status 1" in record("import missing_module").stderr


def test_a_script_that_has_run_before_is_recorded(record, workspace, make_env):
    workspace.write(JOINED)
    host = workspace.write_file("host.py", HOST + textwrap.dedent(JOIN))
    subprocess.run([sys.executable, host], cwd=workspace.root, env=make_env("oclgrind"), check=True)
    assert "binar" not in record(JOIN).stderr
    assert factors(workspace) == ["-D FACTOR=2"]


def test_a_binary_cache_is_named(record, workspace):
    workspace.write(JOINED)
    record(JOIN + """
    built = program(source).build("-D FACTOR=2")
    open("cached", "wb").write(built.binaries[0])
    """)
    outcome = record('cl.Program(context, context.devices, [open("cached", "rb").read()]).build()')
    assert "binary cache" in outcome.stderr
    assert factors(workspace) == ["-D FACTOR=2"]


def test_a_failed_build_stays_only_until_its_files_are_recorded_again(record, oclsp, workspace):
    workspace.write(JOINED + "//@ other.cl\n    kernel void other() { gain; }")
    assert record('program(read("other.cl")).build("-D FACTOR=other")').status == 1
    assert record('program(read("kernels/main.cl")).build("-D FACTOR=alone")').status == 1
    assert record(JOIN, "two").status == 1
    assert factors(workspace) == ["-D FACTOR=two", "-D FACTOR=other"]
    assert oclsp("check", "kernels").status == 1
    record(JOIN, "2")
    assert factors(workspace) == ["-D FACTOR=2", "-D FACTOR=other"]
    assert oclsp("check", "kernels").status == 0


def test_options_that_once_built_outlive_a_broken_kernel(record, workspace):
    workspace.write(JOINED)
    record(JOIN, "2")
    workspace.write(JOINED.replace("* x", "* y"))
    assert record(JOIN, "2").status == 1
    workspace.write(JOINED)
    record(JOIN, "3")
    assert factors(workspace) == ["-D FACTOR=2", "-D FACTOR=3"]


def test_the_layer_starts_as_newer_loaders_ask():
    layer = ctypes.CDLL(str(BIN / "../lib/oclsp/liboclsp-record.so"))
    target, count, dispatch = (ctypes.c_void_p * 150)(), ctypes.c_uint(), ctypes.c_void_p()

    def start(properties):
        return layer.clInitLayerWithProperties(
            150, target, ctypes.byref(count), ctypes.byref(dispatch), properties)

    invalid_property = -64
    assert start((ctypes.c_uint64 * 3)(1, 1, 0)) == invalid_property
    assert start(None) == 0 and count.value > 100 and dispatch.value
    assert start(None) != 0, "a layer that is started twice would call itself"
    assert layer.clDeinitLayer() == 0
    assert start((ctypes.c_uint64 * 1)(0)) == 0


@pytest.mark.parametrize("content, cause",
                         [('{"version": 2}', "format version 2"), ("<<<<<<<", "invalid JSON")])
def test_an_unusable_recording_is_left_alone(oclsp, workspace, content, cause):
    workspace.write(JOINED)
    path = workspace.write_file("oclsp.recorded.json", content)
    for outcome in oclsp("record", "--", "touch", "ran"), oclsp("check"):
        said = outcome.stdout + outcome.stderr
        assert outcome.status == 2 and "oclsp.recorded.json:1" in said and cause in said
    assert path.read_text() == content and not workspace.path("ran").exists()


@pytest.mark.full
def test_hashcat_needs_no_settings_once_recorded(oclsp, workspace, corpus):
    if not shutil.which("hashcat"):
        unavailable("hashcat is not installed")
    shutil.copytree(corpus / "hashcat", workspace.path("OpenCL"))
    workspace.write_file("words", "a\n")
    outcome = oclsp("record", "--", "hashcat", "--quiet", "--force", "-D", "1", "-m", "0", "-a", "0",
                    "0cc175b9c0f1b6a831c399e269772661", "words", drivers="pocl", timeout=1800)
    assert outcome.status == 0 and outcome.stdout.strip().endswith(":a")
    files = [piece["file"] for program in recorded(workspace) for piece in program["units"][0]["source"]]
    assert "OpenCL/m00000_a0-pure.cl" in files
    assert oclsp("check", "--no-link", *files, drivers="pocl", timeout=600).status == 0

    header = workspace.path("OpenCL/inc_hash_md5.h")
    header.write_text("constant int planted = gain;\n" + header.read_text())
    outcome = oclsp("check", "--no-link", "--format", "json", header, drivers="pocl", timeout=600)
    assert ("OpenCL/inc_hash_md5.h", 1) in [(error["file"], error["line"]) for error in findings(outcome)]
