"""A kernel that `#if` keeps from every compiler is marked, and no other is."""

import json
import textwrap

import pytest

from support.editor import WARNING
from support.findings import expect_marked


@pytest.fixture
def skipped(oclsp, workspace):
    """Checks the folder, and returns the warnings, which must stand on the source's marks."""
    def run(source, *arguments, settings=None, **options):
        workspace.write(source)
        if settings:
            workspace.write_file("oclsp.json", json.dumps(settings))
        outcome = oclsp("check", "--no-link", "--format", "json", *arguments, **options)
        warnings = expect_marked(outcome, workspace, "warning")
        assert outcome.status == 0 and outcome.json()["complete"]
        assert all(each["code"] == "not-checked" and "not checked" in each["message"] for each in warnings)
        return [each["message"] for each in warnings]
    return run


def test_each_skipped_kernel_is_marked_with_its_conditions(skipped):
    blur, sharpen, other, nested = skipped("""
        #ifndef MAIN_CL
        #define MAIN_CL
        #ifdef OP_BLUR
        kernel void @{blur@}(global float *a) { a[0] = no_such_name; }
        #elif RADIUS > 2
        __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void @{sharpen@}(global float *a) {}
        #endif
        #ifndef SLOW
        kernel void fast(void) {}
        #else
        void kernel @{other@}(void) {}
        #if defined(A) || B
        kernel void @{nested@}(void) {}
        #endif
        kernel void only_declared(void);
        void helper(void) {}
        #endif
        #endif
        """)
    assert "'blur', which needs defined(OP_BLUR). Set" in blur and '"defines"' in blur
    assert "needs !defined(OP_BLUR) && RADIUS > 2." in sharpen
    assert "needs defined(SLOW)." in other
    assert "needs defined(SLOW) && (defined(A) || B)." in nested


EXEMPT = {
    "if-0": "#if 0\n#ifdef A\nkernel void old(void) {}\n#endif\n#endif",
    "if-0-and": "#if 0 && defined(A)\nkernel void old(void) {}\n#endif",
    "else-of-1": "#if (1)\n#else\nkernel void old(void) {}\n#endif",
    "same-name": "#ifdef A\nkernel void k(int a) {}\n#else\nkernel void k(long a) {}\n#endif",
    "two-heads": "#ifndef A\nkernel void k(int a)\n#else\nkernel void k(long a)\n#endif\n{}",
    "two-braces": "#ifndef A\nkernel void k(int a) {\n#else\nkernel void k(long a) {\n#endif\n}",
    "two-qualifiers": "#ifdef A\nkernel\n#else\nkernel __attribute__((vec_type_hint(int)))\n#endif\n"
                      "void k(void) {}",
    "comment": "#ifdef A\n// kernel void old(void) {}\n#define UNUSED(n) kernel void n(void) {}\n#endif",
    "no-kernel-macro": "#define KERNEL_INLINE static\n#ifdef A\nKERNEL_INLINE void helper(void) {}\n#endif",
    "macro-same-name": "#define MAKE(n, T) kernel void n(global T *v) {}\n"
                       "#ifdef A\nMAKE(k, long)\n#else\nMAKE(k, int)\n#endif",
    "same-made-name": "#define N(x) x##_f\n#ifdef A\nkernel void N(k)(int a) {}\n#else\n"
                      "kernel void N(k)(long a) {}\n#endif",
    "made-as-written": "#define N k\n#ifdef A\nkernel void N(int a) {}\n#else\n"
                       "kernel void k(long a) {}\n#endif",
    "two-bodies": "kernel void k(void)\n#ifdef A\n{}\n#elif defined(B)\n;\n#else\n{}\n#endif",
    "maker-not-empty": "#ifdef A\n#define DEF(n)\n#else\n#define DEF(n) kernel void n(void) {}\n#endif\n"
                       "DEF(k)",
    "pragma-operator": '#define B\n_Pragma("push_macro(\\"B\\")")\n#undef B\n_Pragma("pop_macro(\\"B\\")")\n'
                       "#ifdef B\nkernel void k(void) {}\n#endif",
    "template-same-name": '#define N k\n#ifdef A\n#include "t.h"\n#else\n#include "t.h"\n#endif\n'
                          "//@ t.h\nkernel void N(void) {}",
    "template-partly": '#define N(x) x##_i\n#include "t.h"\n#undef N\n#define N(x) x##_f\n#define REAL\n'
                       '#include "t.h"\n//@ t.h\n#ifdef REAL\nkernel void N(root)(void) {}\n#endif',
    "header-if-0": '#if 0\n#include "old.h"\n#endif\n//@ old.h\nkernel void old(void) {}',
    "header-same-name": '#ifdef A\n#include "a.h"\n#else\n#include "b.h"\n#endif\n'
                        "//@ a.h\nkernel void k(void) {}\n//@ b.h\nkernel void k(void) {}",
    "header-twice": '#include "t.h"\n#define SECOND\n#include "t.h"\n'
                    "//@ t.h\n#ifdef SECOND\nkernel void b(void) {}\n#else\nkernel void a(void) {}\n#endif",
}


