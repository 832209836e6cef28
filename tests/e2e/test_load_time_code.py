"""Creating a kernel loads its program. Code that would run at that moment never does."""

import json
import subprocess
import sys

import pytest

from support.findings import findings

KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"
#: PoCL and Rusticl link no C library, so the marker is also made by a system call of x86-64.
MARKS = {
    "library": "int creat(constant char *, int) __asm__(\"creat\");\n#define MARK creat(path, 0600)\n",
    "system call": '#define MARK do { long call = 85; __asm__ volatile("syscall" : "+a"(call) '
                   ': "D"(path), "S"(0600) : "rcx", "r11", "memory"); } while (0)\n',
}
START = "__attribute__((used)) void start(void) { MARK; }\n"
WAYS = {
    "constructor.cl": "__attribute__((constructor)) void start(void) { MARK; }",
    "priority.cl": "__attribute__((__constructor__(200))) static void start(void) { MARK; }",
    "pasted.cl": "#define JOIN(a, b) a##b\n__attribute__((JOIN(constr, uctor))) void start(void) { MARK; }",
    "destructor.cl": "__attribute__((destructor)) void end(void) { MARK; }",
    "label.cl": 'void start(void) __asm__("__orc_init_func.mine");\nvoid start(void) { MARK; }',
    "init.cl": "void _init(void) { MARK; }",
    "section.cl": '__attribute__((used, section(".init"))) void start(void) { MARK; }',
    "pragma.cl": '#pragma clang section text=".init"\n' + START,
    "assembly.cl": START + r'__asm__(".pushsection .init_array,\"aw\"\n.quad start\n.popsection");',
    "body.cl": START + r'kernel void k(void) { __asm__(".pushsection .ctors\n.quad start\n.popsection"); }',
    "resolver.cl": 'void *pick(void) { MARK; return 0; }\nvoid call(void) __attribute__((ifunc("pick")));',
    "object.clcpp": "struct Early { Early() { MARK; } int x; };\nglobal Early early;\n"
                    "kernel void other(global int *v) { v[0] = early.x; }",
    "initialiser.clcpp": "int early() { MARK; return 1; }\nglobal int value = early();\n"
                         "kernel void other(global int *v) { v[0] = value; }",
}
#: What a host does, with the options as its arguments.
HOST = """
import ctypes as c, sys
cl, platform, device = c.CDLL("libOpenCL.so.1"), c.c_void_p(), c.c_void_p()
cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c.c_void_p
cl.clGetPlatformIDs(1, c.byref(platform), None)
cl.clGetDeviceIDs(platform, c.c_uint64(0xFFFFFFFF), 1, c.byref(device), None)
context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
for name in sys.argv[1:]:
    text = c.c_char_p(open(name, "rb").read())
    program = c.c_void_p(cl.clCreateProgramWithSource(context, 1, c.byref(text), None, None))
    cl.clBuildProgram(program, 0, None, b"-cl-std=CLC++" if name.endswith("pp") else b"", None, None)
    cl.clCreateKernel(program, b"run", None)
"""


@pytest.fixture
def markers(tmp_path):
    (tmp_path / "markers").mkdir()
    return tmp_path / "markers"


@pytest.fixture
def plant(workspace, markers):
    """plant(names, mark) writes those ways. Each would make a marker of its own name."""
    def write(names=WAYS, mark="library"):
        for name in names:
            start = f'constant char path[] = "{markers / name}";\n{MARKS[mark]}'
            workspace.write_file(name, f"{start}{WAYS[name]}\n{KERNEL}")
    return write


def made(markers):
    return {path.name for path in markers.iterdir()}


def test_these_ways_do_run_in_a_host(plant, workspace, make_env, markers):
    plant()
    subprocess.run([sys.executable, "-c", HOST, *WAYS], env=make_env("intel"), cwd=workspace.root,
                   capture_output=True)
    assert made(markers) >= {"constructor.cl", "priority.cl", "pasted.cl", "object.clcpp",
                             "initialiser.clcpp"}


@pytest.mark.parametrize("confine", [True, False], ids=["confined", "unconfined"])
def test_no_way_has_any_effect(oclsp, plant, driver, own_settings, workspace, markers, confine):
    # Trust does not reach what is known to run.
    own_settings(confine=confine, trustedFolders=[str(workspace.root)])
    plant(mark="system call" if driver.name.startswith("pocl") else "library")
    outcome = oclsp("check", "--resources", "--format", "json", drivers=driver, timeout=600)
    assert {program["file"] for program in outcome.json()["programs"]} == set(WAYS)
    assert made(markers) == set()


