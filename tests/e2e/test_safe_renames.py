"""A rename leaves each program the same, as clang-19 compiles it, or is refused with the reason."""

import pytest

from support.clang import compiled
from support.client import ResponseError
from support.symbols import ask, marks, refusal, renamed

K = "kernel void k(global float *o) {"
LOOP = "for (int i = 0; i < 8; ++i) o[i] = 0;"

MADE = {
    "a local that a header's macro names": """
        //@ at.h
        #define AT(v) v[@{gid@}]
        //@ second.cl
        #include "at.h"
        #define TWICE(v) (2 * AT(v))
        kernel void second(global int *v) { int @{gid@} = 1; v[0] = TWICE(v); }
        kernel void apart(global int *v) { int gid = 1; v[gid] = 0; }
        //@ main.cl
        #include "at.h"
        kernel void run(global int *v) { int @{@^gid@} = get_global_id(0); AT(v) = 1; }
    """,
    "a local that a header's macro declares": """
        //@ begin.h
        #define BEGIN int @{gid@} = get_global_id(0)
        //@ second.cl
        #include "begin.h"
        kernel void second(global int *v) { BEGIN; v[@{gid@}] = 2; }
        //@ main.cl
        #include "begin.h"
        kernel void run(global int *v) { BEGIN; v[@{@^gid@}] = 1; }
    """,
    "a macro in pragmas": f"""
        #define @{{@^N@}} 4
        #define UNROLL _Pragma("unroll @{{N@}}")
        #define PRAGMA(x) _Pragma(#x)
        {K}
          _Pragma("unroll @{{N@}}") {LOOP}
          UNROLL {LOOP}
          PRAGMA(unroll @{{N@}}) {LOOP}
        #pragma clang loop unroll_count(@{{N@}})
          {LOOP}
          _Pragma("message(\\"N\\")") printf("N");
        }}
    """,
    "a constant in pragmas": f"""
        {K}
          const int @{{@^enable_by@}} = 2;
        #pragma clang loop vectorize(enable) unroll_count(2 * @{{enable_by@}})
          {LOOP}
          _Pragma("clang loop unroll_count(@{{enable_by@}})") {LOOP}
        }}
    """,
    "a macro that is set aside": f"""
        #define @{{@^N@}} 4
        #pragma push_macro("@{{N@}}")
        #undef @{{N@}}
        #define @{{N@}} 5
        _Pragma("pop_macro(\\"@{{N@}}\\")")
        {K} o[0] = @{{N@}}; }}
    """,
    "a macro that an include expands": f"""
        //@ part.h
        constant int one = 1;
        //@ main.cl
        #define @{{@^PART@}} "part.h"
        #include @{{PART@}}
        {K} o[0] = one; }}
    """,
    "a field of a struct that has no name": f"""
        constant struct {{ int @{{@^a@}}; struct {{ int b; }} inner; }} s = {{1, {{2}}}};
        {K} o[0] = s.@{{a@}} + s.inner.b; }}
    """,
}


@pytest.mark.parametrize("source", MADE.values(), ids=MADE)
def test_the_right_edit_is_made(edit, workspace, source):
    editor = edit(source, drivers=[])

    def programs():
        return [compiled(workspace.path(name).read_text(), workspace.root)
                for name in workspace.files if name.endswith(".cl")]

    before = programs()
    assert all(isinstance(code, str) for code in before)
    assert edited_places(editor) == marks(editor)
    for name, text in renamed(editor, "fresh").items():
        workspace.write_file(name, text)
    assert programs() == before


@pytest.mark.parametrize("old, new", [
    ("= 4", "= 5"), ("unroll 2", "unroll 4"), ("s.a", "s.b"), ("f(o", "g(o")])
def test_the_judge_tells_programs_apart(tmp_path, old, new):
    source = ("struct S { int a, b; }; void f(global float *p) {} void g(global float *p) { *p = 1; }\n"
              f'{K} struct S s; s.a = 4; f(o); _Pragma("unroll 2") {LOOP} }}')
    before, after = compiled(source, tmp_path), compiled(source.replace(old, new), tmp_path)
    assert isinstance(before, str) and isinstance(after, str) and before != after


def edited_places(editor, name="main.cl"):
    changes = ask(editor, "rename", name, newName="fresh")["changes"]
    return [{"uri": uri, "range": edit["range"]} for uri in sorted(changes) for edit in changes[uri]]


