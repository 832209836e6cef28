"""`oclsp explain`, and the three formats that it shares with `oclsp check`. The logs are model-written."""

import json
import os
import pty
import subprocess

import pytest

from support.drivers import BIN
from support.workspace import range_of

KERNEL = "kernel void blur(global float *v) {\n  v[0] = gian;\n}\n"
LOG = "<kernel>:2:10: error: use of undeclared identifier 'gian'\n"


@pytest.fixture
def explain(oclsp):
    def run(log, *arguments, format="json", source="main.cl"):
        return oclsp("explain", "-", "--source", source, "--format", format, *arguments, stdin=log,
                     drivers=[])
    return run


@pytest.fixture
def marked(explain, workspace):
    """Checks that the log gives a diagnostic on each marked range and no other, and returns them."""
    def check(source, log, *arguments):
        files = workspace.write(source)
        found = explain(log, *arguments).json()["diagnostics"]
        wanted = [(name, range_of(file.text, *span, "utf-32")) for name, file in files.items()
                  for span in file.spans]
        actual = [(each["file"], {"start": {"line": each["line"] - 1, "character": each["column"] - 1},
                                  "end": {"line": each["endLine"] - 1, "character": each["endColumn"] - 1}})
                  for each in found]
        assert sorted(actual, key=str) == sorted(wanted, key=str)
        return found
    return check


@pytest.mark.parametrize("log", [
    "[12:00:01] [ERROR] <kernel>:2:10: error: use of undeclared identifier 'gian'",
    "2026-01-02T03:04:05.678Z <source>:2:10: error: use of undeclared identifier 'gian'",
    "Build log: <program source>:2:10: error: use of undeclared identifier 'gian'",
    "Error: 3:2:10: error: use of undeclared identifier 'gian'",
    "\x1b[1minput.cl:2:10: \x1b[0m\x1b[0;1;31merror: \x1b[0m\x1b[1mundeclared 'gian'\x1b[0m",
    "Traceback (most recent call last):\n  File \"app.py\", line 4, in <module>\n"
    "app.py:46: UserWarning: Non-empty compiler output\n"
    "pyopencl._cl.RuntimeError: clBuildProgram failed: BUILD_PROGRAM_FAILURE\n\n"
    "Build on <pyopencl.Device 'A' on 'B' at 0x1>:\n\n"
    "E       error: /home/u/.cache/pocl/kcache/tempfile-4b-23.cl:2:10: use of undeclared identifier 'gian'\n"
    "(options: -I /usr/lib/pyopencl/cl)\n(source saved as /tmp/tmp1.cl)",
    "error: C:\\Users\\Zoë B\\AppData\\Local\\pocl\\program.cl:2:10: use of undeclared identifier 'gian'\r\n",
    "C:\\Users\\A B\\Temp\\OCL1T2.cl(2,10): error: use of undeclared identifier 'gian'\r\n",
    "C:\\Temp\\OCL1T2.cl(2): error: identifier \"gian\" is undefined\r\n    v[0] = gian;\r\n           ^\r\n",
    "\"/tmp/OCL9T1.cl\", line 2: error: identifier \"gian\" is\n          undefined\n    v[0] = gian;\n"
    "           ^\n\n1 error detected in the compilation of \"/tmp/OCL9T1.cl\".\n",
    "(2:0) : error : undefined identifier: 'gian'\n(2:0) : error : undefined identifier: 'gian'\0",
    "/tmp/OCL1.cl(2): error: identifier\n          \"gian\" is undefined\n    v[0] = gian;\n           ^\n"
    "Error: Creating kernel blur failed!",
    "2:10: error: use of undeclared identifier 'gian'",
    "/src/app/main.cl:2: Compiler Error: 'gian' is not known",
    "BuildGroup_1:2:10: error: use of undeclared identifier 'gian'",
    "/build/src/main.cl:2:10: error: use of undeclared identifier 'gian'",
    LOG.encode("utf-16"),
    LOG.encode("utf-8-sig"),
    b"\xff\x00\xfe garbage\n" + LOG.encode(),
    LOG + LOG.replace("<kernel>", "/tmp/comgr-1/input/CompileSource"),
], ids=lambda log: ascii(log[:24]))
def test_one_mistake_in_many_spellings(marked, log):
    [found] = marked(KERNEL.replace("gian", "@{gian@}"), log)
    assert found["severity"] == "error" and "gian" in found["message"] and "\n" not in found["message"]


