"""Hover on the language's own names, and signature help."""

import re
import subprocess
from pathlib import Path

import pytest

from support.skipping import unavailable


def signature_help(editor, cursor=0, name="main.cl"):
    return editor.request("textDocument/signatureHelp", editor.at(name, cursor))


def active(editor, cursor=0, name="main.cl"):
    """The active signature, with its active parameter in brackets."""
    found = signature_help(editor, cursor, name)
    signature = found["signatures"][found["activeSignature"]]
    begin, end = signature["parameters"][found["activeParameter"]]["label"]
    label = signature["label"]
    return f"{label[:begin]}[{label[begin:end]}]{label[end:]}"


def test_hover_gives_folded_overloads_the_trap_and_the_requirement(edit):
    editor = edit("""
        kernel void run(global float *v) {
          /* é😀 */ v[0] = @{cla@^mp@}(v[0], 0.0f, 1.0f) + native_sin@^(v[1]) + @^ctz(8);
          bar@^rier(CLK_LOCAL_@^MEM_FENCE);
          convert_uchar4_@^sat_rte((float4)0);
        }
    """)
    clamp = editor.request("textDocument/hover", editor.at())
    assert clamp["range"] == editor.ranges()[0]
    assert "gentype clamp(gentype x, gentype low, gentype high)" in clamp["contents"]["value"]
    assert len(re.findall(r"^\w+ clamp\(", clamp["contents"]["value"], re.MULTILINE)) == 2
    assert "Watch out" in editor.hover(cursor=1)
    assert "Needs OpenCL C 2.0 or later" in editor.hover(cursor=2)
    assert "void barrier(cl_mem_fence_flags flags)" in editor.hover(cursor=3)
    assert "cl_mem_fence_flags CLK_LOCAL_MEM_FENCE" in editor.hover(cursor=4)
    assert "uchar4 convert_uchar4_sat_rte(" in editor.hover(cursor=5)


def test_hover_on_types_qualifiers_attributes_and_extensions(edit):
    editor = edit("""
        #pragma OPENCL EXTENSION cl_khr_@^fp64 : enable
        struct __attribute__((__pac@^ked__)) S { uch@^ar c; };
        kernel void run(lo@^cal int *scratch) {}
    """, drivers="intel")
    editor.settle()
    assert "Adds `double`" in editor.hover(cursor=0)
    assert "__attribute__((packed))" in editor.hover(cursor=1)
    assert "`cl_uchar` on the host" in editor.hover(cursor=2)
    prose, *others = editor.hover(cursor=3).split("\n---\n")
    assert "work-items of one work-group share" in prose
    assert "Intel" in "".join(others)


def test_the_users_own_names_are_not_taken_for_built_ins(edit):
    editor = edit("""
        typedef struct { int min; } Range;
        __attribute__((overloadable)) int rotate(Range r) { return r.m@^in; }
        kernel void run(global int *v, int step) { Range r = {st@^ep}; v[0] = rot@^ate(r); } // s@^in(x)
    """)
    for cursor in range(4):
        assert "gentype" not in editor.hover(cursor=cursor)


def test_signature_help_for_built_ins(edit):
    editor = edit("""
        kernel __attribute__((reqd_work_group_size(8, @^8, 1))) void run(read_only image2d_t in, float x) {
          x = mix(@^x, fmax(x, @^1), (float2)(0, @^1).x)@^;
          printf("%f, %f", x, @^x);
          read_imagef(in, sampler, at, @^
    """)
    assert active(editor, 0) == "reqd_work_group_size(X, [Y], Z)"
    assert active(editor, 1).startswith("gentype mix([gentype ")
    assert active(editor, 2) == "gentype fmax(gentype x, [gentype y])"
    assert re.fullmatch(r"gentype mix\(.*, .*, \[.*\]\)", active(editor, 3))
    assert signature_help(editor, 4) is None
    assert active(editor, 5) == "int printf(constant char *format, [...])"
    assert active(editor, 6).endswith("coord_t coord, [float lod])")


