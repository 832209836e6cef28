"""Programs that a host puts together, and files as people keep them."""

import json
import shutil

import pytest
from support.findings import expect_marked, findings

BROKEN = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"


@pytest.fixture
def expect(oclsp, workspace):
    """expect(source, settings, ...) asserts that `oclsp check` finds just the marked errors."""
    def run(source, settings=None, *arguments, **options):
        workspace.write(source)
        if settings:
            workspace.write_file("oclsp.json", json.dumps(settings))
        outcome = oclsp("check", "--no-link", "--format", "json", *arguments, **options)
        errors = expect_marked(outcome, workspace)
        assert outcome.status == (1 if errors else 0)
        return errors
    return run


def test_a_prelude_and_fragments_are_joined_in_order(expect):
    expect("""
        //@ z.cl
        real half_of(real x) { return x / SCALE; } // ends in a comment
        //@ a.cl
        real quarter_of(real x) { return half_of(half_of(x)) * @{bias@}; }
        //@ main.cl
        kernel void run(global real *v) { v[0] = quarter_of(v[0]); v[1] = @{gain@}; }
        """, {"programs": [{"files": ["*.cl"], "prelude": ["typedef float real;", "#define SCALE 2"],
                            "prepend": ["z.cl", "a.cl"]}]})


def test_a_mistake_in_a_prelude_is_shown_in_the_settings(oclsp, workspace):
    workspace.write("kernel void run(global real *v) { v[0] = 1; }")
    workspace.write_file("oclsp.json",
                         '{"programs": [{"files": "main.cl",\n"prelude": "typedef flaot real;"}]}')
    [error] = findings(oclsp("check", "--format", "json"))
    assert (error["file"], error["line"]) == ("oclsp.json", 2) and "flaot" in error["message"]


def test_a_fragment_is_checked_through_its_program(edit, workspace):
    workspace.write_file("oclsp.json", json.dumps(
        {"programs": [{"files": "main.cl", "prelude": "typedef float real;", "prepend": "common.cl"}]}))
    editor = edit("""
        //@ main.cl
        kernel void run(global real *v) { v[0] = twice(v[0]); }
        //@ common.cl
        real twice(real x) { return 2 * x; }
        """)
    editor.expect_marked()
    editor.replace("common.cl", "2", "@{two@}")
    editor.expect_marked()


def test_a_header_is_checked_through_a_described_program_first(expect, workspace):
    for name in "az":
        workspace.write_file(f"{name}.cl", '#include "common.h"\nkernel void run(global int *v) {}')
    expect("//@ common.h\nreal twice(real x) { return @{two@} * x; }",
           {"programs": [{"files": "z.cl", "defines": {"real": "float"}}]}, "common.h")


def test_ignored_includes_are_dropped(expect):
    expect(f'#include "for_eclipse.h"\n#include <ide/stubs.h>\n{BROKEN}',
           {"ignoreIncludes": ["for_eclipse.h", "ide/*"]})


def test_replaced_words_leave_columns_as_in_the_file(expect):
    expect("kernel void run(global T *T_in) { T a = 1; T_in[$N] = a + @{gain@}; }",
           {"replace": {"T": "unsigned int", "$N": 0}})


def test_variants_are_each_checked_and_named(expect):
    shared, single = expect("""
        kernel void run(global real *v) {
          v[0] = @{gain@};
          v[1] = @{WIDTH@};
        }
        """, {"programs": [{"name": "wide", "files": "main.cl", "defines": {"real": "float4", "WIDTH": 4}},
                           {"name": "narrow", "files": "main.cl", "defines": {"real": "float2"}}]})
    assert (shared["variants"], single["variants"]) == (["wide", "narrow"], ["narrow"])
    assert "narrow" in single["message"]


