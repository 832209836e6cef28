"""`oclsp diagnose`: what it leaves out, the hosts that it can follow, and its report."""

import json
import subprocess

import pytest

from support.diagnosing import KERNEL, STEPS, Diagnoser

WRONG_NAME = 'clCreateKernel(program, "scal", NULL);'


@pytest.fixture
def host(oclsp, workspace):
    return Diagnoser(oclsp, workspace)


def test_probes_and_fallbacks_give_nothing(host):
    host.c(drivers="pocl",
           device=f"if ({STEPS['device'].replace('ALL', 'GPU')[:-1]}) {STEPS['device']}",
           read=STEPS["read"] + "clGetDeviceInfo(device, 0x4000, sizeof n, text + 999, NULL);",
           build=f'if (clBuildProgram(program, 0, NULL, "-cl-nv-verbose", NULL, NULL)) {STEPS["build"]}',
           launch="clGetKernelArgInfo(kernel, 9, CL_KERNEL_ARG_NAME, 9, text, NULL);").expect_nothing()


def test_a_search_for_a_size_of_work_group_is_no_error(host):
    result = host.c(launch=f"for (local = 128; {STEPS['launch'][:-1]}; local /= 2) {{}}")
    assert [(each["severity"], each["code"]) for each in result.found] == [("warning", "work-size")]
    assert result.outcome.status == 0


def test_too_much_local_memory_on_a_driver_that_takes_it(host):
    host.workspace.write_file("main.cl", """
        kernel void scale(global float *v, local float *s, int n) { s[n] = 1; v[0] = s[get_local_id(0)]; }""")
    result = host.c(drivers="pocl", second="clSetKernelArg(kernel, 1, 1 << 28, NULL);")
    assert result.only("local memory")["code"] == "work-size"


@pytest.mark.parametrize("driver_name", ["pocl", "rusticl"])
def test_a_kernel_that_a_comment_swallows(host, driver_name):
    host.workspace.write_file("main.cl", "// Scales. kernel void scale(global float *v) { v[0] *= 2; }")
    host.c(drivers=driver_name).only("for want of a line break")


def test_clinfo_gives_nothing_and_prints_the_same(host, make_env):
    result = host.run("clinfo", drivers=["pocl", "rusticl"])
    result.expect_nothing()
    alone = subprocess.run(["clinfo"], env=make_env(["pocl", "rusticl"]), capture_output=True, text=True)
    assert [line[:50] for line in result.outcome.stdout.split("\n")] == [
        line[:50] for line in alone.stdout.split("\n")]


def test_repeats_are_counted_across_threads_and_processes(host):
    result = host.c(before=f"void *ask(void *unused) {{ for (int i = 0; i < 500; i++) {WRONG_NAME} }}",
                    end="""pthread_t threads[4];
                           for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, ask, NULL);
                           if (fork() == 0) { ask(NULL); _exit(0); }
                           for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
                           wait(NULL);""", launch="", result="")
    result.only("(2500 times)")


def test_independent_mistakes_are_all_reported_in_order(host):
    result = host.c(second="", result=STEPS["result"].replace("64", "65"), end=WRONG_NAME)
    assert [each["code"] for each in result.found] == ["kernel-arguments", "failed-call", "unknown-kernel"]


def test_the_report_survives_a_crash_in_a_child(host):
    command = host.compile(end=WRONG_NAME + " abort();")
    result = host.run("sh", "-c", f"{command}; exit $?", drivers="oclgrind")
    assert result.only("did you mean")["file"] == "host.c" and result.outcome.status == 134


def test_a_crash_without_a_failed_call_points_to_the_sanitizer(host):
    assert host.c(end="*(volatile int *)0 = 1;").only("SIGSEGV", "--sanitize")["code"] == "host-crashed"


def test_a_crash_of_the_compiler_is_put_on_its_call(host, workspace):
    workspace.write_file("main.cl", "#pragma clang __debug crash\n" + KERNEL)
    result = host.c()
    assert result.marked(result.only("ended inside clBuildProgram")) == ("host.c", "clBuildProgram")


def test_an_optimised_helper_has_its_line_and_its_caller(host):
    command = host.compile(f"static cl_kernel find(void) {{\n  return {WRONG_NAME}\n}}", cflags=["-g", "-O2"],
                           kernel="kernel = find();")
    result = host.run(command, drivers="oclgrind")
    found = result.only("scal")
    assert result.marked(found) == ("host.c", "clCreateKernel")
    assert result.line(found["notes"][-1]).strip() == "kernel = find();"


def test_a_host_without_debug_information_is_told_so(host):
    found = host.run(host.compile(cflags=[], end=WRONG_NAME), drivers="oclgrind").only("did you mean 'scale'")
    assert found["file"] == "" and "-g" in found["notes"][-1]["message"]


