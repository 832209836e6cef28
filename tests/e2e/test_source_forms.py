"""Sources whose bytes, wrappers or headers a host passes on in another way than they seem to."""

import pytest

from support.findings import expect_marked, findings

KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"
BROKEN = KERNEL.replace("1", "@{gain@}")


@pytest.fixture
def check(oclsp):
    return lambda *arguments, **options: oclsp("check", "--no-link", "--format", "json", *arguments,
                                               **options)


def test_a_directive_with_no_text_is_its_own_message(check, workspace, driver):
    workspace.write("#warning\n#  error\n" + KERNEL)
    found = check(drivers=driver).json()["diagnostics"]
    assert sorted((each["line"], each["message"]) for each in found) == [(1, "#warning"), (2, "#error")]


def test_the_nearest_folder_above_a_kernel_has_its_header(check, workspace):
    workspace.write("""
        //@ inc/size.h
        #define ROOT 1
        //@ a/inc/size.h
        #define OUTER 1
        //@ a/x/inc/size.h
        #define INNER 1
        //@ a/x/src/cl/k.cl
        #include "inc/size.h"
        kernel void run(global int *v) { v[0] = INNER; }
        //@ a/y/k.cl
        #include <inc/size.h>
        kernel void run(global int *v) { v[0] = OUTER; }
        //@ b/k.cl
        #include "inc/size.h"
        kernel void run(global int *v) { v[0] = ROOT; }
        """)
    assert check("a/x/src/cl/k.cl", "a/y/k.cl", "b/k.cl").json()["diagnostics"] == []


def test_a_missing_header_lists_the_folders_that_were_searched(edit, driver):
    editor = edit("""
        //@ oclsp.json
        {"includeDirs": ["inc"]}
        //@ inc/outer.h
        #include @{<gone.h>@}
        //@ src/cl/main.cl
        #include "outer.h"
        kernel void run() {}
        """, open=["src/cl/main.cl", "inc/outer.h"], drivers=driver)
    [error] = editor.expect_marked("inc/outer.h")
    assert "searched in: inc, src/cl, src, .;" in str(error)


@pytest.mark.parametrize("opening, closing", [
    ('#ifndef __OPENCL_VERSION__\nR""()\n#endif\n', '// )""\n'),
    ('#ifdef __cplusplus\nconst char *source = R"==(// the kernel\nhost only\n#endif\n', '// )=="\n'),
    ('#if 1 && defined(HOST)\nR"(\n#pragma once\n#else\n', '#endif\n// )"\n'),
    ('#ifndef __OPENCL_C_VERSION__\nconst char *name = R"(run)";\n#endif\n', ""),
])
def test_a_raw_string_that_the_driver_skips_is_no_wrapper(check, workspace, opening, closing):
    workspace.write(opening + BROKEN + closing)
    outcome = check()
    assert outcome.json()["diagnostics"] == expect_marked(outcome, workspace)


@pytest.mark.parametrize("opening, closing", [
    ('#ifndef G\n#define G\n#ifndef __OPENCL_VERSION__\n#include <string>\n#endif\nconst char *s = R"(\n',
     ')";\n#endif\n'),
    ('#ifndef __OPENCL_VERSION__\nconst char *s = R"(\n', ')";\n#endif\n'),
    ('#ifndef __OPENCL_VERSION__\nconst char *s =\n#endif\nR"(\n', ')";\n'),
])
def test_a_wrapper_may_ask_whether_a_driver_reads_it(check, workspace, opening, closing):
    workspace.write(opening + BROKEN + closing)
    expect_marked(check(), workspace)


@pytest.mark.parametrize("condition", ["defined M_PI_F", "defined(CLK_LOCAL_MEM_FENCE)", "INT_MAX > 32767",
                                       "FLT_DIG == 6", "defined DBL_MAX"])
def test_a_standard_macro_chooses_the_header(check, workspace, condition):
    workspace.write(f"""
        //@ real.h
        int f(void) {{ return @{{oops@}}; }}
        //@ other.h
        int f(void) {{ return 1; }}
        //@ main.cl
        #if {condition}
        #define HEADER "real.h"
        #else
        #define HEADER "other.h"
        #endif
        #include HEADER
        kernel void run(global int *v) {{ v[0] = f(); }}
        """)
    expect_marked(check("main.cl", drivers="intel"), workspace)


def test_directives_in_a_stringify_macro_are_the_hosts(check, workspace):
    workspace.write("""
        #define STRINGIFY(...) #__VA_ARGS__
        const char *source = STRINGIFY(
        \\n#define KEPT 1\\n
        @{#define TAPS 4@}
        kernel void run(global int *v) {
          @{#pragma unroll@}
          for (int i = 0; i < TAPS; i++) v[i] = KEPT;
        @{#ifdef DEBUG@}
          v[0] = 0;
        #else
          v[0] = 1;
        #endif
        #if 0
          v[0] = 2;
        #endif
        });
        """)
    outcome = check()
    found = expect_marked(outcome, workspace, "warning")
    assert outcome.status == 0 and {each["code"] for each in found} == {"host-directive"}


