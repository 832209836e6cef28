"""Each fix is applied as an editor would apply it, and must make the real compiler content."""

import json

import pytest

from support.editor import CAPABILITIES
from support.fixes import actions, fix
from support.workspace import apply_edits

CREATES_FILES = {
    **CAPABILITIES,
    "workspace": {
        **CAPABILITIES["workspace"],
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
}


def test_mistyped_names_and_missing_semicolons(edit, driver):
    editor = edit("""
        kernel void run(global int *v, int count) {
          /* é😀 */ v[0] = cuont;
          v[1] = get_globl_id(0);
          int i = 0 // no semicolon
          v[i] = 2;
        }
    """, drivers=driver)
    assert "v[0] = count;" in fix(editor, "Change 'cuont' to 'count'")
    assert "get_global_id(0)" in fix(editor, "Change 'get_globl_id' to 'get_global_id'")
    assert "int i = 0; // no" in fix(editor, "Insert ';'")
    assert editor.errors() == []


@pytest.mark.parametrize("broken, title, mended", [
    ("void f(int a) { a = 1}", "Insert ';'", "void f(int a) { a = 1;}"),
    ("int f(int a) { return (a)\n}", "Insert ';'", "int f(int a) { return (a);\n}"),
    ("void f() { int a[] = {1}\n}", "Insert ';'", "void f() { int a[] = {1};\n}"),
    ("void f(int *o) { o[0]++o[1]++; }", "Insert ';'", "void f(int *o) { o[0]++;o[1]++; }"),
    ("float f() { return FLT_MAX\n}", "Insert ';'", "float f() { return FLT_MAX;\n}"),
    ("struct S { int a; }\nint f();", "Insert ';'", "struct S { int a; };\nint f();"),
    ("struct S { int a; }; int f(struct S *s) { return s.a; }", "Change '.' to '->'",
     "struct S { int a; }; int f(struct S *s) { return s->a; }"),
    ("struct S { int size; }; int f(struct S s) { return s.sise; }", "Change 'sise' to 'size'",
     "struct S { int size; }; int f(struct S s) { return s.size; }"),
    ("#define N cuont\nint f(int count) { return N; }", "Change 'cuont' to 'count'",
     "#define N count\nint f(int count) { return N; }"),
    ("int f(int a) { return min(a, 2 /* two */; }", "Insert ')'",
     "int f(int a) { return min(a, 2) /* two */; }"),
    ("int f(int *a) { return a[0; }", "Insert ']'", "int f(int *a) { return a[0]; }"),
    ("void f(int a) { if (a = 1) return; }", "Change '=' to '=='", "void f(int a) { if (a == 1) return; }"),
    ("void f(int a) { switch (a) { case 1; break; } }", "Change ';' to ':'",
     "void f(int a) { switch (a) { case 1: break; } }"),
    ("struct P { int a; }; void f(P p) {}", "Insert 'struct'", "struct P { int a; }; void f(struct P p) {}"),
    ("__kernel void k(int n, const int *v) {}", "Insert '__global'",
     "__kernel void k(int n, __global const int *v) {}"),
    ("#define N 1\nstatic const int t[] = {N};", "Change 'const' to 'constant'",
     "#define N 1\nstatic constant int t[] = {N};"),
    ("int2 f(float4 *a) { return (int2)a[0].xy + 1; }", "Convert with convert_int2",
     "int2 f(float4 *a) { return convert_int2(a[0].xy) + 1; }"),
    ("void f() { for (int i = 0; i < 2 i++); }", "Insert ';'", "void f() { for (int i = 0; i < 2; i++); }"),
    ("void f(global flaot *v) {}", "Change 'flaot' to 'float'", "void f(global float *v) {}"),
    ("#defien N 1\n", "Change 'defien' to 'define'", "#define N 1\n"),
    ("// Runs.\r\nint f() { return g(1); }\r\nint g(int a) // Later.\r\n{ return a; }",
     "Declare 'g' before its use",
     "int g(int a);\r\n\r\n// Runs.\r\nint f() { return g(1); }\r\nint g(int a) // Later.\r\n{ return a; }"),
])
def test_small_slips(edit, broken, title, mended):
    editor = edit(broken)
    assert fix(editor, title) == mended
    assert editor.errors() == []


def test_only_names_that_can_stand_there_are_offered(edit):
    editor = edit("""
        //@ sizes.h
        #define BLOCK_WIDTH 8
        typedef struct { int width; } Row;
        typedef struct { int depth; } Box;
        //@ main.cl
    """)
    for body, offered in [
            ("int count = 1; v[0] = cuont;", ["Change 'cuont' to 'count'"]),
            ("flaot x = 1;", ["Change 'flaot' to 'float'"]),
            ("v[0] = totl;", []),
            ("{ int inner = 1; } v[0] = innre;", []),
            ("Box b; v[0] = b.widht;", []),
            ("Row r; v[0] = r.widht;", ["Change 'widht' to 'width'"]),
            ("barrier(CLK_LOCAL_MEM_FENSE);", ["Change 'CLK_LOCAL_MEM_FENSE' to 'CLK_LOCAL_MEM_FENCE'"]),
            ("v[0] = BLOCK_WIDHT;",
             ["Change 'BLOCK_WIDHT' to 'BLOCK_WIDTH'", "Define BLOCK_WIDHT as 1 in a new oclsp.json"]),
            ("v[0 = 1;", [])]:
        editor.change("main.cl", '#include "sizes.h"\nint other(int total) { return total; }\n'
                                 f"kernel void run(global int *v) {{ {body} }}")
        assert list(actions(editor)) == offered, body


def test_a_header_is_included_or_its_name_mended(edit):
    editor = edit("""
        //@ gain.h
        #define GAIN 2
        //@ twice.h
        static inline int twice(int a) { return 2 * a; }
        //@ main.cl
        #include "gian.h" // first
        #ifdef DEBUG
        #include "debug.h"
        #endif
        kernel void run(global int *v) { v[0] = twice(GAIN); }
    """)
    fix(editor, "Change 'gian.h' to 'gain.h'")
    mended = fix(editor, 'Add #include "twice.h"')
    assert mended.startswith('#include "gain.h" // first\n#include "twice.h"\n#if')
    assert editor.errors() == []


def test_no_semicolon_is_offered_for_the_expansion_of_a_macro(edit, driver):
    editor = edit("", drivers=driver)
    for macro, use in [
            ("SWAP(a, b) { float t = a; a = b b = t; }", "SWAP(o[0],o[1]);"),
            ("SET(v) o[0] = v o[1] = v", "if (o[2])SET(1);"),
            ("LOOP(b) for (int i = 0; i < 2; i++) { b }", "LOOP(\no[0] = 1\no[1] = 2;\n)")]:
        editor.change("main.cl", f"#define {macro}\nkernel void k(global float *o) {{\n{use}\n}}")
        assert "';'" in editor.errors()[0]["message"]
        assert "Insert ';'" not in actions(editor)


HALF = "kernel void run(global half *v) { half h = 1; v[0] = h; }"
PRAGMA = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"
ALL_OFF = "#pragma OPENCL EXTENSION all : disable"


@pytest.mark.parametrize("before, after", [
    (f"// Licence.\r\n\r\n// Runs.\r\n{HALF}", f"// Licence.\r\n\r\n{PRAGMA}\r\n// Runs.\r\n{HALF}"),
    (f"#ifndef G\n#define G // guard\n{HALF}\n#endif",
     f"#ifndef G\n#define G // guard\n{PRAGMA}\n{HALF}\n#endif"),
    (f'R"({HALF})"', f'R"(\n{PRAGMA}\n{HALF})"'),
    (f"STRINGIFY(\n{HALF})", f'STRINGIFY(\n_Pragma("{PRAGMA[8:]}")\n{HALF})'),
    (f"{ALL_OFF}\n{HALF}", f"{ALL_OFF}\n{PRAGMA}\n{HALF}"),
], ids=["comments", "guard", "raw string", "stringified", "disabled"])
def test_a_missing_pragma(edit, workspace, before, after):
    # Intel's compiler starts with its extensions enabled. The prelude makes it start as the standard says.
    workspace.write_file("oclsp.json", json.dumps({"programs": [{"files": ["main.cl"], "prelude": ALL_OFF}]}))
    editor = edit(before, drivers="intel")
    assert fix(editor, "Enable cl_khr_fp16") == after
    assert editor.errors() == []


def test_no_pragma_is_offered_for_an_extension_that_the_device_lacks(edit):
    assert actions(edit(HALF, drivers="pocl")) == {}


def test_a_fix_in_a_fragment_after_a_prelude(edit):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prelude": "typedef float real;\\n", "prepend": ["common.cl"]}]}
        //@ main.cl
        kernel void run(global real *v) { v[0] = twice(v[0]); }
        //@ common.cl
        real twice(real value) { return 2 * valeu; }
    """)
    assert actions(editor, "common.cl", only=["refactor"]) == {}
    assert "2 * value;" in fix(editor, "Change 'valeu' to 'value'", "common.cl")
    assert editor.errors("common.cl") == []


@pytest.mark.parametrize("before, after", [
    ('{\n  "options": "-w" // quiet\n}\n', '{\n  "options": "-w -cl-std=CL2.0" // quiet\n}\n'),
    ('{"programs": [{"files": "main.cl", /* old */ "options": ["-cl-std=CL1.2"]}]}\n',
     '{"programs": [{"files": "main.cl", /* old */ "options": ["-cl-std=CL2.0"]}]}\n'),
], ids=["added", "replaced"])
def test_the_language_version(edit, before, after):
    editor = edit(f"//@ oclsp.json\n{before}//@ main.cl\n"
                  "kernel void run(global int *v) { v[get_global_linear_id()] = 1; }", drivers="intel")
    assert fix(editor, "Set -cl-std=CL2.0 in oclsp.json") == after
    assert editor.errors() == []


def test_an_include_folder_and_defines(edit):
    editor = edit("""
        //@ oclsp.json
        {
          // For the host's sake.
          "defines": {"UNUSED": 0} // so far
        }
        //@ new version/util/gain.h
        #define GAIN 2
        //@ old/util/gain.h
        //@ src/main.cl
        #include "util/gain.h"
        #include <for_the_ide.h>
        kernel void run(global real *v) {
          v[0] = GAIN * TILE;
        }
    """)
    name = "src/main.cl"
    assert "Add 'old' to the include folders in oclsp.json" in actions(editor, name)
    fix(editor, "Add 'new version' to the include folders in oclsp.json", name)
    fix(editor, "Ignore the include of 'for_the_ide.h' in oclsp.json", name)
    fix(editor, "Define real as float in oclsp.json", name)
    assert fix(editor, "Define TILE as 1 in oclsp.json", name).splitlines() == [
        "{",
        "  // For the host's sake.",
        '  "defines": {"UNUSED": 0, "real": "float", "TILE": 1}, // so far',
        '  "includeDirs": ["new version"],',
        '  "ignoreIncludes": ["for_the_ide.h"]',
        "}"]
    assert editor.errors(name) == []


def test_linking_a_sibling_creates_the_settings(edit):
    editor = edit("""
        //@ k/noise.cl
        float noise(float x) { return x; }
        //@ k/main.cl
        float noise(float x);
        kernel void run(global float *v) { v[0] = noise(v[0]); }
    """, capabilities=CREATES_FILES)
    action = actions(editor, "k/main.cl")["Link with k/noise.cl in a new oclsp.json"]
    create, change = action["edit"]["documentChanges"]
    uri = editor.uri("oclsp.json")
    assert (create, change["textDocument"]) == ({"kind": "create", "uri": uri}, {"uri": uri, "version": None})
    settings = apply_edits("", change["edits"])
    assert json.loads(settings) == {"programs": [{"files": ["k/main.cl", "k/noise.cl"], "link": True}]}

    editor.execute(action["command"]["command"], *action["command"]["arguments"])
    assert [shown["uri"] for shown in editor.received("window/showDocument")] == [uri]
    editor.write_on_disk("oclsp.json", settings)
    assert editor.diagnostics("k/main.cl") == []


USES_REAL = "//@ main.cl\nkernel void run(global real *v) {}"
OWN_REAL = "typedef double real;\n"


@pytest.mark.parametrize("settings, others", [
    ({}, "//@ other.cl\n" + OWN_REAL),
    ({}, "//@ types.def\n" + OWN_REAL + '//@ other.cl\n#include "types.def"\n'),
    ({}, "//@ other.cl\nstruct Complex { float real; };\n"),
    ({"programs": [{"files": "other.cl", "prelude": OWN_REAL}]}, "//@ other.cl\n"),
    ({"programs": [{"files": ["main.cl"], "defines": {"N": 1}}]}, "//@ other.cl\n" + OWN_REAL),
    ({"programs": [{"files": "main.cl", "prelude": OWN_REAL}, {"files": "main.cl"}]}, ""),
    ({}, "//@ other.c\n" + OWN_REAL + "kernel void other() {}\n"),
    ({"programs": [{"files": "other.kernel"}]}, "//@ other.kernel\n" + OWN_REAL),
], ids=["sibling", "its header", "a field", "its prelude", "own entry", "another variant", "C", "named"])
def test_a_define_that_would_break_another_program_is_kept_from_it(edit, oclsp, settings, others):
    editor = edit(f"//@ oclsp.json\n{json.dumps(settings)}\n{others}{USES_REAL}")
    assert "defines" not in json.loads(fix(editor, "Define real as float for main.cl in oclsp.json"))
    assert oclsp("check", "--no-link").status == 0


def test_no_define_is_offered_for_an_entry_that_it_would_break(edit):
    editor = edit('//@ oclsp.json\n{"programs": [{"files": "*.cl"}]}\n//@ other.cl\n' + OWN_REAL + USES_REAL)
    assert [title for title in actions(editor) if title.startswith("Define")] == []


@pytest.mark.parametrize("settings", [
    {}, {"options": "-cl-std=CL1.2"}, {"programs": [{"files": "main.cl", "options": "-w"}]}])
def test_a_language_version_is_kept_from_other_programs(edit, oclsp, settings):
    editor = edit(f"//@ oclsp.json\n{json.dumps(settings)}\n"
                  "//@ other.cl\n#if __OPENCL_C_VERSION__ == 200\n#error too new\n#endif\n//@ main.cl\n"
                  "kernel void run(global int *v) { v[get_global_linear_id()] = 1; }", drivers="intel")
    fix(editor, "Set -cl-std=CL2.0 for main.cl in oclsp.json")
    assert oclsp("check", "--no-link", drivers="intel").status == 0


def test_an_include_folder_is_kept_from_a_program_whose_header_it_would_hide(edit, oclsp):
    editor = edit("""
        //@ oclsp.json
        {}
        //@ p/inc/c.h
        #define A 1
        //@ q/c.h
        #define B 1
        //@ q/src/other.cl
        #include "c.h"
        kernel void other(global int *v) { v[0] = B; }
        //@ main.cl
        #include "c.h"
        kernel void run(global int *v) { v[0] = A; }
    """)
    assert "Add 'q' to the include folders in oclsp.json" in actions(editor)
    fix(editor, "Add 'p/inc' to the include folders for main.cl in oclsp.json")
    assert oclsp("check", "--no-link").status == 0


@pytest.mark.parametrize("own", [
    "struct C { float real, imag; };", "struct C { float imag, real; };", "void f(int *real) {}",
    "#define RE(c) c.real", '#include "complex.h"'])
def test_no_define_is_offered_for_a_name_that_the_program_has_for_another_thing(edit, own):
    editor = edit("//@ complex.h\nstruct C { float real; };\n"
                  f"//@ main.cl\n{own}\nkernel void run(global real *v) {{}}")
    assert [title for title in actions(editor) if title.startswith("Define")] == []


def test_a_define_fits_the_use_of_its_name(edit):
    editor = edit("//@ oclsp.json\n{}\n//@ main.cl\n")
    for macro, body, values in [
            ("", "T *p = 0;", "float"), ("", "v[0] = (T)v[1];", "float"), ("", "v[0] = sizeof(T);", "float"),
            ("", "v[0] = (T)(1) + 2;", "float"), ("", "T x = 1;", "float"), ("", "v[0] = *(T *)0;", "float"),
            ("", "v[0] = T * v[1];", "1"), ("", "if (T) v[0] = 1;", "1"), ("", "v[0] = min(T, 1);", "1"),
            ("", "v[0] = (T)-1;", "1 float"), ("", "v[T] = (T)-1;", "1"), ("", "T int x = 1;", ""),
            ("CAST(x) ((T)(x))", "v[0] = CAST(1);", "float"),
            ("DECL(t, n) t n", "DECL(T, x) = 1;", "1 float"),
            ("TWICE (2 * T)", "v[0] = TWICE;", "1"), ("DECL(T) T x", "v[0] = T;", "1")]:
        editor.change("main.cl", f"#define {macro or 'NONE'}\nkernel void run(global float *v) {{ {body} }}")
        offered = [title for title in actions(editor) if title.startswith("Define T")]
        assert offered == [f"Define T as {value} in oclsp.json" for value in values.split()], body


def applied_by_command(editor, command):
    """The edit that the server asks for."""
    editor.handlers["workspace/applyEdit"] = lambda params: {"applied": True}
    editor.execute(command["command"], *command["arguments"])
    return editor.wait_for("workspace/applyEdit")["edit"]


@pytest.mark.parametrize("applies", [True, False])
def test_a_client_without_code_actions_gets_commands(edit, applies):
    editor = edit("void f(int a) { a = 1 }", capabilities={"workspace": {"applyEdit": applies}})
    params = {**editor.document(), "range": editor.errors()[0]["range"], "context": {"diagnostics": []}}
    commands = editor.request("textDocument/codeAction", params)
    assert [set(command) for command in commands] == [{"title", "command", "arguments"}] * applies
    for command in commands:
        edits = applied_by_command(editor, command)["changes"][editor.uri("main.cl")]
        assert apply_edits(editor.text(), edits) == "void f(int a) { a = 1; }"


def test_a_client_that_cannot_create_files_gets_no_edit_of_a_missing_one(edit, workspace):
    editor = edit(USES_REAL)
    action = actions(editor)["Define real as float in a new oclsp.json"]
    assert "edit" not in action and not workspace.path("oclsp.json").exists()
    edits = applied_by_command(editor, action["command"])["changes"][editor.uri("oclsp.json")]
    assert json.loads(apply_edits(editor.text("oclsp.json"), edits)) == {"defines": {"real": "float"}}
    assert editor.wait_for("window/showDocument")["uri"] == editor.uri("oclsp.json")


def test_a_mistyped_key_in_the_settings(edit):
    editor = edit('//@ oclsp.json\n{"includeDir": []}\n//@ main.cl\nkernel void run() {}')
    editor.open("oclsp.json", language="jsonc")
    assert fix(editor, "Change 'includeDir' to 'includeDirs'", "oclsp.json") == '{"includeDirs": []}\n'
