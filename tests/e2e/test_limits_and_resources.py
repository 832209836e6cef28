"""What a kernel costs, what it may cost, and what differs between devices, on the command line."""

import re

import pytest

from support.findings import findings

BOTH = ["pocl", "intel"]
TILE = """
    kernel void tile(global float *a) {
      local float t[%d];
      t[get_local_id(0)] = a[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      a[1] = t[(int)a[2]];
    }
    """
HALF = """
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float *a) { half h = a[0]; a[0] = h * h; }
    """


@pytest.fixture
def check(oclsp, workspace):
    def run(source, *arguments, severity="error", **options):
        workspace.write(source)
        outcome = oclsp("check", "--format", "json", *arguments, "main.cl", **options)
        assert outcome.status == int(bool(findings(outcome)))
        assert severity == "error" or outcome.status == 0
        return findings(outcome, severity)
    return run


@pytest.fixture
def info(oclsp):
    return lambda driver: oclsp("devices", "--format", "json", drivers=driver).json()["devices"][0]["info"]


def advice(diagnostic):
    return " ".join(note["message"] for note in diagnostic["notes"])


@pytest.mark.parametrize("name", [*BOTH, "rusticl"])
def test_too_much_local_memory(check, info, name):
    allowed = info(name)["CL_DEVICE_LOCAL_MEM_SIZE"]
    [found] = check(TILE % (1 << 24), drivers=name)
    assert (found["line"], found["column"], found["endColumn"]) == (1, 13, 17)
    assert "64 MiB" in found["message"] and f"{allowed} bytes" in found["message"]
    assert check(TILE % (allowed // 4), drivers=name) == []


@pytest.mark.parametrize("name", BOTH)
def test_too_large_a_work_group(check, info, name):
    allowed = info(name)["CL_DEVICE_MAX_WORK_GROUP_SIZE"]
    [found] = check(f"""
        __attribute__((reqd_work_group_size({allowed}, 1, 1))) kernel void fits(global int *a) {{ *a = 1; }}
        __attribute__((reqd_work_group_size(256, 256, 1))) kernel void wide(global int *a) {{ *a = 1; }}
        """, drivers=name)
    assert found["line"] == 2 and re.search(f"'wide'.* 65536 .* {allowed}", found["message"])


#: PoCL launches kernels that go beyond its limits on arguments.
ARGUMENT_SEVERITY = {"pocl": "warning", "intel": "error", "intel-gpu": "error"}


@pytest.mark.parametrize("name", ["pocl", "intel-gpu"])
def test_too_many_constant_arguments(check, info, name):
    allowed = info(name)["CL_DEVICE_MAX_CONSTANT_ARGS"]
    [found] = check("".join(
        f"kernel void k{count}({', '.join(f'constant int *c{index}' for index in range(count))}) {{}}\n"
        for count in (allowed, allowed + 1)), drivers=name, severity=ARGUMENT_SEVERITY[name])
    assert found["line"] == 2 and re.search(f"{allowed + 1} constant .* {allowed}", found["message"])


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("source", [
    "kernel void k(" + ", ".join(f"float16 v{index}" for index in range(128)) + ") {}",
    "typedef struct { float v[2048]; } Big;\nkernel void k(Big big) {}",
    "//@ big.h\n#define N (1 << 10)\nstruct Big { float a[N], b[N]; };\n"
    "//@ main.cl\n#include \"big.h\"\nkernel void k(struct Big big) {}",
], ids=["vectors", "struct", "struct in a header"])
def test_too_many_bytes_of_arguments(check, info, name, source):
    [found] = check(source, drivers=name, severity=ARGUMENT_SEVERITY[name])
    allowed = info(name)["CL_DEVICE_MAX_PARAMETER_SIZE"]
    assert re.findall(r"(\d+) bytes", found["message"]) == ["8192", str(allowed)]


def test_a_kernel_that_cannot_be_created_is_an_error_and_the_others_are_measured(edit):
    editor = edit("""
        kernel void @{@^huge@}(global int *v) {
          int t[300000];
          for (int i = 0; i < 300000; i++) t[i] = v[i];
          v[0] = t[v[1]];
        }
        kernel void @^small(global int *v) { v[0] = 1; }
        """, drivers="intel-gpu")
    [error] = editor.expect_marked()
    assert "CL_OUT_OF_RESOURCES" in error["message"]
    assert "no figures" in editor.hover() and "pending" not in editor.hover()
    assert "Private memory" in editor.hover(cursor=1)


def test_the_figures_are_those_of_the_hosts_options(oclsp, workspace):
    workspace.write("""
        kernel void run(global float *v) {
          float t[16];
          for (int i = 0; i < 16; i++) t[i] = v[i];
          v[0] = t[3];
        }
        """)

    def private_bytes(options):
        outcome = oclsp("check", "--resources", "--format=json", f"--options={options}", drivers="intel-gpu")
        return outcome.json()["kernels"][0]["privateBytes"]

    assert private_bytes("-w") == 0 and private_bytes("-cl-opt-disable") >= 64


def test_a_lens_does_not_count_a_local_argument_as_nothing(edit):
    editor = edit("kernel void run(global int *v, local int *t) { t[0] = 1; v[0] = t[1]; }")
    editor.settle()
    [lens] = editor.request("textDocument/codeLens", editor.document())
    assert lens["command"]["title"].startswith("local set by the host")


def test_the_byte_of_local_memory_that_nvidia_always_reports_is_not_shown(oclsp, workspace, faults):
    workspace.write("kernel void run(global int *v) { v[0] = 1; }")
    outcome = oclsp("check", "--resources", "--format", "json", env=faults.env(pretend="nvidia"))
    assert outcome.json()["kernels"][0]["localBytes"] == 0 and faults.events("one local byte")


def test_resources(oclsp, workspace, driver):
    workspace.write(TILE % 256)
    [kernel] = oclsp("check", "--resources", "--format", "json", drivers=driver).json()["kernels"]
    assert (kernel["name"], kernel["file"], kernel["line"]) == ("tile", "main.cl", 1)
    # NVIDIA adds four bytes of its own.
    assert kernel["localBytes"] in {"rusticl": [1024, 2048], "other": [1024, 1028]}.get(driver.name, [1024])
    assert kernel["maxWorkGroupSize"] >= 32 and kernel["device"]


def test_resources_as_a_table(oclsp, workspace):
    workspace.write(TILE % 256)
    heading, row = oclsp("check", "--resources").stdout.splitlines()
    assert row.split()[:2] == ["tile", "main.cl:1"] and row[heading.index("Local"):].startswith("1 KiB")


def test_a_typo_on_two_devices_is_one_diagnostic(check):
    [found] = check("kernel void k(global int *a) { int gain = 1; *a = gian; }", "--device", "all",
                    drivers=BOTH)
    assert len(found["devices"]) == 2 and "only on" not in found["message"]


def test_half_is_reported_for_pocl_alone(check, info):
    [found] = check(HALF, "--device", "all", drivers=BOTH)
    assert found["devices"] == [info("pocl")["CL_DEVICE_NAME"]] and "only on" in found["message"]
    assert re.search(r"needs cl_khr_fp16, which .*PoCL.* lacks.* available on .*Intel", advice(found))


def test_a_selector_that_matches_nothing_lists_the_choices(oclsp, workspace):
    workspace.write(HALF)
    outcome = oclsp("check", "--device", "abacus", drivers=BOTH)
    said = outcome.stdout + outcome.stderr
    assert outcome.status == 2 and all(word in said for word in ("abacus", "PoCL", "Intel"))


@pytest.mark.parametrize("source", [
    "kernel void k(global int *a) { a[get_global_linear_id()] = 1; }",
    "global int counter;\nkernel void k(global int *a) { *a = counter; }",
    "void f(int *p) {}\nkernel void k(global int *a) { f(a); }",
    "kernel void k(global atomic_int *a) {}",
])
def test_the_language_version_that_is_advised_works(check, source):
    found = check(source, "--no-link", drivers="intel")
    [option] = set(re.findall(r"-cl-std=CL\d\.\d", " ".join(map(advice, found))))
    assert check(source, "--no-link", f"--options={option}", drivers="intel") == []


def test_each_device_keeps_its_own_advice(check):
    [found] = check("kernel void k(read_write image2d_t image) {}", "--no-link", "--device", "all",
                    drivers=["rusticl", "intel"])
    assert "(rusticl) lacks" in advice(found) and "Add -cl-std=CL2.0" in advice(found)


def test_a_note_in_the_drivers_own_header_is_not_placed_in_the_file(check):
    [found] = check("kernel void k(global int *a) { *a = work_group_reduce_add(1); }\n\n// The end.\n",
                    "--no-link", drivers="intel")
    assert {note["line"] for note in found["notes"]} == {1}
