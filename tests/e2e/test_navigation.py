"""Hovers on the user's symbols, jumps, outlines, folding, colours and hints."""

import pytest

from support.symbols import ask, marks, references, renamed, semantic_tokens, settled

KERNEL, FIELD, FUNCTION, CONSTANT, STRUCT = 6, 8, 12, 14, 23
EVERYTHING = {"start": {"line": 0, "character": 0}, "end": {"line": 10_000, "character": 0}}

BRANCHES = """
    #ifdef cl_khr_fp16
    float @{narrow@}(float x) { return x; }
    #else
    float @{narrow@}(float x) { return -x; }
    #endif
    kernel void run(global float *v) { v[0] = nar@^row(v[0]); }
"""


@pytest.fixture
def read(edit):
    """As `edit`, with no device: most answers do not depend on one."""
    return lambda source, **options: settled(edit(source, **{"drivers": [], **options}))


def hints(editor, name="main.cl"):
    found = editor.request("textDocument/inlayHint", {**editor.document(name), "range": EVERYTHING})
    return [(hint["label"], hint["position"]) for hint in found]


def outline(editor, name="main.cl"):
    def shape(symbol):
        assert editor.text_in(name, symbol["selectionRange"]) == symbol["name"]
        return (symbol["name"], symbol["kind"], *map(shape, symbol["children"]))
    return list(map(shape, editor.request("textDocument/documentSymbol", editor.document(name))))


@pytest.mark.parametrize("name, branch, skipped", [("intel", 0, "-x"), ("pocl", 1, "x")])
def test_the_device_decides_the_branch(read, name, branch, skipped):
    editor = read(BRANCHES, drivers=name)
    assert ask(editor, "definition") == [marks(editor)[branch]]
    dimmed = [token[0] for token in semantic_tokens(editor) if token[1] == "comment"]
    assert dimmed == [f"float narrow(float x) {{ return {skipped}; }}"]
    assert references(editor)[:2] == marks(editor)


def test_macros_that_only_the_compiler_knows_count_too(read):
    editor = read("""
        kernel void run(global int *v) {
        #if defined(POCL_DEVICE_ADDRESS_BITS) && __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 120
          int @{x@} = 1;
        #else
          int x = 2;
        #endif
          v[0] = @^x;
        }
    """, drivers="pocl", settings={"options": "-cl-std=CL1.2"})
    assert ask(editor, "definition") == marks(editor)


@pytest.mark.parametrize("name", ["intel", "pocl"])
def test_conditions_are_followed_through_macros_and_constants(read, name):
    editor = read("""
        #define CLANG __clang_major__
        #define NATIVE defined(__x86_64__)
        #if CLANG >= 19
        #warning one
        #endif
        #if NATIVE
        #warning two
        #endif
        #ifdef HALF_MAX
        #warning three
        #endif
        #if defined(M_PI_H)
        #warning four
        #endif
        kernel void run(void) {}
    """, drivers=name)
    dimmed = {token[0] for token in semantic_tokens(editor) if token[1] == "comment"}
    lines = editor.text().splitlines()
    taken = {lines[warning["range"]["start"]["line"]] for warning in editor.warnings()}
    assert dimmed == {line for line in lines if line.startswith("#warning")} - taken


def test_hover_has_the_values_that_the_device_sees(read):
    editor = read("""
        #define VERSION __OPENCL_C_VERSION__
        typedef struct { char a; union { int @^u; double d; }; } S;
        enum { @^TOP = 0x80000000 };
        enum { @^BELOW = -1 };
        kernel void run(global int *v) { v[0] = @^VERSION; }
    """, drivers="intel", settings={"options": "-cl-std=CL2.0"})
    field, top, below, version = (editor.hover(cursor=n) for n in range(4))
    assert "Offset 8" in field and "TOP = 2147483648" in top and "BELOW = -1" in below
    assert "200" in version


def test_definition_declaration_and_type(read):
    editor = read("""
        //@ pixel.h
        typedef struct { float @{gain@}; } @{Pixel@};
        float @{scale@}(global Pixel *p);
        #define @{HALF@} 0.5f
        //@ main.cl
        #include @{"pi@^xel.h"@}
        float @{scale@}(global Pixel *@{p@}) { /* é😀 */ return p@^->ga@^in * @^HALF; }
        kernel void run(global Pixel *v) { sc@^ale(v); goto e@^nd; @{end@}: s@^qrt(2.f); }
    """)
    operand, scale, p, end, gain, pixel, prototype, half = marks(editor)
    top = {"line": 0, "character": 0}
    header = {"uri": editor.uri("pixel.h"), "range": {"start": top, "end": top}}
    assert [ask(editor, "definition", cursor=n) for n in range(7)] == [
        [header], [p], [gain], [half], [scale], [end], []]
    assert ask(editor, "declaration", cursor=4) == [prototype]
    assert ask(editor, "typeDefinition", cursor=1) == [pixel]
    assert editor.request("textDocument/documentLink", editor.document()) == [
        {"range": operand["range"], "target": header["uri"]}]


