"""`oclsp diagnose`: the cause of each kind of failed call, in C hosts on real drivers."""

import subprocess

import pytest

from support.diagnosing import KERNEL, STEPS, Diagnoser

BROKEN = KERNEL.replace("*= gain", "*= gian")
COUNTED = STEPS["program"].replace("NULL", "&length")


@pytest.fixture
def host(oclsp, workspace):
    return Diagnoser(oclsp, workspace)


@pytest.fixture
def running_driver(driver):
    if driver.name == "intel-gpu":
        pytest.skip("this runtime has no GPU to run kernels on")
    return driver


def test_a_right_host_gives_nothing(host, running_driver):
    host.c(drivers=running_driver).expect_nothing()


def test_a_failed_build_is_placed_in_the_file_behind_generated_text(host, workspace, driver):
    workspace.write_file("main.cl", BROKEN)
    result = host.c(drivers=driver, read='strcpy(text, "#define A 1\\n\\n"); '
                                         'fread(text + 13, 1, 999, fopen("main.cl", "r"));',
                    buffer="", result="", end="")
    call, error = result.found
    assert result.marked(call) == ("host.c", "clBuildProgram")
    assert "CL_BUILD_PROGRAM_FAILURE (-11)" in call["message"] and "main.cl:3" in call["message"]
    assert result.marked(error) == ("main.cl", "gian") and "undeclared" in error["message"]


def test_errors_are_placed_in_headers_and_in_the_hosts_strings(host, workspace):
    workspace.write_file("include/util.h", "\nfloat half_of(float x) { return x / tow; }\n")
    result = host.c(drivers="pocl", build=STEPS["build"].replace("NULL", '"-I include"', 1), read=r'''
        source = "#include \"util.h\"\n"
                 "kernel void scale(global float *v, float gain, int n) {"
                 "  v[0] = half_of(gian);"
                 "}";''')
    assert [result.marked(each) for each in result.found] == [
        ("host.c", "clBuildProgram"), ("include/util.h", "tow"), ("host.c", "gian")]


def test_an_error_in_generated_text_is_quoted_at_the_call(host):
    result = host.c(read='sprintf(text, "constant int %s = %s;\\n", "size", "wdith"); '
                         'fread(text + strlen(text), 1, 999, fopen("main.cl", "r"));')
    error = result.found[1]
    assert result.marked(error) == ("host.c", "clBuildProgram")
    assert "line 1 of the source that the host built: constant int size = wdith;" in str(error["notes"])


def test_the_file_that_was_built_is_told_from_its_siblings(host, workspace):
    workspace.write_file("main.cl", KERNEL.replace("gain;", "gain"))
    workspace.write_file("a_right.cl", KERNEL)
    workspace.write_file("a_commented.cl", "// The same tokens.\n" + KERNEL.replace("gain;", "gain"))
    assert [each["file"] for each in host.c().found] == ["host.c", "main.cl"]


@pytest.mark.parametrize("path", ['"../kernels/blur.cl"', '"../kernels/" "blur" ".cl"'])
def test_a_kernel_file_outside_the_working_folder_is_found(host, tmp_path, path):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/blur.cl").write_text(BROKEN.replace("int i =", "size_t i ="))
    host.workspace.path("main.cl").unlink()
    result = host.c(read=STEPS["read"].replace('"main.cl"', path))
    assert result.marked(result.found[1]) == (str(tmp_path / "kernels/blur.cl"), "gian")


def test_a_compile_with_an_embedded_header_and_its_link_give_one_cause(host, workspace):
    workspace.write_file("main.cl", '#include "in.h"\n' + KERNEL)
    result = host.c(drivers="pocl", build='''
        const char *name = "in.h", *body = "float twice(float x) { return x * tow; }";
        cl_program header = clCreateProgramWithSource(context, 1, &body, NULL, NULL);
        clCompileProgram(program, 0, NULL, NULL, 1, &header, &name, NULL, NULL);
        program = clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, NULL);''')
    assert [result.marked(each) for each in result.found] == [("host.c", "clCompileProgram"),
                                                              ("host.c", "tow")]


@pytest.mark.parametrize("drivers", ["pocl", "intel", "rusticl"])
@pytest.mark.parametrize("steps, words", [
    ({"read": ""}, "the source is empty"),
    ({"program": "length = sizeof source; " + COUNTED}, "size of a pointer"),
    ({"program": "length -= 9; " + COUNTED}, "cut short"),
    ({"program": r'strcat(text, "\x90\x1f\xe3U"); ' + STEPS["program"]}, "must end in a NUL"),
    ({"program": 'strcat(text, "xU"); length += 2; ' + COUNTED}, 'followed by garbage, "xU"'),
    ({"read": 'source = "main.cl";'}, "not its name"),
], ids=["empty", "sizeof", "short", "unterminated", "long", "name"])
def test_a_source_that_is_not_what_the_host_meant(host, drivers, steps, words):
    assert host.c(drivers=drivers, **steps).only(words)["code"] == "bad-source"