@pytest.mark.parametrize("log, severity", [
    ("error: <unknown>:0:0: in function blur void (ptr addrspace(1)): local memory (131072) exceeds limit",
     "error"),
    ("error: local memory (131072) exceeds limit (65536) in function 'blur'\n1 error generated.", "error"),
    ("error: local memory limit exceeded (131072) in blur", "error"),
    ("error: Total size of kernel arguments exceeds limit! Total arguments size: 3000, limit: 2048\n"
     "in kernel: 'blur'\nerror: backend compiler failed build.", "error"),
    ("fatal error: error in backend: Cannot select: t5: i32 = ctpop t4\nIn function: blur", "error"),
    ("Warning: blur kernel has register spilling. Lower performance is expected.", "warning"),
    ("ptxas warning : Too big maxrregcount value specified 255 for entry function 'blur'", "warning"),
    ("ptxas error   : Entry function 'blur' uses too much parameter space (0x1400 bytes, 0x1100 max).",
     "error"),
])
def test_a_message_that_names_only_a_kernel_goes_on_its_name(marked, log, severity):
    [found] = marked(KERNEL.replace("blur", "@{blur@}"), log)
    assert found["severity"] == severity


@pytest.mark.parametrize("log", [
    "ptxas fatal   : Unresolved extern function '_Z6weightf'",
    "error: undefined reference to `weight()'\nerror: backend compiler failed build.",
    "lld: error: undefined protected symbol: weight\n>>> referenced by a.o:(blur)",
    "Error: unimplemented function(s) used:\nweight is undefined \nCompilerException Failed to parse IR",
    "Error(s) while linking: \nCannot find symbol _Z6weightf in kernel library",
    "UNSUPPORTED (log once): createKernel: newComputePipelineState failed\n"
    "error: undefined symbol: weight",
])
def test_an_undefined_function_is_marked_at_its_declaration(marked, log):
    [found] = marked("float @{weight@}(float);\n" + KERNEL.replace("gian", "weight(1)"), log)
    assert "weight" in found["message"] and "_Z" not in found["message"]


@pytest.mark.parametrize("log", [
    "", " \n\0", "Compilation started\nCompilation done\nKernel <blur> was successfully vectorized (8)",
    "Done.", "ptxas info    : Used 4 registers", "Pass", "Build succeeded.",
])
def test_a_log_with_nothing_to_say_gives_nothing(explain, workspace, log):
    workspace.write(KERNEL)
    outcome = explain(log, format="text")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "", "")


@pytest.mark.parametrize("log, carried", [
    ("The frobnicator is out of widgets", "The frobnicator is out of widgets"),
    ("Error:E013:Insufficient Private Resources! ", "Insufficient Private Resources"),
    ("Error in hsa_operand section, at offset 72:\nAddress offset exceeds variable size\nLLVM ERROR: \n",
     "Address offset exceeds variable size"),
    ("Compile Server Error.", "Compile Server Error."),
])
def test_an_unknown_log_gives_one_error_that_carries_it(explain, workspace, log, carried):
    workspace.write(KERNEL)
    outcome = explain(log)
    [found] = outcome.json()["diagnostics"]
    assert outcome.status == 1 and found["severity"] == "error" and carried in found["message"]


def test_a_note_in_an_unknown_file_is_not_placed_in_the_source(marked):
    log = "BuildGroup_1:2:10: error: wrong\n./builtins:1:8: note: candidate function not viable\n"
    [found] = marked(KERNEL.replace("gian", "@{gian@}"), log)
    assert [(note["line"], note["column"]) for note in found["notes"]] == [(2, 10)]


def test_the_echo_finds_a_line_that_the_host_moved(marked):
    marked(KERNEL.replace("gian", "@{gian@}"), LOG.replace(":2:", ":41:") + "  v[0] = gian;\n         ^\n")


def test_a_line_past_the_end_is_not_blamed_on_the_last_one(explain, workspace):
    workspace.write(KERNEL)
    [found] = explain(LOG.replace(":2:", ":41:")).json()["diagnostics"]
    assert found["line"] == 1 and "line 41" in found["message"]


