"""`oclsp explain` finds the build log in all that a host printed. The samples are model-written, in the
shapes that public bug reports show."""

import json

import pytest

SOURCE = """\
// Sums a row.

kernel void total(global float *row, int count) {
  int spare = count;
  row[0] = row[1] * wieght;
  printf("error: %d\\n", cuont);
}
"""

WEIGHT = "use of undeclared identifier 'wieght'"
COUNT = "use of undeclared identifier 'cuont'"
ECHOES = ["  row[0] = row[1] * wieght;", '  printf("error: %d\\n", cuont);']
CARETS = [" " * 20 + "^", " " * 24 + "^"]

#: Those that echo the source have lines that are off, as when the host puts text before the file.
LOGS = {
    "clang": f"<kernel>:15:21: error: {WEIGHT}\n{ECHOES[0]}\n{CARETS[0]}\n"
             f"<kernel>:16:25: error: {COUNT}\n{ECHOES[1]}\n{CARETS[1]}\n",
    "gutter": f"1:15:21: error: {WEIGHT}\n   15 | {ECHOES[0]}\n      | {CARETS[0]}~~~~~\n"
              f"1:16:25: error: {COUNT}\n   16 | {ECHOES[1]}\n      | {CARETS[1]}~~~~\n2 errors generated.\n",
    "pocl": f"error: /home/u/.cache/pocl/tempfile_1.cl:5:21: {WEIGHT}\n"
            f"error: /home/u/.cache/pocl/tempfile_1.cl:6:25: {COUNT}\n",
    "edg": "".join(f'"C:\\temp\\new\\OCL7.cl", line {15 + index}: error: use of undeclared\n'
                   f"          identifier '{name}'\n  {ECHOES[index]}\n  {CARETS[index]}\n\n"
                   for index, name in enumerate(["wieght", "cuont"])),
}


def each_line(prefix):
    return lambda log: "".join(prefix.format(n=998 + number) + line + "\n"
                               for number, line in enumerate(log.splitlines()))


def around(before, after="", quote=str):
    return lambda log: before + quote(log) + after


def records(make):
    return lambda log: "".join(json.dumps(make(line)) + "\n" for line in log.splitlines())


#: These say nothing of their own about the build.
LOGGERS = {
    "pytest": each_line("E       "),
    "ctest": each_line("7: "),
    "seconds": each_line("   {n}.4861 [builder] "),
    "github": each_line("2026-03-04T05:06:07.{n}Z "),
    "buildkit": each_line("#12 {n}.1 "),
    "compose": each_line("worker-1  | "),
    "visual-studio": each_line("2>"),
    "logcat": each_line("03-04 05:06:07.{n}  4411  4420 E Renderer : "),
    "logcat-brief": each_line("E/native  ( 4411): "),
    "logcat-studio": each_line("2026-03-04 05:06:07.{n} 4411-4420/org.example.app W/gpu: "),
    "glog": each_line("E0304 05:06:07.000{n}  4411 program.cc:88] "),
    "syslog": each_line("Mar  4 05:06:07 box render[4411]: "),
    "python-logging": each_line("2026-03-04 05:06:07,{n} - gpu - INFO - "),
    "colours": each_line("\x1b[32m[05:06:07]\x1b(B\x1b[m "),
    "json": around('{"level":"error","ts":1.5,"msg":', ',"caller":"gpu/build.go:40"}', json.dumps),
    "json-escaped-tags": lambda log: json.dumps({"log": "\x1b[1m" + log}).replace("<", "\\u003c"),
    "json-twice": lambda log: json.dumps({"message": "Log(" + json.dumps(log) + ")"}),
    "json-lines": records(lambda line: {"level": "info", "message": line}),
    "docker": records(lambda line: {"log": line + "\n", "stream": "stderr"}),
    "logfmt": around("time=2026-03-04T05:06:07Z level=info msg=", " device=0", json.dumps),
    "python-bytes": lambda log: repr(log.encode()),
    "python-list": lambda log: f"[(<Device 'A' on 'B'>, {log!r}), (<Device 'C' on 'B'>, {log!r})]",
    "node": lambda log: " +\n".join("    " + repr(line + "\n") for line in log.splitlines()),
    "no-quotes": lambda log: log.replace("\\", "\\\\").replace("\n", "\\n"),
}