def test_a_source_that_ends_before_the_wanted_kernel(host, workspace):
    first = "kernel void fill(global float *v) { v[get_global_id(0)] = 1; v[0] = 2; v[1] = 3; }\n"
    workspace.write_file("main.cl", first + KERNEL)
    found = host.c(program=f"length = {len(first)}; " + COUNTED).only("CL_INVALID_KERNEL_NAME", "cut short")
    assert ("main.cl", 2) in [(note["file"], note["line"]) for note in found["notes"]]


@pytest.mark.parametrize("drivers", ["pocl", "intel", "rusticl"])
def test_a_refused_option_is_named(host, drivers):
    options = '"-D A=1 -cl-fast-relaxed-maths"'
    host.c(drivers=drivers, build=STEPS["build"].replace("NULL", options, 1)).only(
        "refuses the option '-cl-fast-relaxed-maths'")


def case(call, *words, drivers="pocl", **steps):
    return pytest.param(call, words, drivers, steps, id=words[-1])


def launch(old, new):
    return STEPS["launch"].replace(old, new)


@pytest.mark.parametrize("call, words, drivers, steps", [
    case("clBuildProgram", "CL_INVALID_VALUE (-30)", "count of devices is 1, but the list of devices is NULL",
         build="clBuildProgram(program, 1, NULL, NULL, NULL, NULL);"),
    case("clBuildProgram", "user_data is given",
         build="clBuildProgram(program, 0, NULL, NULL, NULL, &status);"),
    case("clEnqueueNDRangeKernel", "CL_INVALID_EVENT_WAIT_LIST", "count of events is 1",
         launch=launch("0, NULL, NULL", "1, NULL, NULL"), drivers="intel"),
    case("clEnqueueNDRangeKernel", "the list of events is NULL", "the host ended inside",
         launch=launch("0, NULL, NULL", "1, NULL, NULL"), drivers="oclgrind"),
    case("clCreateKernel", "CL_INVALID_KERNEL_NAME (-46)",
         "no kernel is named 'Scael'; did you mean 'scale'?",
         kernel=STEPS["kernel"].replace("scale", "Scael")),
    case("clCreateKernel", "has not been built", build=""),
    case("clEnqueueNDRangeKernel", "CL_INVALID_KERNEL_ARGS (-52)",
         "argument 1 ('float gain') of the kernel 'scale' is not set", second=""),
    case("clSetKernelArg", "CL_INVALID_ARG_SIZE (-51)", "argument 2 ('int n')",
         "takes 4 bytes, but the host gives it 8 bytes", drivers="intel",
         third="clSetKernelArg(kernel, 2, sizeof length, &length);"),
    case("clSetKernelArg", "argument 0 ('global float *v')", "takes a cl_mem of 8 bytes",
         first="clSetKernelArg(kernel, 0, sizeof data, data);"),
    case("clSetKernelArg", "takes 3 arguments, so it has none with the index 3",
         third="clSetKernelArg(kernel, 3, sizeof n, &n);"),
    case("clEnqueueNDRangeKernel", "CL_INVALID_WORK_GROUP_SIZE (-54)",
         "16 does not divide the global size 60",
         launch="global = 60; " + STEPS["launch"]),
    case("clEnqueueNDRangeKernel", "too large: it has 16384 work-items (128 x 128)", "at most 4096",
         launch="size_t s[] = {128, 128}; " + launch("1, NULL, &global, &local", "2, NULL, s, s")),
    case("clEnqueueNDRangeKernel", "size_t, not of int", drivers="oclgrind",
         launch="int s[] = {1 << 20, 1 << 20}; " + launch("&local", "(size_t *)s")),
    case("clEnqueueNDRangeKernel", "work_dim is 0", launch=launch("1, NULL", "0, NULL")),
    case("clGetDeviceIDs", "CL_DEVICE_NOT_FOUND (-1)", "has no GPU device",
         "'Portable Computing Language', with the CPU",
         device=STEPS["device"].replace("ALL", "GPU")),
    case("clCreateContextFromType", "no accelerator device",
         context="context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, NULL);"),
    case("clCreateBuffer", "CL_INVALID_HOST_PTR", "flags lack CL_MEM_COPY_HOST_PTR",
         buffer=STEPS["buffer"].replace("COPY_HOST_PTR", "READ_WRITE"), launch=""),
    case("clCreateBuffer", "the size is 0", buffer=STEPS["buffer"].replace("64", "0"), launch=""),
    case("clEnqueueReadBuffer", "260 bytes at offset 0 go past the end of the buffer, which has 256 bytes",
         result=STEPS["result"].replace("64", "65"), launch=""),
    case("clEnqueueReadBuffer", "the queue and the buffer belong to different contexts", launch="",
         buffer=STEPS["context"] + "\n" + STEPS["buffer"], first=""),
    case("clGetEventProfilingInfo", "without CL_QUEUE_PROFILING_ENABLE", drivers="intel",
         launch="cl_event e; " + launch("NULL, NULL)", "NULL, &e)"),
         end="clGetEventProfilingInfo(e, CL_PROFILING_COMMAND_END, sizeof length, &length, NULL);"),
    case("clGetDeviceInfo", "takes 8 bytes", "Use a wider type", launch="",
         end="clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof n, &n, NULL);"),
    case("clFinish", "the queue is NULL", queue="", launch="", result="clFinish(queue);"),
    case("clSetUserEventStatus", "CL_INVALID_VALUE (-30): the driver refused an argument", launch="",
         end="clSetUserEventStatus(clCreateUserEvent(context, NULL), CL_RUNNING);"),
])
def test_a_failed_call_has_its_cause_and_line_and_no_followers(host, make_env, call, words, drivers, steps):
    result = host.c(drivers=drivers, **steps)
    assert result.marked(result.only(call, *words)) == ("host.c", call)
    alone = subprocess.run("./host; exit $?", shell=True, cwd=host.workspace.root, env=make_env(drivers))
    assert result.outcome.status == (alone.returncode or 1)


