"""Completion, at the cursor marks of sources that are often half typed."""

import shutil

import pytest

from support.drivers import BIN, CHECKOUT
from support.workspace import apply_edits

FUNCTION, FIELD, VARIABLE, SNIPPET = 3, 5, 6, 15
FENCES = {"CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"}


def completion(editor, cursor=0, name="main.cl", **params):
    return editor.request("textDocument/completion", {**editor.at(name, cursor), **params})


def items(editor, cursor=0, name="main.cl"):
    """By label, in the order in which an editor shows them."""
    found = sorted(completion(editor, cursor, name)["items"], key=lambda item: item["sortText"])
    by_label = {item["label"]: item for item in found}
    assert len(by_label) == len(found), "a label is offered twice"
    return by_label


def labels(editor, cursor=0, name="main.cl"):
    return list(items(editor, cursor, name))


@pytest.mark.parametrize("unclosed", ["float f(float x) { if (x > 0) { return 1; }", "float f(float x,"])
def test_names_are_offered_after_a_function_that_is_left_open(edit, unclosed):
    editor = edit(unclosed + "\nkernel void run(global float *v) { int zed; z@^ }", drivers=[])
    assert "zed" in labels(editor)


def test_the_users_names_come_before_built_ins(edit):
    editor = edit("""
        //@ scale.h
        #define SCALE_MAX 4
        /// Doubles a value.
        float scale(float x) { return 2 * x; }
        //@ main.cl
        #include "scale.h"
        void other(int secret) {}
        kernel void run(global float *samples) {
          float sum = 0;
          samples[0] = s@^
    """)
    found = items(editor)
    order = list(found)
    assert set(order[:2]) == {"sum", "samples"}
    assert order.index("scale") < order.index("sin")
    assert "SCALE_MAX" in found and "secret" not in found
    assert (found["sum"]["kind"], found["sum"]["detail"]) == (VARIABLE, "float")
    assert found["scale"]["detail"] == "float scale(float x)"
    assert found["scale"]["documentation"] == "Doubles a value."
    assert (found["sin"]["kind"], found["sin"]["detail"]) == (FUNCTION, "gentype sin(gentype x)")


def test_documentation_of_a_long_list_comes_on_request(edit):
    editor = edit("kernel void run() { @^; barr@^ }")
    barrier = items(editor)["barrier"]
    assert "documentation" not in barrier
    resolved = editor.request("completionItem/resolve", barrier)
    documentation = resolved.pop("documentation")
    assert resolved == barrier
    assert "void barrier(cl_mem_fence_flags flags)" in documentation["value"]
    assert items(editor, 1)["barrier"]["documentation"] == documentation


def test_members_and_swizzles(edit):
    editor = edit("""
        typedef struct { float3 position; int age; } Particle;
        kernel void run(global Particle *p, float2 two, uchar16 many) {
          p->@^age = 1;
          p[0].position.@^x = 1;
          two.@^x = 1;
          many.@^s0 = 1;
          p->position.zy@^ = two;
          convert_int2(two).@^x;
        }
    """, drivers="intel")
    assert sorted(labels(editor, 0)) == ["age", "position"]
    three = items(editor, 1)
    assert list(three) == ["x", "y", "z", "xy", "xyz", "lo", "hi", "even", "odd", "s0", "s1", "s2"]
    assert [three[name]["detail"] for name in ("x", "xyz", "hi")] == ["float", "float3", "float2"]
    assert labels(editor, 2) == ["x", "y", "xy", "lo", "hi", "even", "odd", "s0", "s1"]
    many = items(editor, 3)
    assert (many["sf"]["detail"], many["odd"]["detail"]) == ("uchar", "uchar8")
    assert labels(editor, 4) == ["zy", "zyx", "zyy", "zyz"]
    assert items(editor, 5)["y"]["detail"] == "int"


def test_what_an_argument_takes_comes_first(edit):
    editor = edit("""
        constant sampler_t nearest = CLK_FILTER_NEAREST | @^CLK_ADDRESS_NONE;
        kernel void run(int count, read_only image2d_t picture) {
          read_imagef(@^picture, @^nearest, (int2)0);
          barrier(CLK_LOCAL_MEM_FENCE | gl@^);
          barrier(@^
    """, drivers="intel")
    assert all(label.startswith(("CLK_ADDRESS", "CLK_FILTER", "CLK_NORM")) for label in labels(editor, 0)[:9])
    assert labels(editor, 1)[0] == "picture"
    assert labels(editor, 2)[0] == "nearest"
    assert labels(editor, 3)[0] == "CLK_GLOBAL_MEM_FENCE"
    assert set(labels(editor, 4)[:2]) == FENCES