def test_a_definition_is_found_in_another_unit_of_the_program(read):
    editor = read("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl", "noise.cl"], "link": true}]}
        //@ noise.cl
        float @{noise@}(float x) { return x; }
        //@ other.cl
        float noise(float x) { return x; }
        //@ main.cl
        float noise(float x);
        kernel void run(global float *v) { v[0] = no@^ise(1); }
    """)
    assert ask(editor, "definition") == marks(editor)


def test_an_unsaved_header_is_read_and_outdates_its_users(read):
    editor = read("""
        //@ a.h
        int one(void) { return 1; }
        //@ main.cl
        #include "a.h"
        kernel void run(global int *v) { v[0] = o@^ne(); }
    """, open=["a.h", "main.cl"])
    assert "int one()" in editor.hover()
    assert ("one", "function") in semantic_tokens(editor)
    since = len(editor.messages)
    editor.change("a.h", "\n\nlong @{one@}(void) { long @{n@} = 1; return @^n; }")
    editor.wait_for("workspace/semanticTokens/refresh", since=since)
    assert "long one()" in editor.hover()
    assert ask(editor, "definition") + ask(editor, "definition", "a.h") == marks(editor)


def test_functions_that_the_code_does_not_name_are_still_completed(read):
    editor = read("""
        float step_a(float x) { return x; }
        float step_b(float x);
        kernel void run(global float *v) { v[0] = step_@^; v[1] = step_@^; }
        float step_later(float x) { return x; }
    """)

    def offered(cursor):
        items = ask(editor, "completion", cursor=cursor)["items"]
        return sorted(item["label"] for item in items if item["label"].startswith("step_"))
    assert offered(0) == offered(1) == ["step_a", "step_b"]
    editor.change("main.cl", editor.text().replace("step_b", "step_c").replace("step_;", "step_@^;"))
    assert offered(0) == offered(1) == ["step_a", "step_c"]


def test_code_with_errors_and_missing_headers_is_still_read(read):
    editor = read("""
        //@ a.h
        float @{twice@}(float x) { return 2 * x; }
        //@ main.cl
        #include "absent.h"
        #include "a.h"
        kernel void run(global float *v) {
          float @{gain@} = 2;
          mystery m = tw@^ice(ga@^in +);
    """)
    assert ask(editor, "definition") + ask(editor, "definition", cursor=1) == marks(editor)


JOINED = {
    "fragment": """
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prelude": "typedef float real;\\n\\n",
                       "prepend": ["common.cl"]}]}
        //@ common.cl
        real @{scale@}(real gain) { return gain; }
        //@ main.cl
        #if 0
        skipped
        #endif
        kernel void run(global real *v) {
          v[0] = @{sc@^ale@}(@^v[0]);
        }
    """,
    "raw-string": """
        // Licence.
        R"CLC(typedef float real; real @{scale@}(real gain) { return gain; }
        #if 0
        skipped
        #endif
        kernel void run(global real *v) {
          v[0] = @{sc@^ale@}(@^v[0]);
        })CLC"
    """,
}


@pytest.mark.parametrize("source", JOINED.values(), ids=JOINED)
def test_positions_lead_back_through_what_the_host_does(read, source):
    editor = read(source)
    assert ask(editor, "definition") == marks(editor)[:1]
    assert references(editor) == marks(editor)
    assert "real scale(real gain)" in editor.hover()
    assert [h["range"] for h in ask(editor, "documentHighlight")] == editor.ranges()
    assert "v[0] = grow(v[0]);" in renamed(editor, "grow")["main.cl"]
    assert hints(editor) == [("gain:", editor.at(cursor=1)["position"])]
    assert outline(editor)[-1] == ("run", KERNEL)
    assert {("skipped", "comment"), ("scale", "function"), ("real", "type")} <= set(semantic_tokens(editor))
    assert len(editor.request("textDocument/foldingRange", editor.document())) == 2


def test_hover_spells_types_as_opencl_does_and_shows_comments(read):
    editor = read("""
        typedef float4 colour;
        typedef colour @^tint;
        /**
         * Scales by *gain*. <b>
         */
        float @^scale(__global const float *restrict @^v, unsigned int i) { return v[i]; }
        enum { FIRST = 3, @^SECOND };  // Not used.
        #define KERNEL_FQ __kernel
        KERNEL_FQ void @^run(read_only image2d_t image) {
          __local uint @^tile[4][2];  // One for each row.
        }
    """)
    tint, scale, v, second, run, tile = (editor.hover(cursor=n) for n in range(6))
    assert "typedef colour tint" in tint and "`float4`" in tint and "Size 16 bytes" in tint
    assert "float scale(global const float *restrict v, uint i)" in scale
    assert r"Scales by \*gain\*. \<b\>" in scale and "Scales" not in v
    assert "SECOND = 4" in second
    assert "kernel void run(read_only image2d_t image)" in run
    assert "local uint tile[4][2]" in tile and "One for each row." in tile


def test_hover_expands_macros(read):
    editor = read("""
        #define SQUARE(x) ((x) * (x))
        // Items in a tile.
        #define AREA SQUARE(TILE)
        kernel void run(global int *v) { v[0] = @^AREA + @^SQUARE(v[1]) + @^TILE; }
    """, settings={"defines": {"TILE": 16}})
    area, square, tile = (editor.hover(cursor=n) for n in range(3))
    assert "#define AREA SQUARE(TILE)" in area and "Items in a tile." in area and "((16) * (16))" in area
    assert "((v[1]) * (v[1]))" in square
    assert "#define TILE 16" in tile and "build options" in tile


def test_hover_shows_the_layout_of_a_struct(read):
    editor = read("""
        typedef struct { char @^flag; float3 position; global int *next; } @^Body;
        struct __attribute__((packed)) @^Tight { char flag; int count; };
        struct @^Broken { mystery m; };
        kernel void @^run(global Body *v) {}
    """, drivers="intel")
    flag, body, tight, broken, run = (editor.hover(cursor=n) for n in range(5))
    assert "Offset 0, size 1 byte, alignment 1, then 15 bytes of padding" in flag
    assert "Size 48 bytes, alignment 16, padding 23 bytes" in body and "Intel" in body
    rows = [line.split(maxsplit=2) for line in body.splitlines() if line.endswith((";", "padding"))]
    assert rows == [["0", "1", "char flag;"], ["1", "15", "// padding"], ["16", "16", "float3 position;"],
                    ["32", "8", "global int *next;"], ["40", "8", "// padding"]]
    assert "Size 5 bytes, alignment 1," in tight
    assert "struct Broken" in broken and "Size" not in broken
    symbol, device = run.split("\n---\n")
    assert "kernel void run(global Body *v)" in symbol and "Intel" in device


def test_highlights_tell_writes_from_reads_and_respect_scopes(read):
    editor = read("""
        kernel void run(global int *v) {
          int @{s@^um@} = 0;
          for (int sum = 0; sum < 2; ++sum) v[sum] = 0;
          @{sum@} += v[0];
          v[@{sum@} == 1] = 0;
        }
    """)
    found = ask(editor, "documentHighlight")
    assert [(h["range"], h["kind"]) for h in found] == list(zip(editor.ranges(), [3, 3, 2]))


DECLARATIONS = """
    //@ shapes.h
    #ifndef SHAPES_H
    #define SHAPES_H
    struct Circle { float radius; };
    enum { CIRCULAR = 1 };
    #endif
    //@ closed.cl
    #include "shapes.h"
    constant float circumference[] = {1};
    kernel void circle(void) {}
    //@ host.c
    int circle_count(void) { return 0; }
    //@ main.cl
    #define TILE 16
    typedef struct { float x, y; } Point;
    float norm(Point p) { float sum = p.x; return sum; }
    kernel void run(global float *v) {}