#: These say that the build failed.
HOSTS = {
    "pyopencl": around(
        'Traceback (most recent call last):\n  File "run.py", line 9, in <module>\n    raise err\n'
        "pyopencl._cl.RuntimeError: clBuildProgram failed: BUILD_PROGRAM_FAILURE\n\n"
        "Build on <pyopencl.Device 'A' on 'B' at 0x1>:\n\n", "\n(options: -I /usr/lib/cl)\n"),
    "rust": around("thread 'main' panicked at src/main.rs:8:5:\ncalled `Result::unwrap()` on an `Err` value: "
                   "BuildLog(", ")\nnote: run with `RUST_BACKTRACE=1` to display a backtrace\n", json.dumps),
    "cargo": around("thread 'sums' panicked at 'no program: Build(",
                    ")', src/lib.rs:8:5\nerror: test failed, to rerun pass `--lib`\n", json.dumps),
    "java": around('Exception in thread "main" org.example.CLException: CL_BUILD_PROGRAM_FAILURE\n'
                   "Build log for device 0:\n", "\tat org.example.Gpu.build(Gpu.java:40)\n"),
    "same-line": around("ERROR: Failed to build program executable - Build program failure: ",
                        "ERROR: Falling back to the CPU\nWARNING: this will be slow\n"),
    "gtest": around("gpu_test.cpp:31: error: Value of: built\nError: gpu.c:12: could not build\n"),
    "callback": around("OpenCL error: [CL_BUILD_ERROR] : the driver returned (-2)\n",
                       "Error: kernel launch skipped\n"),
}


@pytest.fixture
def explain(oclsp, workspace):
    workspace.write_file("sums.cl", SOURCE)

    def run(output):
        outcome = oclsp("explain", "-", "--source", "sums.cl", "--format", "json", stdin=output, drivers=[])
        found = outcome.json()["diagnostics"]
        assert outcome.status == int(any(each["severity"] == "error" for each in found))
        return found
    return run


def brief(found):
    return [(each["severity"], each["line"], each["column"], each["message"], each["notes"])
            for each in found]


@pytest.mark.parametrize("host", [*LOGGERS, *HOSTS])
def test_only_the_compilers_errors_are_given(explain, host):
    for log in LOGS.values():
        found = explain({**LOGGERS, **HOSTS}[host](log))
        assert brief(found) == [("error", 5, 21, WEIGHT, []), ("error", 6, 25, COUNT, [])]


WARNING = "<kernel>:4:7: warning: unused variable 'spare'\n  int spare = count;\n      ^\n"


@pytest.mark.parametrize("logger", LOGGERS)
def test_a_logger_does_not_make_a_good_build_fail(explain, logger):
    assert [each["severity"] for each in explain(LOGGERS[logger](WARNING))] == ["warning"]
    assert explain(LOGGERS[logger]("Compilation started\nCompilation done\n")) == []


@pytest.mark.parametrize("host", [*HOSTS.values(), around("Error building: "), around("RuntimeError: "),
                                  around("clBuildProgram failed (-11): "),
                                  around('{"status":"CL_BUILD_PROGRAM_FAILURE","log":', "}", json.dumps)])
def test_a_warning_does_not_explain_a_failure(explain, host):
    found = explain(host(WARNING))
    assert [(each["severity"], each["line"]) for each in found[:1]] == [("warning", 4)]
    assert [each["severity"] for each in found[1:]] == ["error"]