def test_signature_help_in_a_fragment_after_a_prelude(edit):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prelude": "#define LERP(a, ab) a", "prepend": ["common.cl"]}]}
        //@ common.cl
        /// Reads *one* sample.
        float fetch(global const float *v, int i) { return v[i]; }
        //@ main.cl
        kernel void run(global float *v) { v[0] = fetch(v, @^LERP(@^0, @^
    """)
    assert re.fullmatch(r"float fetch\(.*float \*v, \[int i\]\)", active(editor, 0))
    assert signature_help(editor)["signatures"][0]["documentation"]["value"] == r"Reads \*one\* sample."
    assert [active(editor, 1), active(editor, 2)] == ["LERP([a], ab)", "LERP(a, [ab])"]


def test_inside_a_raw_string_and_for_a_plain_editor(edit):
    editor = edit("""
        R"(int twice(int n) { return 2 * n; }
        kernel void run(global int *v) { v[get_glo@^bal_id(@^0)] = twice(@^1); })"
    """, capabilities={})
    assert editor.hover().startswith("size_t get_global_id(uint dimension)")
    assert signature_help(editor, 1)["signatures"][0]["parameters"] == [{"label": "uint dimension"}]
    assert signature_help(editor, 2)["signatures"][0]["label"] == "int twice(int n)"


def test_signature_help_follows_an_alias_and_lays_out_doxygen(edit):
    editor = edit("""
        /** @brief Adds.
         *  @param[in] a the *first*
         *  @return the sum */
        int add(int a, int b) { return a + b; }
        #define PLUS add
        #define ROOT native_sqrt
        kernel void run(global int *v) { v[0] = PLUS(1, @^2) + ROOT(@^); }
    """, drivers=[])
    assert active(editor) == "int add(int a, [int b])"
    assert active(editor, 1) == "gentype native_sqrt([gentype x])"
    assert signature_help(editor)["signatures"][0]["documentation"]["value"] == (
        "Adds.\n\n`a`: the \\*first\\*\n\nReturns: the sum")


@pytest.mark.parametrize("name, offered", [("intel", True), ("pocl", False)])
def test_vendors_functions_come_with_the_device(edit, name, offered):
    editor = edit("kernel void run(global uint *v) { v[0] = intel_sub_group_block_read@^(v); }", drivers=name)
    editor.settle()
    labels = [item["label"] for item in editor.request("textDocument/completion", editor.at())["items"]]
    assert ("intel_sub_group_block_read_uc16" in labels) == offered
    assert "Needs `cl_intel_subgroups`" in editor.hover()


def functions_in_clangs_header(version):
    """Those that it declares under a version with every feature and extension but Intel's video ones."""
    headers = sorted(Path("/usr/lib").glob("llvm-*/lib/clang/*/include/opencl-c.h"))
    if not headers:
        unavailable("libclang's opencl-c.h is not installed")
    text = "".join(path.read_text() for path in (headers[-1].with_name("opencl-c-base.h"), headers[-1]))
    defined = {name for name in re.findall(r"\b(?:cl_(?:khr|ext|amd|arm|intel)|__opencl_c)_\w+", text)
               if "_avc_" not in name}
    options = [f"-D{name}=1" for name in defined] + [f"-D__OPENCL_C_VERSION__={version}"]
    options += [f"-DCL_VERSION_{n // 100}_{n // 10 % 10}={n}" for n in (110, 120, 200, 300)]
    code = subprocess.run(["c++", "-E", "-P", "-dD", "-w", "-undef", "-xc++", *options, headers[-1]],
                          capture_output=True, text=True, check=True).stdout
    declarations = re.sub(r"^#.*|__attribute__\(\(.*?\)\)+", "", code, flags=re.MULTILINE)
    return set(re.findall(r"(\w+)\s*\([^;{]*;", declarations) + re.findall(r"#define (as_\w+)\(", code))


@pytest.mark.parametrize("version", [120, 200, 300])
def test_every_function_in_clangs_header_is_documented(edit, version):
    names = sorted(name for name in functions_in_clangs_header(version) if not name.startswith("__"))
    assert len(names) > 900 and {"barrier", "as_int", "read_imagef", "vstorea_half16_rtn"} <= set(names)
    editor = edit("", drivers=[])
    for name in names:
        item = editor.request("completionItem/resolve", {"label": name, "data": True})
        assert f"{name}(" in item.get("documentation", {}).get("value", ""), f"{name} has no documentation"