def test_the_settings_say_what_the_host_puts_first(marked):
    marked("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prelude": "typedef float real;", "prepend": ["common.cl"]}]}
        //@ common.cl
        real f(void) { return @{a@}; }
        //@ main.cl
        real g(void) { return @{b@}; }
        """, "input.cl:2:23: error: first\ninput.cl:3:23: error: second\n")


def test_headers_of_one_name_are_told_apart(marked):
    marked("""
        //@ a/util.h
        int f(void) { return @{one@}; }
        //@ b/util.h
        int g(void) { return @{two@} + @{three@}; }
        //@ main.cl
        #include "a/util.h"
        #include "b/util.h"
        """, "D:\\ci\\a\\util.h:1:22: error: first\n/ci/b/util.h:1:22: error: second\n"
             "util.h:1:28: error: use of undeclared identifier 'three'\n")


@pytest.mark.parametrize("log", ["In file included from <kernel>:2:\n/opt/app/inc.cl:7:3: error: wrong",
                                 "error: /opt/app/inc.cl:7:3: wrong"])
def test_an_error_in_a_header_that_is_not_here_stands_on_its_include(marked, log):
    [found] = marked('int a;\n#include @{"inc.cl"@}\n' + KERNEL * 3, log)
    assert "line 7 of inc.cl" in found["message"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig"])
def test_columns_count_the_bytes_that_the_host_read(explain, workspace, encoding):
    line = "/* été à Orléans */ int a = b+c+d;\n"
    workspace.write_file("main.cl", line.encode(encoding))
    column = line.encode(encoding).index(b"c") + 1
    [found] = explain(f"input.cl:1:{column}: error: use of undeclared identifier 'c'").json()["diagnostics"]
    assert found["column"] == line.index("c") + 1


def test_a_flood_of_errors_is_cut_at_the_limit(explain, workspace):
    workspace.write("x\n" * 3000)
    log = "".join(f"input.cl:{line}:1: error: e\n" for line in range(1, 3001))
    found = explain(log).json()["diagnostics"]
    assert len(found) == 1000 and "limit is 1000" in found[-1]["message"]


@pytest.mark.parametrize("log, source, words", [
    ("gone.log", "main.cl", "cannot read 'gone.log': no such file"),
    (".", "main.cl", "cannot read '.'"),
    ("huge.log", "main.cl", "limit of 8 MiB"),
    ("-", "gone.cl", "cannot read 'gone.cl': no such file"),
    ("-", ".", "it is a folder"),
])
def test_input_that_cannot_be_read_is_named(oclsp, workspace, log, source, words):
    workspace.write(KERNEL)
    workspace.write_file("huge.log", "x" * (9 << 20) if log == "huge.log" else "")
    outcome = oclsp("explain", log, "--source", source, drivers=[])
    assert (outcome.status, outcome.stdout) == (2, "") and words in outcome.stderr


WITH_NOTE = """
    //@ k/common.h
    float gain;
    //@ k/my blur.cl
    #include "common.h"
    \t/* 核😀 */ v[0] = gian;
    """
NOTED = ("<kernel>:2:23: error: use of undeclared identifier 'gian'\n"
         "./common.h:1:7: note: 'gain' declared here\n"
         "./common.h:1:1: warning: a {b} [c](d) \x07 [-Wodd]\n")


def test_text_reads_like_clang(explain, workspace):
    workspace.write(WITH_NOTE)
    assert explain(NOTED, format="text", source="k/my blur.cl").stdout.splitlines() == [
        "k/my blur.cl:2:18: error: use of undeclared identifier 'gian'",
        "    2 |         /* 核😀 */ v[0] = gian;",
        "      |                           ^~~~",
        "k/common.h:1:7: note: 'gain' declared here",
        "    1 | float gain;",
        "      |       ^~~~",
        "k/common.h:1:1: warning: a {b} [c](d) \ufffd [-Wodd]",
        "    1 | float gain;",
        "      | ^~~~~",
    ]


@pytest.mark.parametrize("env, coloured", [({"TERM": "xterm"}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour(workspace, make_env, env, coloured):
    workspace.write(KERNEL)
    screen, terminal = pty.openpty()
    subprocess.run([BIN / "oclsp", "explain", "-", "--source", "main.cl"], input=LOG.encode(),
                   stdout=terminal, cwd=workspace.root, env=make_env([], env))
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"gian" in shown and (b"\x1b[1;31merror:" in shown) == coloured


def test_json_follows_the_contract(explain, workspace):
    workspace.write(WITH_NOTE)
    report = explain(NOTED, source="k/my blur.cl").json()
    assert report["kernels"] == [] and report["complete"]
    assert report["diagnostics"][0] == {
        "file": "k/my blur.cl", "line": 2, "column": 18, "endLine": 2, "endColumn": 22, "severity": "error",
        "message": "use of undeclared identifier 'gian'", "code": "", "devices": [], "variants": [],
        "notes": [{"file": "k/common.h", "line": 1, "column": 7, "message": "'gain' declared here"}]}
    assert report["diagnostics"][1]["code"] == "-Wodd"


def test_sarif_has_rules_regions_and_related_locations(explain, workspace):
    workspace.write(WITH_NOTE)
    report = explain(NOTED, format="sarif", source="k/my blur.cl").json()
    [run] = report["runs"]
    first, second = run["results"]
    assert report["version"] == "2.1.0" and run["columnKind"] == "unicodeCodePoints"
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == workspace.root.as_uri() + "/"
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [first["ruleId"], "-Wodd"]
    assert first["level"] == "error" and first["locations"] == [{"physicalLocation": {
        "artifactLocation": {"uri": "k/my%20blur.cl", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2, "startColumn": 18, "endLine": 2, "endColumn": 22}}}]
    assert "k/common.h" in json.dumps(first["relatedLocations"])
    assert second["level"] == "warning" and second["message"]["text"].startswith(r"a {{b}} \[c\](d)")