"""


def test_the_outline_tells_kernels_from_functions(read):
    assert outline(read(DECLARATIONS)) == [
        ("TILE", CONSTANT), ("Point", STRUCT, ("x", FIELD), ("y", FIELD)),
        ("norm", FUNCTION), ("run", KERNEL)]


def test_members_stand_under_their_own_type(read):
    editor = read("""
        typedef struct { int a; struct { int b; } in; } S, *Handle;
        constant int one = 1, two = 2;
    """)
    assert outline(editor) == [
        ("S", STRUCT, ("a", FIELD), ("in", FIELD, ("b", FIELD))), ("Handle", 5), ("one", 13), ("two", 13)]


def test_workspace_symbols_see_through_attributes_and_lists(read):
    editor = read("""
        MAKE(1)
        typedef struct __attribute__((packed)) Tag { int field; } __attribute__((aligned(4))) S, *Handle;
        typedef float real __attribute__((ext_vector_type(4)));
        constant int one = 2 * ZERO, two[] = {2, 2};
        struct Opaque;
        int declared(int parameter);
    """)
    found = editor.request("workspace/symbol", {"query": ""})
    assert {symbol["name"] for symbol in found} == {"Tag", "S", "Handle", "real", "one", "two"}


def test_a_client_without_hierarchies_gets_a_flat_outline(read):
    editor = read(DECLARATIONS, capabilities={})
    symbols = editor.request("textDocument/documentSymbol", editor.document())
    names = [editor.text_in("main.cl", symbol["location"]["range"]) for symbol in symbols]
    assert names == "TILE Point x y norm run".split()


def test_workspace_symbols_cover_closed_files_and_buffers(read):
    editor = read(DECLARATIONS)

    def find(query):
        return [(s["name"], s["location"]["uri"].split("/")[-1])
                for s in editor.request("workspace/symbol", {"query": query})]
    assert find("circ") == [("circle", "closed.cl"), ("Circle", "shapes.h"), ("CIRCULAR", "shapes.h"),
                            ("circumference", "closed.cl")]
    assert find("pnt") == [("Point", "main.cl")]
    editor.replace("main.cl", "norm", "magnitude")
    editor.delete_on_disk("closed.cl")
    assert (find("magnitude"), find("norm"), find("circumf")) == ([("magnitude", "main.cl")], [], [])


def test_folding(read):
    editor = read("""
        // One,
        // two.
        #include "a.h"
        #include "b.h"
        #define OPEN \\
          {
        #ifdef A
        void f(int a) {
        #else
        void f(void) {
        #endif
          /* { */
        }
    """)
    found = editor.request("textDocument/foldingRange", editor.document())
    assert [(f["startLine"], f["endLine"], f.get("kind")) for f in found] == [
        (0, 1, "comment"), (2, 3, "imports"), (4, 5, None), (6, 7, "region"), (8, 9, "region"), (9, 11, None)]


def test_regions_and_long_lists_fold(read):
    editor = read("#pragma region a\nvoid f(int a,\n  int b,\n  int c);\n#pragma endregion")
    found = editor.request("textDocument/foldingRange", editor.document())
    assert [(f["startLine"], f["endLine"]) for f in found] == [(0, 3), (1, 2)]


def test_semantic_tokens(read):
    editor = read("""
        #define N 2
        struct P { uint length; };
        kernel void run(global struct P *v) { /* 😀 */ const uint i = get_global_id(0); v[i].length = N; }
    """)
    assert semantic_tokens(editor) == [
        ("N", "macro", "declaration"), ("P", "struct", "declaration"), ("uint", "type", "defaultLibrary"),
        ("length", "property", "declaration"), ("void", "type", "defaultLibrary"),
        ("run", "function", "declaration", "kernel"), ("P", "struct"), ("v", "parameter", "declaration"),
        ("uint", "type", "defaultLibrary"), ("i", "variable", "declaration", "readonly"),
        ("get_global_id", "function", "defaultLibrary"), ("v", "parameter"), ("i", "variable", "readonly"),
        ("length", "property"), ("N", "macro")]


def test_inlay_hints_name_parameters(read):
    editor = read("""
        #define BOTH 1, 2
        float scale(float value, float gain) { return value * gain; }
        kernel void run(global float *v, float gain) {
          v[0] = scale(@^scale(@^v[get_global_id(0)], gain), @^(1, 2)) + scale(BOTH);
          vstore4(@^(float4)(1, 2, 3, 4), @^0, v);
        }
    """)
    found = hints(editor)
    assert [label for label, _ in found[:3]] == ["value:", "value:", "gain:"] and found[4][0] == "offset:"
    assert [position for _, position in found[:5]] == editor.marked("main.cl").cursors()


def test_a_hover_straight_after_an_edit_is_about_the_new_text(edit):
    source = """float gain(float x) { return x; }
kernel void run(global float *v) {
  int count = 1;
  { v[1] = 0; v[0] = @^gain(@^count); }
}
"""
    editor = edit(source)
    for old, new, cursor, expected in [
        ("v[1] = 0;", "v[1] = sqrt(", 0, "float gain(float x)"),
        ("int count", "short count", 1, "short count"),
        ("v[1] = 0;", "char count;", 1, "char count"),
        ("v[1] = 0;", "//", 0, None),
    ]:
        editor.change("main.cl", source)
        editor.request("textDocument/semanticTokens/full", editor.document())
        editor.change("main.cl", source.replace(old, new))
        hover = editor.request("textDocument/hover", editor.at(cursor=cursor))
        if expected is None:
            assert hover is None
        else:
            assert expected in hover["contents"]["value"]
            assert hover["range"]["start"] == editor.at(cursor=cursor)["position"]