@pytest.mark.parametrize("saved, named", [
    (lambda text: text.encode("utf-16"), "UTF-16"),
    (lambda text: ("\ufeff" + text).encode("utf-16-be"), "UTF-16"),
    (lambda text: text.encode("utf-32"), "UTF-32"),
    (lambda text: text.encode() + b"\x1a", "Ctrl-Z"),
    (lambda text: text.encode("utf-8-sig"), None),
    (lambda text: text.encode() + b"// \0", None),
    (lambda text: (text + '#define NAME "größe" // größe\n').encode("latin-1"), None),
])
def test_bytes_that_a_driver_refuses_keep_their_errors_and_gain_a_warning(check, workspace, saved, named):
    files = workspace.write(f'//@ a.h\nint f(void);\n//@ main.cl\n#include "a.h"\n#include "a.h"\n{BROKEN}')
    workspace.write_file("main.cl", saved(files["main.cl"].text))
    workspace.write_file("a.h", saved("int f(void);\n"))
    outcome = check("main.cl", "-D", "TEXT=a b", drivers="intel")
    assert "'gain'" in findings(outcome)[-1]["message"]
    warned = [(each["file"], named in each["message"]) for each in findings(outcome, "warning")]
    assert warned == ([("a.h", True), ("main.cl", True)] if named else [])


def test_a_stray_byte_in_code_is_an_error_with_its_cause(check, workspace):
    workspace.write_file("main.cl", (KERNEL + "int größe(void);\n").encode("latin-1"))
    outcome = check(drivers="intel")
    assert outcome.status == 1 and {each["line"] for each in findings(outcome)} == {2}
    assert ["Latin-1" in each["message"] for each in findings(outcome, "warning")] == [True]


NOT_TEXT = pytest.mark.parametrize("saved, cause", [
    (KERNEL.encode("utf-16-le"), "without a byte-order mark"),
    (KERNEL.encode("utf-16-be"), "without a byte-order mark"),
    (KERNEL.encode("utf-32-le"), "without a byte-order mark"),
    (b"\x7fELF\2\1\1\0\0\0" + KERNEL.encode(), "binary file"),
    (KERNEL.encode("utf-16")[:-1], "UTF-16, but is damaged"),
    (("// \ud83d\n" + KERNEL).encode("utf-16", "surrogatepass"), "UTF-16, but is damaged"),
], ids=["utf-16-le", "utf-16-be", "utf-32-le", "binary", "cut-short", "half-a-pair"])


@NOT_TEXT
def test_a_kernel_file_that_is_not_text_says_why(oclsp, workspace, saved, cause):
    workspace.write_file("main.cl", saved)
    for arguments in [], ["main.cl"]:
        outcome = oclsp("check", *arguments)
        said = outcome.stdout + outcome.stderr
        assert outcome.status == 2 and "main.cl" in said and cause in said and "as UTF-8" in said


@NOT_TEXT
def test_a_header_that_is_not_text_says_why_at_its_include(check, workspace, saved, cause):
    workspace.write('#include @{"a.h"@}\n' + KERNEL)
    workspace.write_file("a.h", saved)
    [error] = expect_marked(check(), workspace)
    assert cause in error["message"] and "as UTF-8" in error["message"]


def test_a_byte_order_mark_is_refused_only_behind_other_text(edit, workspace):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl"], "prepend": ["first.cl"]}]}
        """, open=[])
    workspace.write_file("first.cl", "typedef int word;\n".encode("utf-8-sig"))
    workspace.write_file("main.cl", KERNEL.encode("utf-8-sig"))
    editor.open("main.cl")
    editor.open("first.cl")
    assert [each["code"] for each in editor.diagnostics("main.cl")] == ["encoding"]
    assert editor.diagnostics("first.cl") == []
    editor.replace("main.cl", "= 1", "= 2")
    assert [each["code"] for each in editor.diagnostics("main.cl")] == ["encoding"]
    editor.save("main.cl")
    assert editor.diagnostics("main.cl") == []


def test_the_encoding_of_a_wrapped_file_is_for_the_hosts_compiler(check, workspace):
    workspace.write_file("main.cl", f'R"({KERNEL})"'.encode("utf-16"))
    assert check().json()["diagnostics"] == []


def test_a_built_in_that_needs_a_newer_standard_says_so_everywhere(edit, workspace):
    editor = edit("kernel void run(global int *v, uint x) { v[0] = @{dot_4x8pa@^cked_ss_int@}(x, x); }",
                  drivers="intel")
    [error] = editor.expect_marked()
    assert "Add -cl-std=CL3.0" in str(error) and "Supported with `-cl-std=CL3.0`" in editor.hover()
    actions = editor.request("textDocument/codeAction", {
        **editor.document(), "range": error["range"], "context": {"diagnostics": [error]}})
    assert "Set -cl-std=CL3.0 in a new oclsp.json" in [action["title"] for action in actions]
    for version in ["2.0", "3.0"]:
        editor.write_on_disk("oclsp.json", f'{{"options": "-cl-std=CL{version}"}}')
        assert editor.errors() == [] and "Supported with" not in editor.hover()