@pytest.mark.parametrize("name, has_half", [("intel", True), ("pocl", False)])
def test_only_what_the_device_has_is_offered(edit, name, has_half):
    editor = edit("""
        #pragma OPENCL EXTENSION cl_khr_@^
        #ifdef cl_khr_fp@^
        #endif
        kernel void run() { convert_h@^ }
    """, drivers=name)
    editor.settle()
    extensions = labels(editor, 0)
    assert "cl_khr_fp64" in extensions and "cl_khr_icd" not in extensions
    assert ("cl_khr_fp16" in extensions) == has_half
    assert "cl_khr_fp16" in labels(editor, 1)
    assert ("convert_half4" in labels(editor, 2)) == has_half


@pytest.mark.parametrize("version, offered", [("1.2", False), ("2.0", True)])
def test_only_what_the_language_version_has_is_offered(edit, version, offered):
    editor = edit(f"""
        //@ oclsp.json
        {{"options": "-cl-std=CL{version}"}}
        //@ main.cl
        kernel void run() {{ get_@^ }}
    """, drivers="intel")
    found = labels(editor)
    assert "get_global_id" in found
    assert ("get_global_linear_id" in found) == offered


def test_keywords_attributes_and_directives(edit):
    editor = edit("""
        #@^
        #pragma OPENCL EXTENSION cl_khr_fp64 : @^enable
        kernel __attribute__((@^)) void first(glo@^ int *a, __lo@^ int *b) {}
    """)
    assert labels(editor, 0)[:2] == ["include", "define"]
    assert labels(editor, 1) == ["enable", "disable"]
    attributes = labels(editor, 2)
    assert {"reqd_work_group_size", "packed"} <= set(attributes) and "float" not in attributes
    assert labels(editor, 3)[0] == "global"
    assert labels(editor, 4)[0] == "__local"


def test_declarations_get_only_what_can_follow(edit):
    editor = edit("""
        struct Span { int first, size; };
        kernel void run(int sum) {
          struct S@^pan span = {.@^size = 1};
          float s@^;
          float co@^
        }
    """)
    assert labels(editor, 0) == ["Span"]
    assert sorted(labels(editor, 1)) == ["first", "size"]
    assert labels(editor, 2) == []
    assert labels(editor, 3)[:2] == ["const", "constant"]


def test_arguments_of_the_users_functions_and_anonymous_fields(edit):
    editor = edit("""
        enum Mode { FAST, SLOW };
        typedef enum { LEFT, RIGHT } Side;
        struct Value { union { int whole; float real; }; };
        void work(enum Mode mode, const Side side, cl_mem_fence_flags flags);
        kernel void run(struct Value v) { work(@^FAST, @^LEFT, @^0); v.@^whole = 1; prin@^ }
    """, drivers="intel")
    assert labels(editor, 0)[:2] == ["FAST", "SLOW"]
    assert labels(editor, 1)[:2] == ["LEFT", "RIGHT"]
    assert set(labels(editor, 2)[:2]) == FENCES
    assert sorted(labels(editor, 3)) == ["real", "whole"]
    assert "standard output" in items(editor, 4)["printf"]["documentation"]["value"]


def test_snippets_are_offered_only_to_editors_that_take_them(edit, start):
    editor = edit("ker@^")
    assert items(editor)["kernel void"]["insertTextFormat"] == 2
    plain = start(capabilities={})
    plain.open()
    assert SNIPPET not in [item["kind"] for item in items(plain).values()]
    assert items(plain)["kernel"]["documentation"]["kind"] == "plaintext"


def test_include_paths(edit):
    editor = edit("""
        //@ oclsp.json
        {"includeDirs": ["third party"]}
        //@ third party/noise.h
        //@ src/colour space/lab-é.clh
        //@ src/common.h
        //@ src/notes.txt
        //@ src/main.cl
        #include "@^"
        #include "colour space/lab-é@^old.h" // kept
        #include <no@^
    """)
    name = "src/main.cl"
    assert set(labels(editor, 0, name)) == {"common.h", "noise.h", "colour space/", "src/", "third party/"}
    chosen = [items(editor, cursor, name)[label]["textEdit"]
              for cursor, label in enumerate(["colour space/", "lab-é.clh", "noise.h"])]
    assert apply_edits(editor.text(name), chosen).splitlines() == [
        '#include "colour space/"', '#include "colour space/lab-é.clh" // kept', "#include <noise.h>"]