def test_kernels_that_are_switched_off_or_compiled_in_another_branch_are_not_marked(skipped):
    source = "".join(f"//@ {name}/main.cl\n" + text.replace("//@ ", f"//@ {name}/") + "\n"
                     for name, text in EXEMPT.items())
    assert skipped(source, "--strict") == []


def test_kernels_whose_heads_macros_make_are_marked(skipped):
    messages = skipped("""
        #define ENTRY __kernel
        #define SIZED(n) ENTRY __attribute__((reqd_work_group_size(n, 1, 1))) void
        #define NAMED(name) kernel void name
        #define HEAD(name, T) kernel void name##_##T(global T *v)
        #define WHOLE(T) HEAD(fill, T) { v[0] = 1; }
        #define EACH_TYPE(make) make(char) make(short)
        #define DECLARE(name) kernel void name(void);
        #define PREFIXED(name) my_##name
        WHOLE(int)
        kernel void PREFIXED(seen)(void) {}
        #ifdef MORE
        ENTRY void @{first@}(void) {}
        SIZED(8) @{second@}(void) {}
        @{NAMED@}(third)(global int *v) {}
        @{HEAD@}(fourth, int) {}
        @{WHOLE@}(long)
        DECLARE(elsewhere)
        void helper(void) {}
        kernel void @{PREFIXED@}(unseen)(void) {}
        KERNEL_FQ void @{of_the_host@}(void) {}
        @{@{EACH_TYPE@}@}(WHOLE)
        #endif
        """)
    assert [message.split("'")[1] for message in messages] == [
        "first", "second", "third", "fourth_int", "fill_long", "my_unseen", "of_the_host", "fill_char",
        "fill_short"]


def test_a_name_that_macros_make_is_read_where_it_stands(skipped):
    messages = skipped("""
        #define PASTE(a, b) a##b
        #define CAT(a, b) PASTE(a, b)
        #define FILL kernel void CAT(fill_, T)(void) {}
        #define WG(n) __attribute__((reqd_work_group_size(n, 1, 1)))
        #define NAME a
        #define T int
        kernel void NAME(void) {}
        kernel void CAT(f_, T)(void) {}
        kernel void sized(global int *v) WG(64) {}
        #ifdef MORE
        #undef NAME
        #undef T
        #define NAME b
        #define T double
        kernel void @{NAME@}(void) {}
        kernel void @{CAT@}(f_, T)(void) {}
        @{FILL@}
        kernel void @{other@}(global int *v) WG(64) {}
        #endif
        FILL
        """)
    assert [message.split("'")[1] for message in messages] == ["b", "f_double", "fill_double", "other"]


TEMPLATE = """
    #define NAME(x) x##_f
    #include "t.h"
    #undef NAME
    #ifdef USE_HALF
    #define NAME(x) x##_h
    #include @{"t.h"@}
    #endif
    //@ t.h
    kernel void NAME(add)(global int *v) {}
    """


def test_a_skipped_include_of_a_template_is_marked(skipped):
    [message] = skipped(TEMPLATE)
    assert "'add_h', which needs defined(USE_HALF)." in message