HEADER = "//@ h.h\nint twice(int @^value) { return 2 * value; }\n//@ first.cl\n#include \"h.h\"\n"
SHARED_FIELD = ("#define FIRST(p) p.x\nstruct P { float @^x; };\n"
                "float f(struct P p) { return FIRST(p); }\nfloat g(float2 v) { return FIRST(v); }")

REFUSED = {
    "another includer's macro": (
        HEADER + '//@ second.cl\n#define count 3\n#include "h.h"\n', "count",
        "break h.h:1, as second.cl reads it"),
    "a macro of another includer's header": (
        HEADER + '//@ n.h\n#define count 3\n//@ second.cl\n#include "n.h"\n#include "h.h"\n', "count",
        "second.cl"),
    "a macro that another includer has on other devices": (
        HEADER + '//@ second.cl\n#ifdef FAST\n#define count 3\n#endif\n#include "h.h"\n', "count",
        "second.cl:2"),
    "a macro of another variant": (
        HEADER + '//@ oclsp.json\n'
        '{"programs": [{"files": "first.cl"}, {"files": "first.cl", "defines": {"n": 3}}]}',
        "n", "break h.h:1"),
    "a branch that another includer takes": ("""
        //@ h.h
        typedef struct { float @^x; } P;
        #ifdef FAST
        float first(P p) { return p.x; }
        #endif
        //@ a.cl
        #include "h.h"
        //@ b.cl
        #define FAST
        #include "h.h"
     """, "fresh", "h.h:3, as b.cl reads it"),
    "a field that shares a macro with a vector": (SHARED_FIELD, "fresh", "break main.cl:4"),
    "the same, to another component": (SHARED_FIELD, "y", "a vector's component at main.cl:4"),
    "a macro that would take a component": (
        "#define @^N 4\nfloat f(float4 v) { return v.w * N; }", "w", "break main.cl:2"),
    "the same, and still compile": (
        "#define @^N x\nfloat f(float4 v) { return v.w; }", "w", "change the code that begins at main.cl:2"),
    "a macro that would take an attribute": (
        "#define @^NOTHING\nstruct __attribute__((packed)) S { char a; int b; };", "packed", "main.cl:2"),
    "main": ("int @^f(void) { return 1; }", "main", "reserved"),
    "a name that is printed": (
        f'#define SHOW(v) printf("%s %d", #v, v)\n{K} int @^n = 1; SHOW(n); }}', "m", "change the code"),
    "a field that is pasted": (
        "#define GET(s, n) s.f_##n\nstruct S { int @^f_a; };\nint g(struct S s) { return GET(s, a); }",
        "fresh", "main.cl:3"),
    "a macro that a condition pastes": (
        "#define @^HAS_A 1\n#define HAS(x) HAS_##x\n#if HAS(A)\nconstant int a = 1;\n#endif",
        "fresh", "main.cl:4"),
    "a macro that would take a part of an include": (
        "//@ d/v.h\n//@ main.cl\n#define Q(x) #x\n#define S(x) Q(x)\n#define @^N 4\n#include S(d/v.h)\n",
        "v", "#include at main.cl:4"),
    "a name that a linked unit has": ("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl", "other.cl"], "link": true}]}
        //@ other.cl
        int taken(void) { return 2; }
        //@ main.cl
        int @^f(void) { return 1; }
     """, "taken", "other.cl:1"),
    "a prototype of a neighbour's function": (
        "//@ noise.cl\nint noise(void) { return 4; }\n//@ main.cl\nint @^noise(void);",
        "fresh", "noise.cl:1"),
    "one of two fragments": (
        "//@ double.cl\ntypedef double real;\n//@ user.cl\nkernel void run(global real *v) {}\n"
        "//@ main.cl\ntypedef float @^real;", "number",
        "user.cl:1 uses 'real' without defining it, and may mean this one or that at double.cl:1"),
}


@pytest.mark.parametrize("source, name, reason", REFUSED.values(), ids=REFUSED)
def test_a_rename_that_would_change_a_program_is_refused(edit, source, name, reason):
    file = "h.h" if "//@ h.h" in source else "main.cl"
    editor = edit(source, open=file, drivers=[])
    with pytest.raises(ResponseError) as refused:
        ask(editor, "rename", file, newName=name)
    assert reason in refused.value.message


FRAGMENT = """
    //@ a.cl
    kernel void a(global Point *v) { v->size = twice(LIMIT); }
    //@ b.cl
    int twice(int x);
    struct Own { int size; };
    kernel void b(global int *v, struct Own o) { v[0] = twice(o.size); }
    //@ own.cl
    int twice(int x) { return x + x; }
    kernel void own(global int *v) { int LIMIT = 1; v[0] = twice(LIMIT); }
    //@ copy/common.cl
    int twice(int x) { return 2 * x; }
    //@ copy/a.cl
    kernel void a(global int *v) { v[0] = twice(1); }
    //@ common.cl
    #define @^LIMIT 4
    typedef struct { int @^size; } @^Point;
    int @^twice(int x) { return 2 * x; }