def test_units_are_linked_and_a_library_may_be_incomplete(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        int noise(int), other(int);
        kernel void run(global int *v) { v[0] = noise(1) + other(1); }
        //@ noise.cl
        int noise(int x) { return x; }
        """)
    entry = {"files": ["main.cl", "noise.cl"], "link": True, "linkOptions": "-cl-fast-relaxed-math"}
    workspace.write_file("oclsp.json", json.dumps({"programs": [entry]}))
    [error] = findings(oclsp("check", "--format", "json", drivers="intel"))
    assert "other" in error["message"]
    entry.update(library=True, linkOptions="")
    workspace.write_file("oclsp.json", json.dumps({"programs": [entry]}))
    assert oclsp("check", drivers="intel").status == 0


def test_computed_includes_follow_the_settings(expect):
    expect("""
        //@ inc/types.h
        typedef int word;
        //@ inc/body.h
        v[0] = (word)1;
        //@ main.cl
        #include M2S(INCLUDE_PATH/types.h)
        #define BODY M2S(INCLUDE_PATH/body.h)
        kernel void run(global word *v) {
        #include BODY
          v[1] = @{gain@};
        }
        """, {"options": "-D INCLUDE_PATH=${root}/inc -D XM2S(x)=#x -D M2S(x)=XM2S(x)"})


def test_every_extension_is_checked(expect, workspace):
    workspace.write_file("host.c", "#include <stdio.h>\nint main(void) { return nothing; }")
    workspace.write_file("unused.h", "broken")
    names = ["a.cl", "b.clh", "c.ocl", "d.opencl", "E.CL", "f.txt"]
    expect("".join(f"//@ {name}\n{BROKEN}" for name in names), {"programs": [{"files": "f.txt"}]})


def test_cpp_for_opencl_is_built_as_such(expect):
    expect("""
        //@ main.clcpp
        template <typename T> T twice(T x) { return x + x; }
        kernel void run(global int *v) { v[0] = twice(v[0]); v[1] = @{gain@}; }
        """, drivers="intel")


def test_encodings_and_line_endings_make_no_difference(oclsp, workspace):
    header = "// Müller\n#define SUM(a) \\\n  (a + 1)\n"
    kernel = '#include "{}.h"\nkernel void run(global int *v) {{\n\t/* é */ v[0] = SUM(1) + @{{gain@}};\n}}'
    forms = [("utf-8", "\r\n"), ("utf-8", "\r"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"),
             ("utf-32", "\n"), ("latin-1", "\r\n")]
    for number, (encoding, ending) in enumerate(forms):
        files = workspace.write(f"//@ {number}.h\n{header}//@ {number}.cl\n{kernel.format(number)}")
        for name, file in files.items():
            workspace.write_file(name, file.text.replace("\n", ending).encode(encoding))
    expect_marked(oclsp("check", "--no-link", "--format", "json"), workspace)


@pytest.mark.parametrize("name", ["intel", "oclgrind"], ids=["intel-follows-them", "oclgrind-does-not"])
def test_line_directives_do_not_move_diagnostics(expect, name):
    expect(f'#line 100 "template.py"\nconstant int a = @{{bias@}};\n# 7 "other.cl"\n{BROKEN}', drivers=name)
    expect(f'#define NAME "template.py"\n#line 100 NAME\n{BROKEN}', drivers=name)


WRAPPED = {
    "raw": '// Licence.\nR"(\n#define ONE 1\nkernel void run(global int *v) { v[ONE] = @{gain@}; }\n)"\n',
    "raw-in-parts": 'R"(\n#define ONE 1\n)"\nR"(\nkernel void run(global int *v) { v[ONE] = @{gain@}; })"',
    "raw-declared": f'const char *source = R"CLC({BROKEN})CLC";\n',
    "stringify": "STRINGIFY(\nkernel void run(global int *v) { int a, b; v[0] = @{gain@}; }\n)\n",
    "stringify-declared": f"#define TEXT(...) #__VA_ARGS__\nstatic const char *source = TEXT(\n{BROKEN});\n",
    "both-ways": f'#ifndef __OPENCL_VERSION__\nR"(\n#endif\n{BROKEN}\n#ifdef HOST\n)"\n#endif\n',
    "literals": '"#define TWICE"  "(x) "\n"(2 * x) // \\"\\n"\n"kernel void run(global in" "t *v) {"\n'
                '"\\tv[0] = TWICE(1) + @{gain@};\\n"\n"}"\n',
    "literals-declared": 'const char *name = "run";\nconst char *source = "#define ONE 1\\n\\\n'
                         'kernel void run(global int *v) { printf(\\"a\\\\n\\"); v[ONE] = @{gain@}; }";\n',
    "raw-and-literals":
        'R"(#define ONE )" "1\\n"\n"typedef int word;"\nR"(kernel void run(global word *v) {)"\n'
        '"v[ONE] = @{gain@}; }"\n',
    "returned": f'std::string source() {{\n  return R"({BROKEN})";\n}}\n',
    "named": f'#include "embed.h"\nOCL_SRC(one, int one(void) {{ return 1; }})\nOCL_SRC(run,\n{BROKEN})\n',
    "named-and-defined": f"#define EMBED(name, ...) const char *name = #__VA_ARGS__;\nEMBED(run, {BROKEN})\n",
    "name-last": f"OCL_STRINGIFY({BROKEN}, run)",
    "lines": 'const char *lines[] = {\n"kernel void run(global int *v)", "{", "v[0] =", "@{gain@};", "}"};',
    "literal-returned":
        'const char *source() { return "kernel void run(global int *v) { *v = @{gain@}; }"; }',
    "after-declarations":
        f'const int size = 4;\nextern "C" {{\nconst char *source = STRINGIFY({BROKEN});\n}}',
    "macro": '#pragma once\n#define SOURCE \\\n"kernel void run(global int *v) {" \\\n"v[0] = @{gain@}; }"\n',
    "macro-raw": f'#define SOURCE R"(\n{BROKEN})"\n',
    "stringify-both-ways":
        f"#ifdef HOST\nconst char *s = STRINGIFY(\n#endif\n{BROKEN}#ifdef HOST\n);\n#endif",
    "no-wrapper": f"#define MAKE(body) void f(void) body\nMAKE({{ int a; }})\n{BROKEN}",
}


def test_wrapped_kernels_are_unwrapped(expect):
    expect("".join(f"//@ {name}.opencl\n{source}\n" for name, source in WRAPPED.items()))


@pytest.mark.parametrize("status, source", [
    (0, 'R"(kernel void a() {})"\n@{kernel@} void b() { printf("%d;", gain); }'),
    (0, 'const char *source = R"(kernel void a() {})";\n@{float@} half_of(float x) { return gain; }'),
    (0, '#ifdef FAST\nR"(kernel void a() {})"\n#else\n@{R@}"(kernel void a() { gain; })"\n#endif'),
    (2, 'auto source = R"(kernel void a() { int v[)" + std::@{to_string@}(n) + R"(]; })";'),
    (2, 'std::string source = @{types@} + R"(kernel void a(global real *v) {})";'),
    (2, 'const char *a = R"(kernel void k() {})";\nconst char *b = R"(@{kernel void k() {}@})";'),
], ids=["after", "after-a-variable", "branch", "value", "prefix", "two-programs"])
def test_what_only_the_host_knows_is_not_checked(oclsp, workspace, status, source):
    workspace.write(source)
    outcome = oclsp("check", "--format", "json")
    [found] = expect_marked(outcome, workspace, "error" if status else "warning")
    assert found["message"].startswith("not checked: ")
    assert (outcome.status, len(outcome.json()["diagnostics"])) == (status, 1)


def test_the_host_may_add_a_function_that_the_link_lacks(oclsp, workspace):
    workspace.write('R"(int one(void);)" ONE R"(kernel void a(global int *v) { v[0] = one(); })"')
    outcome = oclsp("check", "--format", "json")
    [error] = findings(outcome)
    assert outcome.status == 2 and error["message"].startswith("not checked: ") and "one" in error["message"]


@pytest.mark.parametrize("name", ["intel", "rusticl"], ids=["intel", "rusticl-drops-warnings"])
def test_an_error_before_what_only_the_host_knows_still_counts(edit, name):
    editor = edit('R"(kernel void a(global int *v) { v[0] = @{gain@}; })" MORE', drivers=name)
    editor.expect_marked()
    editor.replace("main.cl", "gain", "1")
    [warning] = editor.diagnostics()
    assert editor.text_in("main.cl", warning["range"]) == "MORE" and not editor.errors()


def test_a_raw_string_that_is_never_closed_is_an_error(oclsp, workspace):
    workspace.write_file("main.cl", '// Licence.\nR"(\nkernel void run(global int *v) { v[0] = 1; }\n')
    outcome = oclsp("check")
    assert outcome.status == 1 and "main.cl:2:2: error" in outcome.stdout


def test_wrapped_fragments_are_joined(expect):
    expect("""
        //@ common.opencl
        R"(
        typedef float real;
        )"
        //@ main.opencl
        R"(
        kernel void run(global real *v) { v[0] = @{gain@}; }
        )"
        """, {"programs": [{"files": "main.opencl", "prepend": "common.opencl"}]})


@pytest.mark.parametrize("folder", [
    "my kernels (old)", "日本語 é", "50% #1 $x & 'q'", "-dash",
    pytest.param("[a]{b}*", marks=pytest.mark.not_under_wine("a name that Windows forbids")),
])
def test_any_folder_name_works(oclsp, workspace, folder):
    settings = {"options": "-I ${root}/inc -D PATH=${root}/inc -D XS(x)=#x -D S(x)=XS(x)",
                "programs": [{"files": "k/*.cl", "defines": {"ONE": 1}}]}
    workspace.write_file(f"{folder}/oclsp.json", json.dumps(settings))
    workspace.write(f"""
        //@ {folder}/inc/a b.h
        typedef int word;
        //@ {folder}/inc/sub/c.h
        #define TWO 2
        //@ {folder}/inc/d.h
        #define THREE 3
        //@ {folder}/k/main.cl
        #include "a b.h"
        #include "..\\inc\\sub\\c.h"
        #include S(PATH/d.h)
        kernel void run(global word *v) {{ v[ONE + TWO + THREE] = @{{gain@}}; }}
        """)
    expect_marked(oclsp("check", "--no-link", "--format", "json", f"./{folder}//k/../k/"), workspace)


def test_a_linked_folder_is_the_same_project(edit, workspace):
    workspace.write_file("real/oclsp.json", '{"programs": [{"files": "main.cl", "defines": {"ONE": 1}}]}')
    workspace.write("//@ real/main.cl\nkernel void run(global int *v) { v[ONE] = gain; }")
    workspace.path("link").symlink_to("real")
    [error] = edit("//@ other.txt\n", open="link/main.cl").errors("link/main.cl")
    assert "gain" in error["message"]


@pytest.mark.parametrize("condition", ["#ifdef cl_acme_only", "#ifndef cl_khr_byte_addressable_store"])
def test_a_kernel_that_a_device_may_skip_is_built_alone(expect, workspace, condition):
    workspace.write_file("user.cl", f'{condition}\n#include "main.cl"\n#endif\nkernel void user() {{}}')
    expect(BROKEN, None, "main.cl")


@pytest.mark.parametrize("link, target", [("kernels", "../shared"), ("k.cl", "../shared/k.cl")])
def test_a_linked_kernel_has_the_settings_above_the_link(oclsp, start, workspace, link, target):
    workspace.write_file("shared/k.cl", '#include "cfg.h"\nkernel void k(global int *v) { v[TILE] = GAIN; }')
    workspace.write_file("p/src/cfg.h", "#define GAIN 2")
    workspace.write_file("p/oclsp.json", '{"programs": [{"files": "**/*.cl", "defines": {"TILE": 4}}]}')
    workspace.path(f"p/src/{link}").symlink_to(f"../{target}")
    name = "src/k.cl" if link == "k.cl" else "src/kernels/k.cl"
    for arguments in ([], [name], [f"src/{link}"]):
        assert oclsp("check", "--no-link", *arguments, cwd=workspace.path("p")).status == 0
    # In the whole workspace, the index meets a linked folder only under its own name.
    for root, opened in ((workspace.path("p"), name), (None, f"p/{name}")):
        editor = start(root=root)
        editor.open(opened)
        editor.replace(opened, "GAIN", "GAIN + @{bias@}")
        editor.expect_marked()


def test_a_wildcard_does_not_make_a_program_of_an_included_fragment(expect, oclsp, workspace):
    expect("""
        //@ common.cl
        real twice(real x) { return N * x; }
        //@ unused.cl
        int thrice(int x) { return N * @{y@}; }
        //@ main.cl
        typedef float real;
        #include "common.cl"
        kernel void run(global real *v) { v[0] = twice(N); }
        """, {"programs": [{"files": "*.cl", "defines": {"N": 2}}]})
    workspace.write_file("oclsp.json", '{"programs": [{"files": "common.cl", "defines": {"N": 2}}]}')
    assert "'real'" in oclsp("check", "--no-link", "common.cl").stdout


def test_a_fragment_is_checked_through_each_entry(edit, workspace):
    workspace.write_file("oclsp.json", json.dumps({"programs": [
        {"files": "a.cl", "prepend": "common.cl", "defines": {"N": 1}},
        {"files": "b.cl", "prepend": "common.cl"}]}))
    edit("""
        //@ a.cl
        kernel void a() {}
        //@ b.cl
        kernel void b() {}
        //@ common.cl
        int scaled(int x) { return x * @{N@}; }
        """).expect_marked()


def test_a_named_header_is_checked_through_all_of_its_users(expect):
    expect("""
        //@ a.cl
        #define N 1
        #include "part.cl"
        kernel void a() {}
        //@ b.cl
        typedef int word;
        #include "x.h"
        kernel void b() {}
        //@ c.cl
        #define N 1
        typedef int word;
        #include "x.h"
        kernel void c() {}
        //@ part.cl
        typedef int word;
        constant int n = N;
        #include "x.h"
        //@ x.h
        word scaled(word x) { return x * @{N@}; }
        """, None, "x.h")


def test_settings_in_another_folder_may_prepend_a_fragment(expect, start, workspace):
    workspace.write_file("z/oclsp.json", json.dumps(
        {"programs": [{"files": "a.cl", "prelude": "typedef int real;", "prepend": "../common/c.cl"}]}))
    workspace.write_file("z/a.cl", "kernel void a() {}")
    expect("//@ common/c.cl\nreal twice(real x) { return @{two@} * x; }", None, "common/c.cl")
    editor = start()
    editor.open("common/c.cl")
    assert editor.error_texts("common/c.cl") == ["two"]


def test_a_missing_forced_include_is_a_mistake_in_the_settings(oclsp, edit, workspace):
    workspace.write_file("oclsp.json", '{\n"options": "-include gone.h"}')
    editor = edit("kernel void run(global int *v) { v[0] = ONE; }")
    assert "gone.h" in editor.errors("oclsp.json")[0]["message"] and not editor.errors()
    outcome = oclsp("check", "--no-link", "--format", "json")
    [error] = findings(outcome)
    assert (outcome.status, error["file"], error["line"]) == (2, "oclsp.json", 2)
    workspace.write_file("deep/gone.h", "#define ONE 1")
    assert oclsp("check", "--no-link").status == 0
    editor.save()
    assert not editor.diagnostics("oclsp.json") and not editor.diagnostics()


def test_a_save_finds_a_header_that_nobody_reported(edit, workspace):
    editor = edit('#include "x.h"\nkernel void run(global int *v) { v[0] = X; }')
    assert editor.error_texts() == ['"x.h"']
    workspace.write_file("other/x.h", "#define X 1")
    editor.save()
    assert not editor.errors()


def test_deleting_a_folder_settles_which_header_is_meant(edit, workspace):
    for folder in "ab":
        workspace.write_file(f"{folder}/x.h", "#define X 1")
    editor = edit('#include "x.h"\nkernel void run(global int *v) { v[0] = X; }')
    assert editor.error_texts() == ['"x.h"']
    shutil.rmtree(workspace.path("b"))
    editor.report_on_disk("b", 3)
    assert not editor.errors()
