"""Which files `oclsp check` takes, what it says about each, and its exit status."""

import json
import subprocess

import pytest

from support.drivers import OCLSP
from support.findings import expect_marked
from support.wine import UNDER_WINE

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
SKIPPED = "#ifdef OP_BLUR\nkernel void blur(global float *a) { a[0] = no_such_name; }\n#endif\n"
RECORDING = {"version": 1, "programs": [{"units": [{"source": [{"file": "c.cl"}], "options": ["-D N=2"]}]}]}


def states(outcome):
    return {file["file"]: file["state"] for file in outcome.json()["files"]}


def test_each_file_has_a_state_and_the_summary_counts_the_kernels(oclsp, workspace):
    workspace.write(f"//@ all.cl\n{GOOD}//@ none.cl\n{SKIPPED}//@ some.cl\n{GOOD}{SKIPPED}")
    outcome = oclsp("check", "--format", "json")
    assert states(outcome) == {"all.cl": "checked", "none.cl": "not checked", "some.cl": "partly"}
    assert ["OP_BLUR" in file.get("reason", "") for file in outcome.json()["files"]] == [False, True, True]
    assert oclsp("check").stderr.endswith(": 2 warnings; 2 kernels not checked.\n")
    assert oclsp("check", "all.cl").stderr.endswith(": no problems.\n")


@pytest.mark.parametrize("arguments, status", [
    (["."], 0), (["some.cl"], 0), (["none.cl"], 2), (["all.cl", "none.cl"], 2),
    (["--strict", "some.cl"], 2), (["--strict", "all.cl"], 0), (["-DOP_BLUR", "--strict", "none.cl"], 1),
])
def test_the_status_is_2_exactly_when_the_check_is_not_complete(oclsp, workspace, arguments, status):
    workspace.write(f"//@ all.cl\n{GOOD}//@ none.cl\n{SKIPPED}//@ some.cl\n{GOOD}{SKIPPED}")
    outcome = oclsp("check", "--no-link", "--format", "json", *arguments)
    assert (outcome.status, outcome.json()["complete"]) == (status, status != 2)


def test_strict_counts_what_is_left_out_of_a_wrapped_file(oclsp, workspace):
    workspace.write('R"(kernel void a() {})"\nkernel void b() {}')
    assert states(oclsp("check", "--format", "json")) == {"main.cl": "partly"}
    assert (oclsp("check").status, oclsp("check", "--strict").status) == (0, 2)


def test_a_file_that_no_device_or_no_settings_could_build_is_not_checked(oclsp, workspace):
    workspace.write(GOOD)
    assert states(oclsp("check", "--format", "json", drivers=[])) == {"main.cl": "not checked"}
    workspace.write_file("oclsp.json", "{")
    assert states(oclsp("check", "--format", "json")) == {"main.cl": "not checked"}


def test_a_crash_keeps_its_severity_and_gains_the_code(oclsp, workspace):
    workspace.write("#pragma clang __debug crash\n" + GOOD)
    outcome = oclsp("check", "--format", "json")
    [found] = outcome.json()["diagnostics"]
    assert (outcome.status, found["severity"], found["code"]) == (2, "error", "not-checked")
    assert states(outcome) == {"main.cl": "not checked"}


def test_programs_say_how_they_were_built_and_where_that_is_from(oclsp, workspace):
    workspace.write(f"//@ plain/a.cl\n{GOOD}//@ set/b.cl\n{GOOD}//@ run/c.cl\n{GOOD}//@ top/d.cl\n{GOOD}")
    workspace.write_file("top/oclsp.json", '{"defines": {"N": 3}}')
    workspace.write_file("set/oclsp.json", json.dumps({"programs": [
        {"name": "wide", "files": "b.cl", "defines": {"TILE": 16}, "options": "-cl-mad-enable"}]}))
    workspace.write_file("run/oclsp.recorded.json", json.dumps(RECORDING))
    programs = oclsp("check", "--no-link", "--format", "json").json()["programs"]
    assert [(each["file"], each["variant"], each["from"], each["options"]) for each in programs] == [
        ("plain/a.cl", "", "default", []), ("run/c.cl", "", "recording", ["-DN=2"]),
        ("set/b.cl", "wide", "settings", ["-cl-mad-enable", "-DTILE=16"]),
        ("top/d.cl", "", "settings", ["-DN=3"])]
    assert all(each["evidence"] == each["assumed"] == [] for each in programs)


