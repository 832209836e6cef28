"""`oclsp diagnose --sanitize`, on model-written kernels with planted mistakes."""

import pytest

from support.diagnosing import KERNEL, STEPS, Diagnoser

SANITIZE = ["--sanitize"]

REDUCTION = """\
kernel void scale(global float *v, float gain, int n) {
  local float part[16];
  int l = get_local_id(0);
  part[l] = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 8; s > 0; s /= 2) {
    if (l < s) part[l] += part[l + s];
    barrier(CLK_LOCAL_MEM_FENCE); // each round
  }
  if (l == 0) v[get_global_id(0)] = part[0];
}
"""
PRODUCT = """\
kernel void product(global const float *a, global const float *b, global float *c) {
  local float ta[4][4], tb[4][4];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < 8; t += 4) {
    ta[y][x] = a[row * 8 + t + x];
    tb[y][x] = b[(t + y) * 8 + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++) sum += ta[y][k] * tb[k][x];
    barrier(CLK_LOCAL_MEM_FENCE); // after the read
  }
  c[row * 8 + column] = sum;
}
"""
RUN_PRODUCT = "build().product(queue, (8, 8), (4, 4), buffer(64), buffer(64), buffer(64)).wait()"
ROUND = "barrier(CLK_LOCAL_MEM_FENCE); // each round"


@pytest.fixture
def host(oclsp, workspace):
    return Diagnoser(oclsp, workspace)


@pytest.fixture
def sanitize(host, workspace):
    """Runs a kernel in the C host. PoCL is registered, to show that Oclgrind takes its place."""
    def run(source, **steps):
        workspace.write_file("main.cl", source)
        return host.c(flags=SANITIZE, drivers="pocl", **steps)
    return run


def test_right_programs_give_nothing(host, sanitize, workspace):
    helper = "inline int id(void) { return get_local_id(0); }\n"
    sanitize(helper + REDUCTION.replace("get_local_id(0)", "id()"),
             device=STEPS["device"].replace("ALL", "GPU")).expect_nothing()
    workspace.write_file("main.cl", PRODUCT)
    host.python(RUN_PRODUCT, flags=SANITIZE).expect_nothing()


@pytest.mark.parametrize("body, steps", [
    ("float c; v[i] = sincos(v[i], &c) + c;", {}),
    ("float4 p; p.xyz = gain; if (i < 16) ((global float4 *)v)[i] = p;", {}),
    ("if (v[i] < 1) v[i] = 1;", {"buffer": STEPS["buffer"].replace("COPY", "USE")}),
    ("atomic_xchg(&v[i], gain);", {"buffer": "buffer = clCreateBuffer(context, 0, 256, NULL, NULL);"}),
    ("v[i] *= gain;",
     {"buffer": STEPS["buffer"] + "clEnqueueWriteBuffer(queue, buffer, 1, 0, 4, data, 0, 0, 0);"}),
    ("v[0] = gain;", {}),
], ids=["sincos", "padding", "host memory", "atomic", "partial write", "one value from all"])
def test_what_oclgrind_gets_wrong_is_not_reported(sanitize, body, steps):
    sanitize(KERNEL.replace("if (i < n) v[i] *= gain;", body), **steps).expect_nothing()


def test_pyopencls_own_kernels_give_nothing(host):
    host.python("""
        import pyopencl.array, pyopencl.clrandom
        for size in 10, 500:
            values = cl.clrandom.rand(queue, size, np.float32) * 0 + 1
            assert cl.array.cumsum(values).get()[-1] == size
        """, flags=SANITIZE).expect_nothing()


@pytest.mark.parametrize("old, new, code, marked, words", [
    (ROUND, "", "data-race", "part[l]", "CLK_LOCAL_MEM_FENCE"),
    (ROUND, "barrier(CLK_GLOBAL_MEM_FENCE);", "data-race", "part[l]", "local memory"),
    (ROUND, "if (l < s) " + ROUND, "divergent-barrier", "barrier", "only 8 of the 16 work-items"),
    ("  part[l] = v", "  if (l > 11) return;\n  part[l] = v", "divergent-barrier", "barrier",
     "only 12 of the 16"),
    ("v[get_global_id(0)] = part[0]", "for (int i = 0; i <= 16; i++) v[get_global_id(0)] += part[i]",
     "out-of-bounds", "part[i]", "index 16 in 'part', which has 16 elements"),
    ("v[get_global_id(0)] = part[0]", "v[0] += part[0]", "data-race", "v[0]", "different work-groups"),
], ids=["no barrier", "wrong fence", "in a branch", "return", "past a local array", "across groups"])
def test_mistakes_in_a_reduction(sanitize, old, new, code, marked, words):
    result = sanitize(REDUCTION.replace(old, new))
    assert {(each["code"], each["severity"]) for each in result.found} == {(code, "error")}
    assert result.marked(result.found[0]) == ("main.cl", marked) and result.outcome.status == 1
    assert words in result.found[0]["message"] and "kernel 'scale'" in result.found[0]["message"]