"""


def test_the_files_that_use_a_fragment_without_declaring_it_are_renamed_too(edit, workspace):
    editor = edit(FRAGMENT, drivers=[])
    for cursor, users in enumerate([["a.cl"], ["a.cl"], ["a.cl"], ["a.cl", "b.cl"]]):
        texts = renamed(editor, "fresh", "common.cl", cursor)
        assert sorted(texts) == [*users, "common.cl"]
        editor.barrier()
        assert editor.notices()[-1].endswith(f"without defining it: {', '.join(users)}.")
        for user in users:
            before = compiled(editor.text("common.cl") + editor.text(user), workspace.root)
            assert isinstance(before, str)
            assert compiled(texts["common.cl"] + texts[user], workspace.root) == before
    with pytest.raises(ResponseError, match="a.cl:1"):
        renamed(editor, "v", "common.cl", 3)


def test_a_macro_that_the_host_may_give_to_a_neighbour_is_left_to_the_user(edit):
    editor = edit(f"//@ other.cl\n{K} o[0] = TILE; }}\n//@ main.cl\n#define @^TILE 4\n{K} o[0] = TILE; }}",
                  drivers=[])
    assert list(renamed(editor, "SIZE")) == ["main.cl"]
    editor.barrier()
    assert editor.notices()[-1].endswith("Left alone: other.cl:1.")


@pytest.mark.parametrize("source", ["""
    //@ oclsp.json
    {"options": "-include common.h"}
    //@ common.h
    int @{one@}(void) { return 1; }
    //@ other.cl
    kernel void other(global int *v) { v[0] = @{one@}(); }
    //@ main.cl
    kernel void run(global int *v) { v[0] = @{@^one@}(); }
""", """
    //@ oclsp.json
    {"programs": [{"files": "main.cl"}, {"files": "main.cl", "defines": {"FAST": 1}}]}
    //@ main.cl
    struct P { float @{@^x@}; };
    #ifdef FAST
    float first(struct P p, float2 v) { return p.@{x@} + v.x; }
    #endif
"""], ids=["a forced include", "a second variant"])
def test_programs_that_only_the_settings_tell_of(edit, source):
    editor = edit(source, drivers=[])
    assert edited_places(editor) == marks(editor)


def test_errors_that_were_there_before_do_not_stop_a_rename(edit):
    editor = edit("""
        real @{@^f@}(real a);
        kernel void k(global float *o) { int @^n = TILE; o[n] = @{f@}(n) + BIAS; }
        real @{f@}(real a) { return a; }
        real g(void) { return @{f@}(1); }
    """, drivers=[])
    assert edited_places(editor) == marks(editor)
    assert refusal(editor, "count", cursor=1) == ""


def test_one_includer_among_many_stops_a_rename(start, workspace):
    workspace.write(HEADER)
    for number in range(100):
        workspace.write_file(f"k{number}.cl", "#define count 3\n" * (number == 77) + '#include "h.h"\n')
    editor = start(drivers=[])
    editor.open("h.h")
    assert list(renamed(editor, "amount", "h.h")) == ["h.h"]
    with pytest.raises(ResponseError, match="k77.cl"):
        renamed(editor, "count", "h.h")


def test_a_closed_file_whose_columns_depend_on_its_encoding(edit, workspace):
    editor = edit('//@ h.h\n//@ main.cl\n#include "h.h"\nint f() { return @^one() + @^two(); }', drivers=[])
    workspace.write_file("h.h", b"// caf\xe9\n" + "/* é é */ int one(void);\nint two(void);\n".encode())
    editor.report_on_disk("h.h", 2)
    assert "h.h is not valid UTF-8" in refusal(editor, "first")
    assert "int second(void);" in renamed(editor, "second", cursor=1)["h.h"]
    editor.open("h.h")
    assert "/* é é */ int first(void);" in renamed(editor, "first")["h.h"]