def test_a_work_group_that_differs_from_the_required_one(host, workspace, running_driver):
    workspace.write_file("main.cl", "__attribute__((reqd_work_group_size(32, 1, 1)))\n" + KERNEL)
    found = host.c(drivers=running_driver).only("requires work-groups of 32 x 1 x 1", "asks for 16")
    assert [(note["file"], note["line"]) for note in found["notes"]] == [("main.cl", 2)]


def test_an_argument_of_the_wrong_size(host, running_driver):
    result = host.c(drivers=running_driver, second="double wide = 2; clSetKernelArg(kernel, 1, 8, &wide);")
    [found] = result.found
    assert "('float gain') of the kernel 'scale' takes 4 bytes, but the host gives it 8" in found["message"]


@pytest.mark.parametrize("source, words", [
    (KERNEL.replace("kernel ", "").replace("get_global_id(0)", "0"), "lacks the qualifier 'kernel'"),
    (f"#ifdef FAST\n{KERNEL}#endif\n", "an #if leaves it out"),
])
def test_a_function_that_is_no_kernel_in_this_build(host, workspace, source, words):
    workspace.write_file("main.cl", source)
    host.c(drivers="pocl").only(words)


def test_a_log_buffer_that_is_too_small_is_a_mistake_of_its_own(host, workspace):
    workspace.write_file("main.cl", BROKEN)
    query = "\nclGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, {}, text, NULL);"
    result = host.c(build=STEPS["build"] + query.format(16))
    assert result.marked(result.found[2]) == ("host.c", "clGetProgramBuildInfo")
    assert "build log takes" in result.found[2]["message"]
    assert "too small, with 16" in result.found[2]["message"]
    assert len(host.c(build=STEPS["build"] + query.format(16) + query.format(9999)).found) == 2


@pytest.mark.parametrize("first, words", [
    ("clSetKernelArg(kernel, 0, sizeof buffer, buffer);", "passes the cl_mem itself"),
    ("float *own = data; clSetKernelArg(kernel, 0, sizeof own, &own);", "a pointer to its own memory"),
])
def test_an_argument_on_which_drivers_may_crash(host, first, words):
    result = host.c(drivers="pocl", first=first)
    assert result.marked(result.only(words)) == ("host.c", "clSetKernelArg")


@pytest.mark.parametrize("library, words", [(None, "no driver is registered"), ("libgone.so", "libgone.so")])
def test_no_platform(host, tmp_path, library, words):
    (tmp_path / "icd").mkdir()
    if library:
        (tmp_path / "icd/gone.icd").write_text(library)
    result = host.run(host.compile(), env={"OCL_ICD_VENDORS": tmp_path / "icd"})
    found = result.only("CL_PLATFORM_NOT_FOUND_KHR (-1001)")
    assert words in str(found) and result.marked(found) == ("host.c", "clGetPlatformIDs")
