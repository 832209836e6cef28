"""References and rename across a project."""

import pytest

from support.symbols import ask, marks, references, refusal, renamed, settled

MARKED = {
    "function-in-closed-files": """
        //@ scale.h
        float @{scale@}(float x) { return x; }  // scale
        //@ closed.cl
        #include "scale.h"
        #define TWICE(x) @{scale@}(@{scale@}(x))
        #define UNUSED(scale) scale
        kernel void other(global float *v) { v[0] = TWICE(v[0]); { int scale = 1; v[scale] = 0; } }
        //@ unrelated.cl
        float scale(float x) { return x; }
        kernel void third(global float *v) { v[0] = scale(v[0]); }
        //@ main.cl
        #include "scale.h"
        kernel void run(global float *v) {
          v[0] = @{sc@^ale@}(v[0]); printf("scale");
        #ifdef FAST
          v[1] = @{scale@}(v[1]);
        #endif
        }
    """,
    "macro": """
        //@ tile.h
        #ifndef @{TILE@}
        #define @{TILE@} 8
        #endif
        #define AREA (@{TILE@} * @{TILE@})
        //@ closed.cl
        #define @{TILE@} 4
        #include "tile.h"
        __attribute__((reqd_work_group_size(@{TILE@}, 1, 1))) kernel void other(void) {}
        #undef @{TILE@}
        //@ unrelated.cl
        #define TILE 2
        kernel void third(global int *v) { v[0] = TILE; }
        //@ main.cl
        #include "tile.h"
        #define SAME(x) x
        kernel void run(global int *v) { v[0] = @{TI@^LE@} + SAME(@{TILE@}) + AREA; }
    """,
    "macro-that-conditions-test": """
        #ifndef @{TILE@}
        #define @{@^TILE@} 4
        #endif
        #if @{TILE@} > 2
        #endif
    """,
    "count-of-unroll": """
        enum { @{@^WG@} = 4 };
        kernel void run(global int *v) {
        #pragma unroll @{WG@}
          for (int i = 0; i < @{WG@}; ++i) v[i] = 0;
        }
    """,
    "field": """
        typedef struct { float @{@^x@}; } Point;
        struct Other { float x; };
        #define FIRST(p) p.@{x@}
        float first(Point p) { return FIRST(p); }
        kernel void run(global Point *v, global float4 *w, struct Other o) {
          Point p = {.@{x@} = o.x};
          float x = w[0].x;
          v->@{x@} = p.@{x@} + x;
        }
    """,
    "tag": """
        struct @{Node@};
        typedef struct @{No@^de@} { global struct @{Node@} *next; } Node;
        kernel void run(global Node *v) { v->next = (global struct @{Node@} *)v + sizeof(struct @{Node@}); }
    """,
    "typedef-of-unnamed-struct": """
        typedef struct { int x; } @{Po@^int@};
        kernel void run(global @{Point@} *v) { v[0] = (@{Point@}){sizeof(@{Point@})}; }
    """,
    "local-that-a-macro-uses": """
        #define AT v[@{i@}]
        #define JOIN(a, b) a##b
        void clear(global int *v, int @{i@}) { AT = 0; }
        void apart(global int *v, int i) { v[i] = 0; }
        kernel void run(global int *v) { int @{@^i@} = 0, i2 = 1; AT = JOIN(i, 2); }
    """,
    "linked-and-joined": """
        //@ oclsp.json
        {"programs": [{"files": ["main.cl", "noise.cl", "own.cl"], "link": true},
                      {"files": ["joined.cl"], "prepend": ["noise.cl"]}]}
        //@ noise.cl
        float @{noise@}(float x) { return x; }
        //@ own.cl
        static float noise(float x) { return x; }
        //@ joined.cl
        kernel void other(global float *v) { v[0] = @{noise@}(2); }
        //@ main.cl
        float @{noise@}(float x);
        kernel void run(global float *v) { v[0] = @{no@^ise@}(1); }
    """,
}


@pytest.mark.parametrize("source", MARKED.values(), ids=MARKED)
def test_references_and_rename_find_the_marked_names(edit, source):
    # The first request comes before the index is ready.
    editor = edit(source, drivers=[])
    assert references(editor) == marks(editor)
    changes = ask(editor, "rename", newName="fresh")["changes"]
    edits = [(uri, edit["range"], edit["newText"]) for uri in sorted(changes) for edit in changes[uri]]
    assert edits == [(mark["uri"], mark["range"], "fresh") for mark in marks(editor)]


def test_a_macro_that_the_device_was_asked_about_can_be_renamed(edit):
    editor = settled(edit("#define @^FAST 1\n#if FAST\n#endif\nkernel void run(void) {}"))
    assert renamed(editor, "QUICK")["main.cl"].startswith("#define QUICK 1\n#if QUICK\n")