def test_an_error_in_a_header_names_the_programs_that_give_it(oclsp, workspace):
    workspace.write("""
        //@ box.h
        typedef struct { int v[@{LEN@}]; } box;
        //@ a.cl
        #define LEN 4
        #include "box.h"
        //@ b.cl
        #include "box.h"
        //@ c.cl
        #include "box.h"
        """)
    [error] = expect_marked(oclsp("check", "--format", "json"), workspace)
    assert error["programs"] == ["b.cl", "c.cl"]
    assert "box.h:1:24: note: in the builds of b.cl, c.cl\n" in oclsp("check").stdout


def test_a_folder_check_finds_a_kernel_in_a_c_file_and_leaves_hosts_alone(oclsp, workspace):
    workspace.write("""
        //@ kernels.c
        __kernel void bad(__global int *a) { a[0] = @{oops@}; }
        //@ host.c
        #include <stdio.h>
        const char *message = "the kernel failed";
        int main(void) { return kernel_count(); }
        //@ convolution.c
        #include "convolution.h"
        struct kernel *kernel_new(int n) { return malloc(n); }
        static kernel make_gauss(int n) { return table[n]; }
        """)
    outcome = oclsp("check", "--format", "json")
    expect_marked(outcome, workspace)
    assert (outcome.status, list(states(outcome))) == (1, ["kernels.c"])


PIECE = "//@ verlet.cc\nKERNEL void step(GLOBAL int *v) { v[0] = @{gian@}; }\n"


@pytest.mark.parametrize("arguments, status", [([], 0), (["--strict"], 2), (["verlet.cc"], 2)])
def test_a_c_file_whose_kernel_macro_is_undefined_is_said_to_be_not_checked(
        oclsp, workspace, arguments, status):
    workspace.write(f"//@ main.cl\n{GOOD}{PIECE}")
    outcome = oclsp("check", "--format", "json", *arguments)
    [warning] = outcome.json()["diagnostics"]
    assert (warning["file"], warning["code"], warning["endColumn"]) == ("verlet.cc", "not-checked", 7)
    assert "'KERNEL'" in warning["message"]
    assert (outcome.status, states(outcome)["verlet.cc"]) == (status, "not checked")


@pytest.mark.parametrize("others, arguments", [
    ("", ["-DKERNEL=kernel", "-DGLOBAL=global", "verlet.cc"]),
    ('//@ oclsp.json\n{"programs": [{"files": "*.cc", "defines": {"KERNEL": "kernel", "GLOBAL": "global"}}]}',
     []),
    ('//@ main.cl\n#define KERNEL kernel\n#define GLOBAL global\n#include "verlet.cc"\n', [])],
    ids=["flags", "entry", "includer"])
def test_it_is_checked_once_something_defines_the_macro(oclsp, workspace, others, arguments):
    workspace.write(PIECE + others)
    outcome = oclsp("check", "--format", "json", *arguments)
    assert outcome.json()["diagnostics"] == expect_marked(outcome, workspace)


@pytest.mark.parametrize("head", ['#include "api.h"', '#include "absent.h"', "#include <stdio.h>"])
def test_a_hosts_macro_with_that_word_is_left_alone(oclsp, workspace, head):
    workspace.write(f"//@ main.cl\n{GOOD}//@ api.h\n#define KERNEL_API\n"
                    f"//@ host.c\n{head}\nKERNEL_API void start(int *global) {{}}\n")
    outcome = oclsp("check", "--format", "json", "--strict")
    assert (outcome.status, states(outcome)) == (0, {"main.cl": "checked"})


@pytest.mark.parametrize("settings", [{}, {"programs": [{"files": "**/*.cl"}]}], ids=["folder", "wildcard"])
def test_files_that_macos_and_emacs_leave_are_passed_over(oclsp, workspace, settings):
    workspace.write(GOOD)
    workspace.write_file("oclsp.json", json.dumps(settings))
    for name in ("._main.cl", "__MACOSX/._main.cl"):
        workspace.write_file(name, b"\0\5\x16\7\0\2\0\0Mac OS X        \0\2")
    workspace.write_file(".#main.cl", "user@machine.1234")
    outcome = oclsp("check", "--format", "json")
    assert (outcome.status, states(outcome)) == (0, {"main.cl": "checked"})