@pytest.mark.parametrize("output", [
    "0.1 [cache] failed to open a cached binary, compiling the source\n0.2 [gpu] successfully built program",
    "clBuildProgram returned CL_SUCCESS\nBuild log:\n\nmax error: 1.5e-07\n",
    "INFO:root:Kernel compiled in 0.3 s\n",
    "Using device 0\nBuild log:\n\nResult: 42\n",
    "Build status: 0\nBuild log:\nvendor's remark\n",
    "Build succeeded.\nError: clEnqueueNDRangeKernel failed\nerror: test failed\n",
    "gpu.py:9: CompilerWarning: Non-empty compiler output encountered.\n  warn(text, CompilerWarning)\n",
    "Loaded /src/failed/error.cl\nAll 12 tests passed, 0 failed\n",
    'Build log:\n\nSource:\n  printf("error: %d\\n", n);\n',
    'Build log:\n\nSource:\n  int error = -11;\n  puts("build failed");\n  // build failed\n',
    "100% tests passed, 0 tests failed out of 4",
    "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
    "kernels: ok=4 failed=0 errors=0",
    "Finished with no build errors",
    "clBuildProgram: error code = CL_SUCCESS",
    "Kernel error norm is 1.2e-6, offset -11",
    "Compilation done\nmax abs error 3e-7",
    "Compilation done\nThe error stays within bounds",
    "libEGL warning: failed to open /dev/dri/card0\nCompilation done",
    "Compilation started\nlibEGL warning: failed to open /dev/dri/card0\nCompilation done",
])
def test_nothing_says_that_the_build_failed(explain, output):
    assert explain(output) == []


@pytest.mark.parametrize("line", ["L2 error norm is 1.2e-6", "Failed to open the window"])
def test_a_warning_and_a_failure_of_something_else_give_no_error(explain, line):
    assert [each["severity"] for each in explain(WARNING + line)] == ["warning"]


@pytest.mark.parametrize("line", [
    "clBuildProgram failed (status != CL_SUCCESS)",
    "clBuildProgram failed: got -11, expected CL_SUCCESS",
    "clBuildProgram returned -6, expected CL_SUCCESS",
    "app: gpu.c:31: main: Assertion `clBuildProgram(p, 1, &d, 0, 0, 0) == CL_SUCCESS' failed.",
    "Build failed with 0 errors logged",
    "Build failed: 0 errors, 0 warnings",
    "Build failed: 0 error(s)",
    "Assertion failed: CL_SUCCESS == clBuildProgram(p, 1, &d, 0, 0, 0)",
    "Device 0 failed to build the program",
    "clBuildProgram failed with -11;",
    "clBuildProgram failed, status=-11;",
    "clBuildProgram: err = -11;",
    "Program 2: error -11",
])
def test_words_of_success_do_not_hide_a_failed_build(explain, line):
    for before in ["", "Compilation started\n", "Program 1 built successfully\n"]:
        [found] = explain(before + line)
        assert found["message"].startswith("The build failed") and line in found["message"]


@pytest.mark.parametrize("output, carried", [
    ("Build log:\nThe frobnicator is out of widgets", "out of widgets"),
    ("Loading done\nBuild log:\n\nUnsupported image format in use", "Unsupported image"),
    ("Compilation started\nAn invalid option was specified.", "invalid option"),
    ("a.cl built successfully\nBuild log:\nError:E013:Insufficient Private Resources!", "Private Resources"),
    ("0.1 [gpu] successfully built program\n0.2 [gpu] could not build program: -11", "could not build"),
    ("0.2 [gpu] BUILD STATUS: -2\n0.2 BUILD LOG:\n0.3 \n", "STATUS: -2"),
    ("Compilation started\nError: out of memory", "out of memory"),
    ("Loading done\nBuild log:\n\nError: out of memory", "out of memory"),
    ("Loading done\nbuild/link failed", "link failed"),
    ("Loading done\nSegmentation fault (core dumped)", "Segmentation fault"),
    ("Loading done\nKernels passed: 0 failed: 3", "failed: 3"),
    ("E/gpu( 41): Build failed\nE/gpu( 41): error: unknown argument: '-fast'", "unknown argument"),
])
def test_a_failure_with_no_position_gives_one_error(explain, output, carried):
    [found] = explain(output)
    assert found["severity"] == "error" and carried in found["message"]