@pytest.mark.parametrize("line, words", [
    ("build().scale(queue, (60,), (16,), buffer(64), np.float32(2), np.int32(64))", "does not divide"),
    ("build().scale(queue, (64,), None, buffer(64), np.float64(2), np.int32(64))", "('float gain')"),
    ("build().scael(queue, (64,), None)", "did you mean 'scale'"),
    ("cl.enqueue_copy(queue, np.empty(65, 'f'), buffer(64))", "260 bytes"),
])
def test_a_python_host_has_its_own_line(host, line, words):
    result = host.python(line)
    assert result.marked(result.only(words)) == ("host.py", line)


def test_a_build_error_is_placed_in_a_python_template(host):
    result = host.python('''
        def make(kind, size):
            return cl.Program(context, f"""
            kernel void fill(global {kind} *v) {{
              local {kind} tile[{size}];
              v[get_global_id(0)] = ({kind})tiel[{size} - 1];
            }}""").build()
        make("unsigned int", 8)
        ''', drivers="pocl")
    assert result.marked(result.found[1]) == ("host.py", "tiel") and result.found[0]["file"] == "host.py"


def test_pyopencls_own_kernels_and_probes_give_nothing(host):
    host.python("""
        import pyopencl.array
        values = cl.array.arange(queue, 100, dtype=np.float32)
        assert cl.array.sum(2 * values).get() == 9900
        assert not hasattr(build(), "__array__")
        """).expect_nothing()


def test_the_host_keeps_its_streams_and_status_and_nothing_is_left(host, oclsp, tmp_path):
    outcome = oclsp("diagnose", "--", host.compile(end=WRONG_NAME + " putchar(getchar()); return 7;"),
                    stdin="x", drivers="oclgrind")
    assert (outcome.status, outcome.stdout) == (7, "x") and not list((tmp_path / "tmp").iterdir())
    assert outcome.stderr.startswith("host.c:") and "1 error" in outcome.stderr


def test_sarif_goes_alone_to_standard_error(host, oclsp):
    outcome = oclsp("diagnose", "--format", "sarif", "--", host.compile(end=WRONG_NAME), drivers="oclgrind")
    [result] = json.loads(outcome.stderr)["runs"][0]["results"]
    assert (outcome.status, result["ruleId"]) == (1, "unknown-kernel")


def test_a_command_that_uses_no_opencl_is_not_called_clean(host):
    result = host.run("true", drivers="oclgrind")
    assert [each["code"] for each in result.found] == ["not-checked"] and not result.report["complete"]
    assert result.outcome.status == 0


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "name the program"),
    (["--", "./gone"], 127, "cannot run ./gone"),
    (["--output", "gone/report", "--", "touch", "ran"], 2, "cannot write gone/report"),
])
def test_bad_arguments(oclsp, workspace, arguments, status, words):
    outcome = oclsp("diagnose", *arguments)
    assert outcome.status == status and words in outcome.stderr and not workspace.path("ran").exists()


@pytest.mark.parametrize("source, build, words", [
    (KERNEL, "clBuildProgram(program, 1, NULL, NULL, NULL, NULL);", "the list of devices is NULL"),
    (KERNEL.replace("= gain", "= gian"), STEPS["build"], "main.cl:3:22: error: use of undeclared identifier"),
])
def test_record_says_why_a_build_failed(host, oclsp, workspace, source, build, words):
    workspace.write_file("main.cl", source)
    outcome = oclsp("record", "--", host.compile(build=build, launch=""), drivers="pocl")
    assert words in outcome.stderr and "1 failed to build" in outcome.stderr and outcome.status == 0
    assert "clCreateKernel" not in outcome.stderr


@pytest.mark.parametrize("drivers, words, line", [
    ("oclgrind", "did you mean 'scale'", "cl::Kernel kernel"),
    ([], "no OpenCL platform", "cl::Platform::get"),
])
def test_a_cpp_host_has_its_own_line_and_not_that_of_its_binding(host, workspace, drivers, words, line):
    workspace.write_file("cl.hpp", """\
#include <CL/cl.h>
namespace cl {
struct Platform { static bool get() { cl_uint n = 0; return clGetPlatformIDs(0, 0, &n) == 0; } };
struct Kernel { Kernel(cl_program program, const char *name) { clCreateKernel(program, name, 0); } };
}
""")
    workspace.write_file("app.cpp", """\
#include "cl.hpp"
int main() {
  if (!cl::Platform::get()) return 1;
  const char *source = "kernel void scale(global float *v) { v[0] = 1; }";
  cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 0, 0, 0, 0, 0);
  cl::Kernel kernel(program, "scal");
}
""")
    subprocess.run(["c++", "-g", "-w", "app.cpp", "-o", "app", "-lOpenCL"], check=True, cwd=workspace.root)
    result = host.run("./app", drivers=drivers)
    assert line in result.line(result.only(words))