def test_a_made_name_that_one_variant_compiles_is_not_marked(skipped):
    source = "#ifdef USE_HALF\nkernel void HOSTS(void) {}\n#endif\n" + textwrap.dedent(TEMPLATE)
    assert skipped(source.replace("@{", "").replace("@}", ""), "--strict", settings={"programs": [
        {"name": "plain", "files": "main.cl"},
        {"name": "half", "files": "main.cl", "defines": {"USE_HALF": 1, "HOSTS": "k"}}]}) == []


def test_kernels_that_the_taken_branch_leaves_out_are_marked(skipped):
    messages = skipped("""
        #ifdef WIDE
        #define DEF(n) kernel void n(void) { nope; }
        #define IF_WIDE(...) __VA_ARGS__
        #else
        #define DEF(n)
        #define IF_WIDE(...)
        #endif
        @{DEF@}(a)
        @{IF_WIDE@}(kernel void b(void) { nope; })
        kernel void run(void) {}
        kernel void @{c@}(void)
        #ifdef WIDE
        { nope; }
        #else
        ;
        #endif
        kernel void @{d@}(void)
        #ifndef WIDE
        ;
        #else
        { nope; }
        #endif
        """)
    for name, message in zip("abcd", messages):
        assert f"'{name}', which needs defined(WIDE)." in message


def test_a_named_file_whose_only_kernels_are_in_a_skipped_header_is_not_checked(oclsp, workspace):
    workspace.write('#ifdef OP\n#include "k.h"\n#endif\n//@ k.h\nkernel void k(void) {}\n')
    outcome = oclsp("check", "--format", "json", "main.cl")
    assert outcome.status == 2 and {each["state"] for each in outcome.json()["files"]} == {"not checked"}
    assert oclsp("check", "-DOP", "--strict", "main.cl").status == 0
    assert oclsp("check").status == 0


def test_the_devices_compiler_decides_which_branch_is_taken(skipped, driver):
    skipped("""
        #include "features.h"
        #if FLT_DIG == 6 && defined(M_PI_F) && HAS_EXPECT
        kernel void taken(void) {}
        #else
        kernel void @{left@}(void) {}
        #endif
        #if !__has_attribute(aligned)
        kernel void @{old@}(void) {}
        #endif
        //@ features.h
        #pragma once
        #pragma clang diagnostic ignored "-Weverything"
        #if __has_builtin(__builtin_expect)
        #define HAS_EXPECT 1
        #endif
        """, "--options=-w", drivers=driver)


def test_kernels_in_headers_and_fragments_are_marked_there(skipped):
    in_fragment, in_header, whole_header = skipped("""
        #include "some.h"
        #ifdef EXTRA
        #include "unread.h"
        #endif
        kernel void run(void) {}
        //@ common.cl
        #if LEVEL > 1
        kernel void @{deep@}(void) {}
        #endif
        //@ some.h
        #ifdef WIDE
        kernel void @{wide@}(void) {}
        #endif
        //@ unread.h
        @{kernel void one(void) {}@}
        kernel void two(void) {}
        """, settings={"programs": [{"files": "main.cl", "prepend": ["common.cl"]}]})
    assert "LEVEL > 1" in in_fragment and "WIDE" in in_header and "EXTRA" in whole_header


def test_a_header_whose_include_guard_is_taken_is_marked(skipped):
    [message] = skipped("""
        #include "a.h"
        #include "b.h"
        //@ a.h
        #ifndef COPIED_H
        #define COPIED_H
        kernel void a(void) {}
        #endif
        //@ b.h
        #ifndef COPIED_H
        #define COPIED_H
        kernel void @{b@}(void) {}
        #endif
        """)
    assert "!defined(COPIED_H)" in message


VARIANTS = """
    #ifdef A
    kernel void a(void) {}
    #endif
    #ifdef B
    kernel void b(void) {}
    #endif
    #ifdef C
    kernel void @{c@}(void) {}
    #endif
    """
TWO_VARIANTS = {"programs": [{"name": name, "files": "main.cl", "defines": {name: 1}} for name in "AB"]}