def test_a_race_names_both_work_items_and_the_other_access(host, workspace):
    workspace.write_file("main.cl", PRODUCT.replace("barrier(CLK_LOCAL_MEM_FENCE); // after the read", ""))
    result = host.python(RUN_PRODUCT, flags=SANITIZE)
    assert sorted(result.marked(each)[1] for each in result.found) == ["ta[y][x]", "tb[y][x]"]
    other, launch = result.found[0]["notes"]
    assert result.found[0]["message"].count("work-item (") == 2 and other["line"] == 9
    assert result.line(launch) == RUN_PRODUCT
    assert "8 x 8 and work-groups of 4 x 4" in launch["message"]


def test_thousands_of_accesses_past_a_missing_guard_are_one_and_hide_nothing(sanitize):
    second = "kernel void other(global float *v) { v[(int)get_global_id(0) - 1] = 0; }\n"
    result = sanitize(KERNEL.replace("if (i < n) ", "") + second, launch="global = 2064; " + STEPS["launch"],
                      end='kernel = clCreateKernel(program, "other", NULL); global = 16;' + STEPS["first"]
                      + STEPS["launch"] + "clFinish(queue); abort();")
    guard, before = result.found
    assert result.marked(guard) == ("main.cl", "v[i]")
    assert guard["message"].endswith("work-item 64 reads 4 bytes out of bounds, at byte 256 of 'v', which "
                                     "has 256 bytes (4000 times)")
    assert "4 bytes before the start of 'v'" in before["message"]


def test_a_float3_that_the_host_packs_in_12_bytes(host, sanitize):
    source = "kernel void scale(global float3 *v, float gain, int n) { v[get_global_id(0)] *= gain; }"
    in_c = sanitize(source, buffer=STEPS["buffer"].replace("64", "64 * 3"))
    in_python = host.python(
        "build().scale(queue, (64,), None, buffer(64, 3), np.float32(2), np.int32(0)).wait()", flags=SANITIZE)
    for result in in_c, in_python:
        assert "a float3 takes 16 bytes, but 'v' has room for 64 only if each takes 12" in str(
            result.only("out of bounds")["notes"])


def test_an_uninitialised_sum(host, workspace):
    workspace.write_file("main.cl", PRODUCT.replace("sum = 0", "sum"))
    result = host.python(RUN_PRODUCT, flags=SANITIZE)
    [found] = result.found
    assert found["code"] == "uninitialized-value"
    assert result.marked(found) == ("main.cl", "c[row * 8 + column]")


def test_findings_are_placed_in_headers_and_strings_of_several_contexts(host, workspace):
    workspace.write_file("lib/at.h", "// Reads.\nfloat at(global float *p, int i) { return p[i]; }\n")
    result = host.python('''
        for source in ["""#include "at.h"
                          kernel void run(global float *v) { v[0] = at(v, 4); }""",
                       """kernel void run(global float *v) {
                            v[5] = 1;
                          }"""]:
            context = cl.Context(context.devices)
            program = cl.Program(context, source).build("-I lib")
            program.run(cl.CommandQueue(context), (1,), None, buffer(4)).wait()
        ''', flags=SANITIZE)
    assert [result.marked(each) for each in result.found] == [("lib/at.h", "p[i]"), ("host.py", "v[5]")]


def test_a_host_may_make_its_queue_as_opencl_2_does(sanitize):
    queue = """cl_command_queue clCreateCommandQueueWithProperties(cl_context, cl_device_id, void *, void *);
               queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);"""
    sanitize(KERNEL.replace("v[i]", "v[i + 1]"), queue=queue).only("work-item 63 reads")


def test_failed_calls_are_reported_too(sanitize):
    sanitize(KERNEL, second="").only("('float gain')", "not set")


def test_a_run_that_launches_nothing_is_not_called_clean(sanitize, tmp_path):
    result = sanitize(KERNEL, launch="")
    assert [each["code"] for each in result.found] == ["not-checked"]
    assert not list((tmp_path / "tmp").iterdir())


def test_without_oclgrind_it_says_how_to_install_it(oclsp, workspace):
    outcome = oclsp("diagnose", "--sanitize", "--", "/bin/touch", "ran", env={"PATH": workspace.root})
    assert outcome.status == 2 and "apt install oclgrind" in outcome.stderr
    assert not workspace.path("ran").exists()