def test_nothing_is_offered_where_no_name_belongs(edit):
    editor = edit('kernel void run(int a) { /* ge@^ */ printf("ge@^"); a = 1.@^; a = a >@^ 2; } // ge@^')
    assert [labels(editor, cursor) for cursor in (0, 1, 2, 4)] == [[]] * 4
    assert completion(editor, 3, context={"triggerKind": 2, "triggerCharacter": ">"})["items"] == []
    assert "a" in labels(editor, 3)


def test_a_fragment_sees_its_prelude(edit):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prelude": "typedef float2 real2;", "prepend": ["common.cl"]}]}
        //@ common.cl
        real2 rectify(real2 v) { return v.@^xy; }
        //@ main.cl
        kernel void run(real2 v) { /* é😀 */ v.@^x = 1; re@^ }
    """, open=["common.cl", "main.cl"])
    for name in ("common.cl", "main.cl"):
        assert labels(editor, 0, name)[:3] == ["x", "y", "xy"]
    assert set(labels(editor, 1)[:2]) == {"real2", "rectify"}


def test_inside_a_raw_string(edit):
    editor = edit("""
        const char *sou@^rce = R"CLC(
        struct Cell { int alive; };
        kernel void run(global struct Cell *cells) { cells->@^alive = 1; barrier(@^); }
        )CLC";
    """)
    assert labels(editor, 0) == []
    assert labels(editor, 1) == ["alive"]
    assert set(labels(editor, 2)[:2]) == FENCES


def test_skipped_branches_and_macro_bodies_still_complete(edit):
    editor = edit("""
        #define FIRST(p) get_gl@^
        kernel void run(float4 colour) {
        #ifdef NEVER
          int hidden = colour.@^x + col@^;
        #endif
        }
    """)
    assert "get_global_id" in labels(editor, 0)
    assert labels(editor, 1)[:4] == ["x", "y", "z", "w"]
    assert "colour" in labels(editor, 2)


def test_without_libclang_or_a_device(edit, tmp_path):
    alone = shutil.copy(BIN / "oclsp", tmp_path)
    editor = edit("kernel void run(int2 stride) { stride.@^x = st@^; barrier(@^", command=[alone], drivers=[])
    assert labels(editor, 0)[:3] == ["x", "y", "xy"]
    assert {"stride", "step"} <= set(labels(editor, 1))
    assert set(labels(editor, 2)[:2]) == FENCES


@pytest.fixture
def typing_in(corpus, start, tmp_path):
    """Opens a file in a copy of a real project. The result types above the first line that holds `line`."""
    def open_file(project, name, line):
        root = shutil.copytree(corpus / project, tmp_path / project)
        shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", root)
        editor = start(root=root)
        source = editor.text(name)
        at = source.rindex("\n", 0, source.index(line)) + 1
        editor.open(name)

        def type_line(text):
            editor.change(name, f"{source[:at]}{text}@^\n{source[at:]}")
            return items(editor, 0, name)
        return type_line
    return open_file


@pytest.mark.full
def test_darktable(typing_in):
    after = typing_in("darktable", "basic.cl", "write_imagef(out, (int2)(x, y), (float4)(pixel_scaled")
    assert set(list(after("pix"))[:2]) == {"pixel", "pixel_scaled"}
    assert "map_size" not in after("map")
    assert list(after("read_imagef(in, "))[0].startswith("sampler")
    assert list(after("read_imagef(in, sampleri, (int2)(x, y))."))[:4] == ["x", "y", "z", "w"]
    assert after("Lab_2")["Lab_2_LCH"]["detail"].startswith("float4 Lab_2_LCH(")
    assert set(list(after("barrier("))[:2]) == FENCES


@pytest.mark.full
def test_hashcat(typing_in):
    after = typing_in("hashcat", "m00000_a0-pure.cl", "md5_final (&ctx);")
    assert set(after("ctx.")) == {"h", "w0", "w1", "w2", "w3", "len"}
    assert set(after("pws[gid].")) == {"i", "pw_len"}
    assert "md5_ctx_t *ctx" in after("md5_up")["md5_update"]["detail"]
    assert list(after("il_"))[0] == "il_pos"
    assert "COMPARE_M_SCALAR" in after("COMPARE")
    assert {"gid", "tmp", "rules_buf"} <= set(after(""))