def test_the_first_request_about_a_header_waits_for_the_index(start, workspace):
    workspace.write("""
        //@ one.h
        int @{@^one@}(void);
        //@ main.cl
        #include "one.h"
        kernel void run(global int *v) { v[0] = @{one@}(); }
    """)
    for number in range(1500):
        workspace.write_file(f"more/{number}.cl", "kernel void other(void) {}")
    editor = start(drivers=[])
    editor.open("one.h")
    assert references(editor, "one.h") == marks(editor)


def test_a_renamed_project_still_builds(edit, oclsp, workspace):
    editor = settled(edit(MARKED["function-in-closed-files"], drivers=[]))
    texts = renamed(editor, "amplify")
    assert sorted(texts) == ["closed.cl", "main.cl", "scale.h"]
    for name, text in texts.items():
        workspace.write_file(name, text)
    assert oclsp("check", "--no-link", "-D", "FAST").status == 0


def test_declarations_can_be_left_out_and_buffers_come_first(edit):
    editor = edit("""
        //@ one.h
        int one(void);
        int one(void) { return 1; }
        //@ other.cl
        kernel void other(void) {}
        //@ main.cl
        #include "one.h"
        kernel void run(global int *v) { v[0] = @{@^one@}(); }
    """, drivers=[])
    editor.open("other.cl", '#include "one.h"\r\nkernel void other(global int *v) { v[0] = @{one@}(); }')
    assert references(editor, declarations=False) == marks(editor)


def test_renames_that_would_break_something_are_refused(edit):
    editor = settled(edit("""
        //@ oclsp.json
        {"defines": {"TILE": 4}, "programs": [{"files": ["main.cl"], "prelude": "typedef float real;"}]}
        //@ scale.h
        float scale(float x) { return x; }
        //@ closed.cl
        #include "scale.h"
        float taken(void) { return 1; }
        //@ main.cl
        #include "scale.h"
        #define MAKE(n) int step_##n(void) { return n; }
        MAKE(1)
        struct P { int @^a; int b; };
        kernel void run(global @^real *v) {
          int @^outer = @^get_global_id(0) + @^TILE + @^step_1();
          { int inner = 1; v[inner] = @^scale(outer); }
          { int apart = 1; v[apart] = 0; }
        }
    """, drivers=[]))
    field, real, outer, builtin, tile, pasted, scale = range(7)
    for cursor, name, reason in [
            (builtin, "id", "built into OpenCL C"), (scale, "dot", "built into OpenCL C"),
            (scale, "for", "keyword"), (scale, "2x", "not a name"), (scale, "", "not a name"),
            (scale, "taken", "closed.cl:2"),
            (scale, "inner", "main.cl:7"), (scale, "MAKE", "main.cl:2"), (scale, "TILE", "build options"),
            (outer, "v", "collide"), (outer, "inner", "collide"), (outer, "scale", "scale.h:1"),
            (field, "b", "collide"), (real, "number", "prelude"), (tile, "SIZE", "build options"),
            (pasted, "first", "made from 'MAKE'")]:
        assert reason in refusal(editor, name, cursor), name
    for cursor, name in [
            (outer, "apart"), (scale, "apart"), (field, "length"), (field, "outer"), (scale, "P")]:
        assert refusal(editor, name, cursor) == "", name
    assert editor.text_in("main.cl", ask(editor, "prepareRename", cursor=scale)) == "scale"
    assert editor.error_code("textDocument/prepareRename", editor.at(cursor=builtin)) == -32803


K = "kernel void k(global float *o) {"
CAT = "#define CAT(a, b) a##b\n"