@pytest.mark.parametrize("name, text", [
    ("host.c", "#include <stdio.h>\nint main(void) { return 0; }\n"),
    ("unused.h", "int helper(void);\n"),
    ("run.py", 'import pyopencl\nprint(pyopencl.get_platforms())\n'),
    ("run", f'#!/usr/bin/env python3\nSOURCE = """\n{GOOD}"""\n'),
    ("Main.java", "class Main { static void main(String[] words) {} }\n"),
    ("notes.txt", "Nothing to build.\n"),
    ("lisp.cl", ";; Lisp.\n(defun one () 1)\n"),
])
def test_a_named_file_that_is_no_kernel_fails_the_check_with_no_error(oclsp, workspace, name, text):
    workspace.write(GOOD)
    workspace.write_file(name, text)
    outcome = oclsp("check", "--format", "json", "main.cl", name)
    [found] = outcome.json()["diagnostics"]
    assert (found["file"], found["severity"], found["code"]) == (name, "warning", "not-checked")
    assert (outcome.status, states(outcome)) == (2, {"main.cl": "checked", name: "not checked"})


def test_an_error_decides_the_status_of_a_named_file_whose_kernels_are_skipped(oclsp, workspace):
    workspace.write("#ifndef WIDE\n#error set WIDE\n#else\nkernel void run(void) {}\n#endif\n")
    assert oclsp("check", "main.cl").status == 1


def test_a_named_kernel_is_checked_whatever_its_ending(oclsp, workspace):
    workspace.write("//@ blur.txt\nkernel void run(global int *v) { v[0] = @{gain@}; }\n")
    expect_marked(oclsp("check", "--format", "json", "blur.txt"), workspace)


def test_naming_an_excluded_file_fails_only_if_nothing_else_is_checked(oclsp, workspace):
    workspace.write(f'{GOOD}//@ old.cl\nbroken\n//@ oclsp.json\n{{"exclude": ["old.cl"]}}')
    assert (oclsp("check", "main.cl", "old.cl").status, oclsp("check", "old.cl").status) == (0, 2)


@pytest.mark.parametrize("arguments, drivers, reason", [
    (["--options=-cl-no-such-option"], None, "-cl-no-such-option"),
    ([], [], "No OpenCL device"),
    (["missing.cl"], None, "missing.cl"),
    (["--strict"], None, "OP_BLUR"),
])
def test_sarif_says_why_it_failed_and_places_every_result(oclsp, workspace, arguments, drivers, reason):
    workspace.write(GOOD + SKIPPED)
    outcome = oclsp("check", "--format", "sarif", *arguments, drivers=drivers)
    [run] = outcome.json()["runs"]
    [invocation] = run["invocations"]
    assert (outcome.status, invocation["executionSuccessful"]) == (2, False)
    assert any(reason in each["message"]["text"] for each in invocation["toolExecutionNotifications"])
    assert all(result["locations"][0]["physicalLocation"] for result in run["results"])


@pytest.mark.parametrize("arguments", [
    ["check", "--format", "sarif"], ["check", "--format", "json"], ["check"], ["devices"], ["doctor"],
    ["explain", "build.log", "--source", "main.cl", "--format", "json"], ["--version"], ["check", "--help"],
], ids=" ".join)
def test_results_that_cannot_be_written_fail_the_command(workspace, make_env, arguments):
    workspace.write(GOOD + SKIPPED + "//@ build.log\n")
    with open("/dev/full", "w") as full:
        ended = subprocess.run([*OCLSP, *arguments], stdout=full, stderr=subprocess.PIPE, text=True,
                               cwd=workspace.root, env=make_env())
    cause = "disk full" if UNDER_WINE else "no space left"
    assert ended.returncode == 2 and f"cannot write to standard output: {cause}" in ended.stderr


def test_sarif_does_not_put_a_warning_of_its_own_down_to_the_compiler(oclsp, workspace):
    workspace.path("main.cl").write_bytes("kernel void run(global int *v) { v[0] = 1; }".encode("utf-16"))
    [run] = oclsp("check", "--format", "sarif", "--no-link").json()["runs"]
    [rule] = run["tool"]["driver"]["rules"]
    assert rule["id"] == "encoding" and rule["shortDescription"]["text"].startswith("oclsp gives")
