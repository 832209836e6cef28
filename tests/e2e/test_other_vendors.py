"""Files that no local device can build, through no mistake of theirs: another vendor's, and templates."""

import pytest

from support.editor import WARNING
from support.findings import expect_marked, findings

QCOM = "#pragma OPENCL EXTENSION cl_qcom_extra_vector_types : enable\n"
WIDE = QCOM + "kernel void k(global float *a) { @{float32@} v = 0; a[0] = v.s0; }\n"

#: By what they need.
FOREIGN = {
    "cl_qcom_extra_vector_types": WIDE,
    "cl_amd_media_ops2": "kernel void k(global uint *a) { a[0] = amd_bfe(a[0], 1u, 2u); }",
    "cl_arm_matrix_multiply": "#pragma OPENCL EXTENSION cl_arm_matrix_multiply : enable\n"
                              "kernel void k(global float *a) { a[0] = arm_matrix_multiply(a[0], a[1], 0); }",
    "cl_altera_channels": "#pragma OPENCL EXTENSION cl_altera_channels : enable\nchannel int c;\n"
                          "kernel void k(global int *a) { a[0] = read_channel_altera(c); }",
    "__NV_CL_C_VERSION": "#ifndef __NV_CL_C_VERSION\n#error NVIDIA only\n#endif\nkernel void k(void) {}",
    "cl_img_dot_interleaved": "kernel void k(void) {\n#if defined(cl_img_dot_interleaved)\n#else\n"
                              "#error unsupported\n#endif\n}",
    "__builtin_amdgcn_readfirstlane":
        "kernel void k(global int *a) { a[0] = __builtin_amdgcn_readfirstlane(a[1]); }",
    "cl_qcom_reqd_sub_group_size": "#ifdef cl_qcom_reqd_sub_group_size\n#define MOBILE\n#endif\n"
                                   "#ifdef MOBILE\n#define LANES 64\n#endif\n"
                                   "kernel void k(global int *a) { a[0] = LANES; }",
    "__CUDA_ARCH__": "#if __CUDA_ARCH__ < 700\n#error too old\n#endif\nkernel void k(void) {}",
    "cl_amd_media_ops": "#if !defined(cl_amd_media_ops) || !defined(cl_amd_popcnt)\n#error no\n#endif\n"
                        "kernel void k(void) {}",
    "__AMDGCN__": "#ifdef __AMDGCN__\n#define MAKER 2\n#else\n#define MAKER 0\n#endif\n"
                  "#if MAKER != 2\n#error no\n#endif\nkernel void k(void) {}",
    "__APPLE__": "#define TILE 8\n#if defined(__APPLE__) && TILE < 64\n#define LANES 8\n"
                 "#elif defined(__NV_CL_C_VERSION)\n#define LANES 32\n#endif\n#define LINES 2\n"
                 "kernel void k(global int *a) { a[0] = LANES; }",
    "cl_amd_popcnt": "#pragma OPENCL EXTENSION cl_amd_popcnt : enable\n"
                     "kernel void k(global uint *a) { a[0] = popcnt(a[0]); }",
}


def test_a_file_for_another_vendor_is_not_checked_and_has_no_error(oclsp, workspace, driver):
    workspace.write("".join(f"//@ {need}.cl\n{source}\n" for need, source in FOREIGN.items()))
    outcome = oclsp("check", "--format", "json", drivers=driver)
    assert (outcome.status, findings(outcome)) == (0, [])
    marks = [each for each in outcome.json()["diagnostics"] if each["code"] == "not-checked"]
    assert sorted(each["file"] for each in marks) == sorted(f"{need}.cl" for need in FOREIGN)
    for mark in marks:
        assert mark["severity"] == "warning" and mark["message"].startswith("not checked: ")
        assert mark["file"].removesuffix(".cl") in mark["message"]
    assert {file["state"] for file in outcome.json()["files"]} == {"not checked"}


def test_each_extension_that_could_add_the_name_is_given(oclsp, workspace):
    workspace.write("#pragma OPENCL EXTENSION cl_arm_core_id : enable\n" + QCOM
                    + "#pragma OPENCL EXTENSION cl_arm_matrix_multiply : enable\n"
                      "kernel void k(global uint *a) { a[0] = arm_get_core_id(); }")
    assert "extension cl_arm_core_id or cl_arm_matrix_multiply," in oclsp("check").stdout