def test_a_kernel_that_one_variant_compiles_is_not_marked(skipped):
    assert len(skipped(VARIANTS, settings=TWO_VARIANTS)) == 1


def test_a_kernel_that_one_includer_compiles_is_not_marked(skipped):
    skipped("""
        //@ a.cl
        #include "shared.h"
        //@ b.cl
        #define WANTED
        #include "shared.h"
        //@ shared.h
        #ifdef WANTED
        kernel void k(void) {}
        #endif
        """)


def test_a_kernel_of_the_same_name_in_another_program_does_not_count(skipped):
    skipped("kernel void run(void) {}\n//@ other.cl\n#ifdef A\nkernel void @{run@}(void) {}\n#endif\n")


HALVES = "kernel void run(void) {}\n#ifdef cl_khr_fp16\nkernel void @{halves@}(void) {}\n#endif\n"


def test_a_kernel_that_one_device_compiles_is_not_marked(skipped):
    """Intel's runtime has cl_khr_fp16, and PoCL 3.1 has not."""
    [message] = skipped(HALVES, drivers="pocl")
    assert "cl_khr_fp16" in message and "Choose a device" in message
    skipped(HALVES.replace("@{", "").replace("@}", ""), "--device", "all", drivers=["intel", "pocl"])


def test_a_device_that_needs_its_includes_inlined_is_asked_too(skipped, faults):
    skipped("""
        #include "a.h"
        #include "a.h"
        //@ a.h
        #pragma once
        #if __has_attribute(aligned)
        kernel void taken(void) {}
        #else
        kernel void @{left@}(void) {}
        #endif
        """, env=faults.env(pretend="1.1"))


def test_a_kernel_behind_a_fatal_error_in_another_file_is_marked(oclsp, workspace):
    workspace.write("""
        kernel void before(void) {}
        #include "a.h"
        kernel void @{after@}(void) {}
        //@ a.h
        #include "missing.h"
        """)
    outcome = oclsp("check", "--strict", "--format", "json", "main.cl")
    [warning] = expect_marked(outcome, workspace, "warning")
    assert outcome.status == 1 and "not checked" in warning["message"] and "a.h" in warning["message"]


def test_the_editor_follows_the_conditions_as_they_are_typed(edit):
    editor = edit("kernel void run(global int *v) { v[0] = 1; }\n"
                  "#ifdef OP_BLUR\nkernel void @{blur@}(global int *v) { v[0] = 2; }\n#endif\n")
    [warning] = editor.expect_marked(severity=WARNING)
    assert warning["code"] == "not-checked" and "OP_BLUR" in warning["message"]

    version = editor.replace("main.cl", "v[0] = 1;", "\nv[0] = 3;")
    [warning] = editor.wait_for_diagnostics(version=version)
    assert editor.text_in("main.cl", warning["range"]) == "blur"

    version = editor.replace("main.cl", "#ifdef OP_BLUR", "#if __has_attribute(aligned)")
    assert editor.wait_for_diagnostics(version=version) == [] == editor.diagnostics()


def test_the_editor_marks_only_what_no_variant_compiles(edit, workspace):
    workspace.write_file("oclsp.json", json.dumps(TWO_VARIANTS))
    editor = edit(VARIANTS)
    editor.expect_marked(severity=WARNING)
    assert all(len(sent["diagnostics"]) == 1 for sent in editor.publications())


def test_the_editor_marks_only_what_no_device_compiles(edit):
    editor = edit(HALVES, drivers=["intel", "pocl"], settings={"devices": ["all"]})
    assert editor.diagnostics() == [] and not any(sent["diagnostics"] for sent in editor.publications())
    editor.configure({"devices": ["pocl"]})
    editor.expect_marked(severity=WARNING)


def test_the_editor_marks_a_kernel_in_a_closed_header_until_it_is_compiled(edit):
    editor = edit('//@ a.h\n#ifdef WIDE\nkernel void @{wide@}(void) {}\n#endif\n'
                  '//@ main.cl\n#include "a.h"\n')
    editor.expect_marked("a.h", severity=WARNING)
    editor.replace("main.cl", "#include", "#define WIDE\n#include")
    assert editor.diagnostics("a.h") == []