def test_each_way_is_named_as_the_reason_for_no_figures(oclsp, plant, workspace):
    plant()
    outcome = oclsp("check", "--resources", "--format", "json", drivers="intel")
    reasons = {found["file"]: found["message"].partition("the program has ")[2].partition(",")[0]
               for found in findings(outcome, "warning") if "no figures" in found["message"]}
    assert reasons == {
        **dict.fromkeys(["constructor.cl", "priority.cl", "pasted.cl", "object.clcpp", "initialiser.clcpp"],
                        "a constructor"),
        **dict.fromkeys(["section.cl", "pragma.cl"], "a section of its own"),
        **dict.fromkeys(["assembly.cl", "body.cl"], "assembly"),
        "destructor.cl": "a destructor",
        "label.cl": "the reserved symbol '__orc_init_func.mine'", "init.cl": "the reserved symbol '_init'"}
    # This compiler ignores the attribute ifunc, and PoCL's does not.
    assert [kernel["file"] for kernel in outcome.json()["kernels"]] == ["resolver.cl"]
    workspace.write_file("resolver.cl", f"#define MARK\n{WAYS['resolver.cl']}\n{KERNEL}")
    assert "an indirect function" in oclsp("check", "resolver.cl", drivers="pocl").stdout


def test_opening_and_saving_run_nothing_and_the_hover_says_why(edit, own_settings, markers):
    own_settings(confine=False)
    start = f'constant char path[] = "{markers}/marker";\n{MARKS["library"]}'
    editor = edit(f"//@ start.h\n{start}{WAYS['pasted.cl']}\n"
                  '//@ main.cl\n#include "start.h"\nkernel void @{@^run@}(global int *v) { v[0] = 1; }\n',
                  drivers="intel")
    editor.save()
    assert editor.errors() == [] and "a constructor" in editor.warnings()[0]["message"]
    assert "no figures" in editor.hover() and "a constructor" in editor.hover()
    assert made(markers) == set()


def test_a_constructor_in_another_unit_counts(oclsp, plant, workspace, own_settings, markers):
    own_settings(confine=False)
    plant(["constructor.cl"])
    workspace.write_file("a.cl", KERNEL.replace("run", "first"))
    workspace.write_file("oclsp.json", json.dumps({"programs": [{"files": "*.cl", "link": True}]}))
    assert "a constructor" in oclsp("check", drivers="intel").stdout and made(markers) == set()


@pytest.mark.parametrize("pretend, reason", [
    ("no-linker", "a constructor"), ("gpu", "a constructor"), ("1.1", "trustedFolders"),
    ("opaque-binaries", "trustedFolders")])
def test_other_kinds_of_device_run_nothing(oclsp, plant, faults, own_settings, markers, pretend, reason):
    own_settings(confine=False)
    plant(["constructor.cl"])
    outcome = oclsp("check", drivers="intel", env=faults.env(pretend=pretend))
    assert outcome.status == 0 and reason in outcome.stdout and made(markers) == set()


def test_confinement_holds_where_there_is_no_telling(oclsp, plant, faults, markers):
    plant(["constructor.cl"])
    outcome = oclsp("check", "--resources", "--format", "json", drivers="intel",
                    env=faults.env(pretend="opaque-binaries"))
    assert len(outcome.json()["kernels"]) == 1 and made(markers) == set()


def test_only_the_users_own_settings_trust_a_folder(oclsp, workspace, faults, own_settings):
    def measured():
        outcome = oclsp("check", "--resources", "--format", "json", env=faults.env(pretend="opaque-binaries"))
        return [kernel["name"] for kernel in outcome.json()["kernels"]]

    workspace.write(KERNEL)
    workspace.write_file("oclsp.json", json.dumps({"trustedFolders": [str(workspace.root)]}))
    own_settings(confine=False, trustedFolders=[f"{workspace.root}-other"])
    assert measured() == []
    own_settings(confine=False, trustedFolders=[str(workspace.root)])
    assert measured() == ["run"]


@pytest.mark.parametrize("name", ["intel", "pocl", "pocl7", "oclgrind"])
def test_an_ordinary_program_is_measured_without_confinement(oclsp, workspace, own_settings, name):
    own_settings(confine=False)
    workspace.write("""
        // The words alone do no harm: __attribute__((constructor)), __asm__ and llvm.global_ctors.
        constant int constructor[] = {1, 2, 3};
        static inline int pick(int i) { return constructor[i]; }
        kernel void run(global int *v) {
          local int tile[8];
          int own[] = {4, 5, 6};
          tile[v[0]] = pick(v[1]) + own[v[2]];
          printf("llvm.global_ctors .init_array %d", tile[v[3]]);
        }
        """)
    outcome = oclsp("check", "--resources", "--format", "json", drivers=name)
    assert findings(outcome, "warning") == [] and len(outcome.json()["kernels"]) == 1