def test_it_fails_the_check_if_it_is_named_or_under_strict(oclsp, workspace):
    workspace.write(WIDE)
    assert [oclsp("check", *more).status for more in (["."], ["--strict"], ["main.cl"])] == [0, 2, 2]


MISTAKEN = [
    "#pragma OPENCL EXTENSION cl_amd_printf : enable\nkernel void k(global int *a) { @{pixel@} v; }",
    "#pragma OPENCL EXTENSION cl_nv_pragma_unroll : enable\nkernel void k(global int *a) { @{sum@}(a); }",
    "#pragma OPENCL EXTENSION cl_amd_media_ops : enable\nkernel void k(global int *a) { @{helper@}(a); }",
    "#pragma OPENCL EXTENSION cl_img_yuv_image : enable\nkernel void k(void) { @{img_width@}++; }",
    QCOM + "kernel void k(global int *a) { a[0] = @{gain@}; }",
    QCOM + "kernel void k(global int *a) { a[0] = @{get_globl_id@}(0); }",
    QCOM + "kernel void k(global int *a) { a[0] = @{;@} }",
    f"#ifdef cl_qcom_extra_vector_types\n{QCOM}#endif\nkernel void k(void) {{ @{{wide@}}(); }}",
    "#pragma OPENCL EXTENSION cl_khr_unheard_of : enable\nkernel void k(void) { @{unheard_of@}(); }",
    "#pragma OPENCL EXTENSION cl_ext_unheard_of : enable\nkernel void k(void) { @{unheard_of@}(); }",
    "#if !defined(cl_khr_unheard_of) && !defined(cl_amd_unheard_of)\n#@{error@} no\n#endif",
    "kernel void k(global int *a) { a[0] = @{amd_unheard_of@}(1, 2, 3); }",
    "#define TILE 128\n#if defined(__APPLE__) || TILE > 64\n#@{error@} too large\n#endif",
    "#if !defined(__APPLE__) && !defined(USE_FLOAT)\n#@{error@} choose one\n#endif",
    *(f"{directives}\n#endif\nkernel void k(global int *a) {{ a[0] = @{{WARP@}}; }}" for directives in [
        "#if !defined(__APPLE__) && defined(USE_BIG)\n#define WARP 64",
        "#if defined(__APPLE__) || defined(USE_BIG)\n#define WARP 64",
        "#ifdef USE_BIG\n#ifdef __APPLE__\n#define WARP 64\n#endif",
        "#if defined(cl_amd_unheard_of)\n#define WARP 64\n#elif defined(USE_FLOAT)\n#define WARP 32",
        "#ifdef __NV_CL_C_VERSION\n#define WARP 32\n#else\n#define WRAP 64"]),
    "kernel void k(global int *a, int cl_img_width) { a[0] = @{cl_img_widht@}; }",
    "kernel void k(global int *a, int qcom_width) { a[0] = @{qcom_widht@}; }",
    *(f"#pragma OPENCL EXTENSION {name} : enable\nkernel void k(void) {{ @{{helper_gone@}}(2); }}"
      for name in ["cl_APPLE_gl_sharing", "cl_amd_vec3", "cl_nv_copy_opts", "cl_amd_device_memory_flags",
                   "cl_qcom_subgroup_shuffle", "cl_qcom_extra_vector_types"]),
]


def test_mistakes_and_missing_khronos_extensions_stay_errors(oclsp, workspace):
    workspace.write("".join(f"//@ {number}.cl\n{source}\n" for number, source in enumerate(MISTAKEN)))
    outcome = oclsp("check", "--format", "json")
    expect_marked(outcome, workspace)
    assert outcome.status == 1 and "not checked" not in outcome.stdout


def test_a_typo_in_a_file_for_another_vendor_stays_an_error(oclsp, workspace):
    workspace.write(QCOM + "kernel void k(global float *a) { float32 v = 0; a[0] = v.s0; }\n"
                           "kernel void j(global float *a) { a[0] = @{gain@}; }\n")
    outcome = oclsp("check", "--format", "json")
    expect_marked(outcome, workspace)
    assert outcome.status == 1 and "not checked" in outcome.stdout