def test_hidden_collisions_are_refused(edit):
    editor = settled(edit("", drivers=[], settings={"replace": {"REAL": "float"}}))
    skipped = K + "float @^x = 1;\n#ifdef FAST\n{ float t = 2; o[1] = t * x; }\n#endif\n}"
    for source, name, reason in [
            ("#define M(a) (a + n)\n" + K + "int @^n = 1; o[0] = M(2); }", "a", "collide"),
            ("#define M(@^a) (a + n)\n" + K + "int n = 1; o[0] = M(2); }", "n", "collide"),
            ("#define M(@^a) a.x\n" + K + "}", "x", "collide"),
            ("#define G(p) p.len\nstruct S { int @^len; };\nint f(struct S s) { return G(s); }",
             "p", "collide"),
            (skipped, "t", "main.cl:3"),
            ("#define @^SLOW 1\n#ifdef FAST\n#endif", "FAST", "main.cl:2"),
            ("#if 0\n#define t 1\n#endif\nint @^f(void);", "t", "main.cl:2"),
            ("struct S { int @^a; union { int b; }; };", "b", "collide"),
            ("constant int g = 1;\n#define A g\n#define B A\n" + K + "int @^n = 1; o[n] = B; }",
             "g", "collide"),
            ("constant int @^g = 1;\n#define A g\n" + K + "int n = 1; o[n] = A; }", "n", "collide"),
            (CAT + "#define @^OP_add 1\n" + K + "o[0] = CAT(OP_, add); }",
             "ADD", "'CAT' at main.cl:3 pastes"),
            (CAT + "#define @^W 4\n" + K + "int aW = W; o[0] = CAT(a, W); }", "N", "pastes"),
            ("#define TWO(f) void f(void) {} void f##_2(void) {}\nTWO(@^go)", "run", "pastes"),
            (skipped, "REAL", '"replace"'), (skipped, "_Bool", "reserved"), (skipped, "__asm__", "reserved")]:
        editor.change("main.cl", source)
        assert reason in refusal(editor, name), source
    for source, name in [
            ("#define M(a) a\n" + K + "int @^n = 1; o[0] = M(n); }", "a"), (skipped, "FAST"), (skipped, "_x"),
            (CAT + "#define VEC(n) CAT(float, n)\n#define @^W 4\n" + K + "VEC(W) a = W; }", "N"),
            ("void g(void) {\n#if 0\nint t;\n#endif\n}\nint @^f(void);", "t")]:
        editor.change("main.cl", source)
        assert refusal(editor, name) == "", source


def test_a_name_that_a_closed_file_only_pastes_is_not_renamed(edit):
    editor = settled(edit("""
        //@ steps.h
        void step_1(void) {}
        //@ closed.cl
        #include "steps.h"
        #define STEP(n) step_##n()
        kernel void other(void) { STEP(1); }
        //@ main.cl
        #include "steps.h"
        kernel void run(void) { @^step_1(); }
    """, drivers=[]))
    assert "made from 'STEP' at closed.cl:3" in refusal(editor, "first")


def test_renaming_in_a_header_that_the_host_shares_warns(edit):
    editor = settled(edit("""
        //@ point.h
        typedef struct { int size; } Point;
        //@ host/run.c
        #include "../point.h"
        int size_of(Point p) { return p.size; }
        //@ host/other.c
        int size;
        //@ main.cl
        #include "point.h"
        kernel void run(global Point *v) { v->@^size = 1; }
    """, drivers=[]))
    assert sorted(renamed(editor, "count")) == ["main.cl", "point.h"]
    editor.barrier()
    assert [notice for notice in editor.notices() if notice.endswith("Change it in run.c too.")]


def test_renaming_a_default_warns_of_the_host(edit):
    source = "#ifndef @^GUARD\n#define GUARD\n#ifndef TILE\n#define @^TILE 8\n#endif\n#endif"
    editor = settled(edit(source, drivers=[]))
    renamed(editor, "ONCE")
    renamed(editor, "SIZE", cursor=1)
    editor.barrier()
    [notice] = [notice for notice in editor.notices() if "host" in notice]
    assert "-DTILE, change that to -DSIZE" in notice


def test_a_rename_tells_where_it_could_not_be_sure(edit):
    editor = settled(edit("""
        //@ other.cl
        #ifdef FAST
        #include "point.h"
        int first(Point p) { return p.x; }
        #endif
        kernel void other(void) {}
        //@ point.h
        typedef struct { float @^x, @^size, @^y; } Point;
        //@ main.cl
        #include "point.h"
        kernel void run(global Point *v, float4 w) {
          v->x = v->y + w.x + w.y;
        #ifdef B
          v[0].x = 1;
          v[0].size = 1;
        #endif
          w = SCALE * v[0].x;
        }
    """, open=["point.h", "main.cl"], drivers=[]))
    for cursor in range(3):
        renamed(editor, "fresh", "point.h", cursor)
    editor.barrier()
    x, size = [notice for notice in editor.notices() if notice.startswith("Check")]
    assert x.endswith("Left alone: main.cl:5, main.cl:8, other.cl:3.")
    assert size.endswith("Renamed by its spelling: main.cl:6.")


def test_renaming_a_kernel_warns_of_the_host(edit):
    editor = settled(edit("kernel void @^run(global int *@^v) {}", drivers=[]))
    renamed(editor, "data", cursor=1)
    assert renamed(editor, "blur") == {"main.cl": "kernel void blur(global int *v) {}"}
    editor.barrier()
    [notice] = [notice for notice in editor.notices() if "host" in notice]
    assert '"run" to "blur"' in notice