@pytest.mark.parametrize("output", [
    "Error: Creating kernel total failed!\nERROR: the sums kernel could not be made",
    "Error compiling program for total.",
    "Error: Kernel 'total' needs more registers than the device has",
])
def test_a_failure_that_names_a_kernel_goes_on_its_name(explain, output):
    [found] = explain(output)
    assert (found["line"], found["column"]) == (3, 13) and output.splitlines()[0] in found["message"]


@pytest.mark.parametrize("output", [
    f"ERROR: [HLS 207-3776] {WEIGHT} (/src/sums.cl:5:21)\nERROR: [v++ 60-592] Failed to finish compilation",
    f"INFO: [v++ 60-1] Running\nERROR: [v++ 207-3776] {WEIGHT}: C:\\work\\sums.cl:5:21",
    f'"/a/long/way/down/su\nms.cl", line 5: error: {WEIGHT}',
    f'"/a/long/way/down/sums.cl",\n          line 5: error: {WEIGHT}',
    f'"/a/long/way/down/sums.cl", line 5:\n          error: {WEIGHT}',
    f"C:\\new\\notes\\sums.cl:5:21: error: {WEIGHT}",
    f"/opt/app/a_copy.cl:5:21: error: {WEIGHT}\n{ECHOES[0]}\n{CARETS[0]}",
    f"/opt/app/a_copy.c:5:21: error: {WEIGHT}\n{ECHOES[0]}\n{CARETS[0]}",
    f"/tmp/dep-4f2a.cl:45:21: error: {WEIGHT}\n{ECHOES[0]}\n{CARETS[0]}",
    f'Err(Build("<source>:5:21: error: {WEIGHT}"))',
])
def test_other_ways_to_give_a_position(explain, output):
    assert brief(explain(output)) == [("error", 5, 21, WEIGHT, [])]


@pytest.mark.parametrize("message", ['"first\\nsecond line\\n"', '"error: too wide"'])
def test_a_string_in_a_compilers_message_stays_as_it_is(explain, message):
    assert brief(explain(f"<kernel>:5:21: error: {message}")) == [("error", 5, 21, message, [])]


@pytest.mark.parametrize("output", [
    "kernels/grain.cl:5:3: error: wrong",
    "error: /tmp/grain.cl:5:3: wrong",
    '"D:\\app\\grain.cl", line 5: error: wrong\n    return x * seed;\n    ^',
    "Build log: grain.cl:5:3: error: wrong\n  int spare = count;\n  ^",
])
def test_an_error_in_another_kernel_file_marks_no_line_of_this_one(explain, output):
    [found] = explain(output)
    assert found["line"] == 1 and "line 5 of" in found["message"] and "grain.cl" in found["message"]


@pytest.mark.parametrize("name", ["main.c", "src/main.cpp", "main.cu"])
@pytest.mark.parametrize("echo", ["", "    3 |   int x;\n      |       ^\n"])
def test_a_host_compilers_warning_marks_no_line_of_the_kernel(explain, name, echo):
    [found] = explain(f"{name}:3:7: warning: unused variable 'x' [-Wunused-variable]\n{echo}")
    assert found["line"] == 1 and "line 3 of main.c" in found["message"]


def test_a_loop_that_amd_could_not_unroll_is_reported_once(explain):
    """As comgr 5.2.3 says it when it compiles, and again when it makes code."""
    text = ("loop not unrolled: the optimizer was unable to perform the requested transformation "
            "[-Wpass-failed=transform-warning]\n")
    [found] = explain(f"/tmp/comgr-e4f3ed/input/CompileSource:3:13: warning: {text}1 warning generated.\n"
                      f"warning: <unknown>:0:0: {text}1 warning generated.\n")
    assert (found["severity"], found["line"]) == ("warning", 3)
    assert len(explain(f"warning: <unknown>:0:0: {text}")) == 1