def test_a_kernel_whose_header_is_for_another_vendor_says_so(oclsp, workspace):
    workspace.write('#include "a.h"\nkernel void @{k@}(global uint *a) { *a = field(*a); }\n//@ a.h\n'
                    "uint field(uint x) { return amd_bfe(x, 1u, 2u); }\n")
    outcome = oclsp("check", "--format", "json")
    [warning] = expect_marked(outcome, workspace, "warning")
    assert outcome.status == 0 and warning["notes"][0]["file"] == "a.h"


def test_a_file_that_one_of_the_devices_builds_is_checked(oclsp, workspace):
    workspace.write("kernel void k(global int *a) { a[0] = intel_sub_group_shuffle(a[0], 1u); }")
    assert "cl_intel_subgroups" in oclsp("check", "--no-link", drivers="pocl").stdout
    outcome = oclsp("check", "--no-link", "--strict", "--device", "all", drivers=["intel", "pocl"])
    assert (outcome.status, outcome.stdout) == (0, "")


def test_the_editor_says_so_too_until_the_need_is_gone(edit):
    editor = edit(WIDE)
    [mark] = [each for each in editor.diagnostics() if each.get("code") == "not-checked"]
    assert mark["severity"] == WARNING and [mark["range"]] == editor.ranges() and not editor.errors()
    editor.replace("main.cl", "float32 v = 0", "float2 v = gain")
    assert editor.error_texts() == ["gain"]
    assert not any("not checked" in each["message"] for each in editor.diagnostics())


@pytest.mark.parametrize("source", [
    "kernel void k(global @{${type}@} *a) { a[0] = 1; }",
    "kernel void k(global int *a) {\n  int t[@{%(size)d@}];\n  a[0] = t[0];\n}",
    "kernel void k(global @{{{ type }}@} *a) { a[0] = 1; }",
    "#define SIZE @{${size}@}\nkernel void k(global int *a) { a[0] = SIZE; }",
], ids=["dollar", "percent", "braces", "in-a-macro"])
def test_a_template_that_only_the_host_can_fill_in_is_not_checked(oclsp, workspace, source):
    workspace.write(source)
    outcome = oclsp("check", "--format", "json")
    [warning] = expect_marked(outcome, workspace, "warning")
    assert (outcome.status, outcome.json()["complete"], findings(outcome)) == (2, False, [])
    assert warning["code"] == "not-checked" and '"replace"' in warning["message"]


def test_each_kind_of_field_is_recognised(oclsp, workspace):
    values = ["{{ x }}", "{{ p.x }}", "{{ n * 2 }}", "%(x)g", "%(y).3f", "%d", "%.2f", "$n", "@N@"]
    sources = [f"kernel void k(global float *a) {{ a[0] = @{{{field}@}}; }}" for field in values]
    sources += [f"kernel void k(global @{{{field}@}} *a) {{ a[0] = 1; }}" for field in ["$type", "{T}", "%s"]]
    sources += ["kernel void k(global int *a) {\n@{% for@} i in range(3):\n  a[${i}] = 1;\n% endfor\n}",
                "kernel void k(global int *a) {\n  @{{{ T }}@} x = 1;\n}",
                "kernel void k(global int *a) {\n  a[0] = 1;\n  @{{{ body }}@}\n}",
                "#define N @{{{ n }}@}\nkernel void k(global int *a) { a[0] = N; }"]
    workspace.write("".join(f"//@ {number}.cl\n{source}\n" for number, source in enumerate(sources)))
    outcome = oclsp("check", "--format", "json")
    expect_marked(outcome, workspace, "warning")
    assert (outcome.status, findings(outcome)) == (2, [])


def test_what_only_looks_like_a_template_keeps_its_errors(oclsp, workspace):
    workspace.write("""
        kernel void k(global int *a) {
          int t[1][1] = {{@{gain@}}};
          a[0] = @{bias@}; // ${not_code}
          printf("%(n)s", @{rate@});
          int d = 2, $n = 3, u[2][1][1] = {
            {{d}}, {{@{v0@}}},
          };
          a[0] = a[1] %d + a[2] %(uint)d + $n + @{offset@};
        }
        typedef struct { int a[1]; } S;
        S wrap(int val) { return (S){{@{vall@}}}; }
        """)
    outcome = oclsp("check", "--format", "json")
    expect_marked(outcome, workspace)
    assert outcome.status == 1
