"""Live diagnostics in kernels and in the headers that they include."""

import shutil
from pathlib import Path

import pytest

from support.editor import CREATED, DELETED

CHAIN = """
    //@ lib/inner.h
    #pragma once
    float inner(float x) { return x * 2; }
    //@ lib/outer.h
    #include "inner.h"
    float outer(float x) { return inner(x); }
    //@ main.cl
    #include "lib/outer.h"
    kernel void run(global float *v) { v[0] = outer(v[0]); }
    """


def places(outcome):
    return [(d["file"], d["line"]) for d in outcome.json()["diagnostics"] if d["severity"] == "error"]


def test_an_error_appears_on_its_token_and_clears(edit, driver):
    editor = edit(CHAIN, open=["main.cl", "lib/inner.h"], drivers=driver)
    assert editor.diagnostics() == []

    editor.replace("main.cl", "v[0]);", "v[0]) *\t/* é😀 */ @{gian@};")
    assert "gian" in editor.expect_marked()[0]["message"]
    editor.replace("main.cl", "gian", "3")
    editor.expect_marked()

    editor.replace("lib/inner.h", "2", "@{gain@}")
    [error] = editor.expect_marked("lib/inner.h")
    [echo] = editor.errors("main.cl")
    assert "gain" in error["message"] and "gain" in echo["message"] and "oclsp_" not in str(echo)
    assert editor.text_in("main.cl", echo["range"]) == '"lib/outer.h"'
    editor.replace("lib/inner.h", "gain", "4")
    editor.expect_marked()
    assert editor.diagnostics("lib/outer.h") == []


def test_every_kind_of_include_needs_no_settings(edit, driver):
    editor = edit("""
        //@ shared/up.h
        #pragma once
        constant int up = 1;
        //@ k/with space/a b.h
        #include "../../shared/up.h"
        constant int spaced = 2;
        //@ k/angled.h
        constant int angled = 3;
        //@ k/red/util.h
        constant int red = 4;
        //@ k/red/all.h
        #include "util.h"
        //@ k/blue/util.h
        constant int blue = 5;
        //@ k/blue/all.h
        #include "util.h"
        //@ rooted.h
        constant int rooted = 6;
        //@ far/away/unique.cpp
        constant int unique = 7;
        //@ k/computed.h
        constant int computed = 8;
        //@ k/body.inc
        v[1] = 9;
        //@ k/empty.h
        //@ k/main.cl
        #include "../shared/up.h"
        #include "with space/a b.h"
        #include <angled.h>
        #include "red/all.h"
        #  include "./blue/all.h" // one name in two folders
        #include "rooted.h"
        #include "unique.cpp"
        #include "empty.h"
        #define QUOTE(x) #x
        #define HEADER(x) QUOTE(x.h)
        #include HEADER(computed)
        // #include "commented.h"
        /*
        #include "commented.h"
        */
        #ifndef __OPENCL_VERSION__
        #include <stdio.h>
        #include "../../../dead.h"
        #endif
        kernel void run(global int *v) {
          v[0] = up + spaced + angled + red + blue + rooted + unique + computed;
        #if __has_include("body.inc")
          v[2] = 0;
        #else
          missed;
        #endif
        #include "body.inc"
        }
        """, drivers=driver)
    assert editor.diagnostics("k/main.cl") == []
    editor.replace("k/main.cl", '"empty.h"', '@{"../absent.h"@}')
    assert "'../absent.h' file not found" in editor.expect_marked()[0]["message"]


def test_include_next_and_import_mean_what_they_do_to_the_driver(edit, driver):
    editor = edit("""
        //@ oclsp.json
        {"options": "-I first -I second -I third"}
        //@ first/config.h
        #if __has_include_next(<config.h>)
        #include_next <config.h>
        #endif
        //@ second/config.h
        #include_next "config.h"
        constant int second = THIRD;
        //@ third/config.h
        #define THIRD 3
        #if __has_include_next(<config.h>)
        #error there is no fourth
        #endif
        //@ third/once.h
        constant int once = 1;
        //@ main.cl
        #include <config.h>
        #import "once.h"
        #import <once.h>
        #include "once.h"
        kernel void run(global int *v) { v[0] = second + once; }
        """, open=["third/once.h", "third/config.h"], drivers=driver)
    assert editor.diagnostics("third/config.h") == []
    editor.replace("third/once.h", "1", "@{gain@}")
    editor.expect_marked("third/once.h")
    assert editor.error_texts("main.cl") == ['"once.h"']
    editor.replace("third/config.h", "#define", "#include_next @{<config.h>@}\n#define")
    assert "'config.h' file not found" in editor.expect_marked("third/config.h")[0]["message"]


def test_the_disk_takes_over_when_a_header_is_closed(edit):
    editor = edit(CHAIN, open=["main.cl", "lib/inner.h"])
    editor.change("lib/inner.h", "float inner(float x) { return @{gain@}; }")
    editor.expect_marked("lib/inner.h")
    editor.write_on_disk("lib/inner.h", "float inner(float x) { return x; }")
    editor.expect_marked("lib/inner.h")
    editor.close("lib/inner.h")
    editor.expect_marked("main.cl", "lib/inner.h")


def test_headers_are_followed_on_disk(edit):
    editor = edit(CHAIN)
    editor.expect_marked()
    editor.write_on_disk("lib/inner.h", "float inner(float x) { return @{gain@}; }")
    editor.expect_marked("lib/inner.h")
    editor.delete_on_disk("lib/inner.h")
    assert editor.error_texts("lib/outer.h") == ['"inner.h"']
    assert editor.diagnostics("lib/inner.h") == []
    editor.write_on_disk("elsewhere/inner.h", "float inner(float x) { return x; }")
    editor.expect_marked("main.cl", "lib/outer.h")
    editor.write_on_disk("lib/inner.h", "@{flaot@} inner(float x) { return x; }")
    editor.expect_marked("lib/inner.h")
    editor.close()
    assert editor.diagnostics("lib/inner.h") == []


def test_a_whole_folder_may_come_and_go(edit, workspace):
    editor = edit(CHAIN)
    editor.expect_marked()
    shutil.move(workspace.path("lib"), workspace.root.parent)
    editor.report_on_disk("lib", DELETED)
    assert editor.error_texts() == ['"lib/outer.h"']
    workspace.path("vendor").mkdir()
    shutil.move(workspace.root.parent / "lib", workspace.path("vendor"))
    editor.report_on_disk("vendor", CREATED)
    editor.expect_marked()


def test_a_header_that_was_never_saved_counts(edit):
    editor = edit('#include @{"new.h"@}\nkernel void run(global int *v) { v[0] = ONE; }')
    editor.expect_marked()
    editor.open("new.h", "#define ONE 1")
    assert editor.errors() == []
    editor.close("new.h")
    editor.expect_marked()


def test_a_header_rebuilds_all_of_its_open_users_and_no_others(edit):
    editor = edit("""
        //@ one.h
        #define ONE 1
        //@ a.cl
        #include "one.h"
        kernel void a(global int *v) { v[0] = @{ONE@}; }
        //@ b.cl
        #include "one.h"
        kernel void b(global int *v) { v[0] = @{ONE@}; }
        //@ other.cl
        kernel void other() {}
        """, open=["a.cl", "b.cl", "other.cl", "one.h"])
    editor.settle()
    since = len(editor.messages)
    editor.change("one.h", "#define UNO 1")
    editor.expect_marked()
    assert editor.publications("other.cl", since) == []


def test_an_ambiguous_include_names_the_candidates(edit):
    editor = edit('//@ x/a.h\n//@ y/a.h\n//@ main.cl\n#include @{"a.h"@}\nkernel void run() {}')
    [error] = editor.expect_marked()
    assert "x/a.h, y/a.h" in error["message"] and "includeDirs" in error["message"]


def test_a_computed_include_follows_a_macro_that_was_set_aside(edit, driver):
    editor = edit("""
        //@ inc/usual.h
        constant int usual = @{gain@};
        //@ inc/special.h
        constant int special = 1;
        //@ main.cl
        #define PART "inc/usual.h"
        #pragma push_macro("PART")
        #undef PART
        #define PART "inc/special.h"
        %:include PART
        %:pragma pop_macro("PART")
        #include PART
        kernel void run(global int *v) <% v<:0:> = special; %>
        """, drivers=driver)
    editor.expect_marked("inc/usual.h")
    assert editor.error_texts() == ["PART"]


def test_a_computed_include_follows_the_settings_and_the_device(edit):
    """On PoCL, since Oclgrind ignores the option."""
    editor = edit("""
        //@ oclsp.json
        {"options": "-D INCLUDE_PATH=${root}/inc -cl-fast-relaxed-math"}
        //@ inc/vendor.h
        #ifdef __FAST_RELAXED_MATH__
        #define COMPARE M2S(INCLUDE_PATH/fast.cl)
        #else
        #define COMPARE M2S(INCLUDE_PATH/exact.cl)
        #endif
        //@ inc/exact.cl
        not chosen
        //@ inc/fast.cl
        v[0] = @{gain@};
        //@ main.cl
        #define XM2S(x) #x
        #define M2S(x) XM2S(x)
        #include M2S(INCLUDE_PATH/vendor.h)
        kernel void run(global int *v) {
        #include COMPARE
        }
        """, drivers="pocl")
    editor.expect_marked("inc/fast.cl", "inc/exact.cl")
    assert editor.error_texts() == ["COMPARE"]


@pytest.mark.parametrize("encoding, ending", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")])
def test_a_header_may_be_saved_in_any_common_way(edit, workspace, encoding, ending):
    editor = edit('//@ a.h\n// café\n#line 40 "old.h"\n#line __LINE__ "b.h"\n'
                  '/* é */ constant int a = @{b@};\n'
                  '//@ main.cl\n#include "a.h"\nkernel void run() {}', open=[])
    workspace.write_file("a.h", workspace["a.h"].text.replace("\n", ending).encode(encoding))
    editor.open()
    assert [error["range"] for error in editor.errors("a.h")] == workspace["a.h"].ranges()


PARTS = """
    //@ oclsp.json
    {"programs": [{"files": ["joined.cl"], "prelude": "typedef float real;", "prepend": ["fragment.cl"]}]}
    //@ fragment.cl
    real halve(real x) { return x / 2; }
    //@ joined.cl
    kernel void joined(global real *v) { v[0] = halve(v[0]); }
    //@ inc/needs_type.h
    number twice(number x) { return 2 * x; }
    //@ inc/body.cl
    v[0] = twice(v[0]);
    //@ user.cl
    typedef int number;
    #include "inc/needs_type.h"
    kernel void user(global number *v) {
    #include "inc/body.cl"
    }
    //@ host.h
    #include <vector>
    //@ unused.cl
    int unused(int x) { return @{y@}; }
    """


@pytest.mark.parametrize("name", ["inc/needs_type.h", "inc/body.cl", "fragment.cl"])
def test_a_part_opened_alone_is_checked_through_its_user(edit, name):
    editor = edit(PARTS, open=name)
    editor.expect_marked()
    assert not any(publication["diagnostics"] for publication in editor.publications(name))
    editor.replace(name, ";", " + @{gain@};")
    editor.expect_marked()


def test_an_unused_kernel_file_is_checked_and_an_unused_header_is_not(edit):
    editor = edit(PARTS, open=["unused.cl", "host.h"])
    editor.expect_marked("unused.cl")
    assert editor.diagnostics("host.h") == []


def test_a_header_is_checked_for_as_long_as_a_kernel_includes_it(edit):
    editor = edit("//@ a.h\nconstant int a = @{b@};\n//@ main.cl\nkernel void run() {}",
                  open=["a.h", "main.cl"])
    assert editor.diagnostics("a.h") == []
    editor.replace("main.cl", "kernel", '#include "a.h"\nkernel')
    editor.save()
    editor.close()
    editor.expect_marked("a.h")
    editor.write_on_disk("main.cl", "kernel void run() {}")
    assert editor.diagnostics("a.h") == []


def test_check_on_a_folder_builds_no_part_alone(oclsp, workspace):
    workspace.write(PARTS)
    outcome = oclsp("check", "--format", "json")
    assert (outcome.status, places(outcome)) == (1, [("unused.cl", 1)])
    assert oclsp("check", "inc", "fragment.cl", "inc/needs_type.h").status == 0
    workspace.write_file("fragment.cl", "\nreal halve(real x) { return y; }")
    assert places(oclsp("check", "--format", "json", "fragment.cl")) == [("fragment.cl", 2)]


@pytest.mark.parametrize("name", ["atomic.cl", "atomic.h"])
def test_a_part_that_only_some_devices_read_is_checked_through_its_user(edit, name):
    edit(f"""
        //@ main.cl
        typedef int number;
        #if defined(cl_khr_global_int32_base_atomics) && __OPENCL_VERSION__ > CL_VERSION_1_0
        #include "{name}"
        #endif
        kernel void run() {{}}
        //@ {name}
        number next(global number *v) {{ return atom_inc(v) + @{{gain@}}; }}
        """).expect_marked()


HALVES = """
    //@ main.cl
    typedef float number;
    #ifdef cl_khr_fp16
    #include "%s"
    #endif
    kernel void run() {}
    //@ %s
    %s void widen(global number *v) { v[get_global_id(0)] = @{gain@}; }
    """
SOME_DEVICES = [HALVES % (name, name, kind) for name, kind in [("h.cl", "kernel"), ("h.cl", ""), ("h.h", "")]]


@pytest.mark.parametrize("source", SOME_DEVICES, ids=["kernel", "function", "header"])
def test_check_says_when_the_device_skips_a_file(oclsp, workspace, source):
    """Intel's runtime has cl_khr_fp16, and PoCL 3.1 has not."""
    name = list(workspace.write(source))[-1]

    def found(*drivers):
        outcome = oclsp("check", "--device", "all", "--format", "json", name, drivers=drivers)
        return [(d["file"], d["severity"], d["message"][:17]) for d in outcome.json()["diagnostics"]]

    assert found("intel") == found("intel", "pocl") == [(name, "error", "use of undeclared")]
    assert found("pocl") == [(name, "warning", "not checked: an #")]


@pytest.mark.parametrize("source", SOME_DEVICES, ids=["kernel", "function", "header"])
def test_an_open_file_says_when_the_device_skips_it(edit, workspace, source):
    editor = edit(source, drivers=["intel", "pocl"], settings={"devices": ["pocl"]})
    [warning] = editor.diagnostics(list(workspace.files)[-1])
    assert warning["message"].startswith("not checked: an #if skips")
    editor.configure({"devices": ["intel"]})
    assert editor.diagnostics(list(workspace.files)[-1]) == editor.expect_marked()


def test_a_skipped_kernel_file_that_needs_no_includer_is_checked_by_itself(oclsp, workspace):
    workspace.write(SOME_DEVICES[0].replace("global number", "global float"))
    assert places(oclsp("check", "--format", "json", drivers="pocl")) == [("h.cl", 1)]


def test_linked_files_and_folders_belong_to_the_workspace(edit, oclsp, workspace):
    editor = edit("""
        //@ ../outside/one.cl
        #include "config.h"
        #include "part.cl"
        kernel void one(global int *v) { v[0] = SIZE + part + @{gain@}; }
        //@ ../outside/lib/deep/part.cl
        constant int part = SIZE;
        //@ ../outside/lib/two.cl
        kernel void two(global int *v) { v[0] = gain; }
        //@ config.h
        #define SIZE 4
        """, open=[], initialize=False)
    workspace.path("one.cl").symlink_to("../outside/one.cl")
    workspace.path("lib").symlink_to("../outside/lib")
    editor.initialize()
    editor.open("one.cl")
    assert editor.error_texts("one.cl") == ["gain"]
    found = places(oclsp("check", "--format", "json"))
    assert sorted((Path(file).name, line) for file, line in found) == [("one.cl", 3), ("two.cl", 1)]


def test_check_enters_a_hidden_folder_only_if_it_is_named(oclsp, workspace):
    workspace.write("kernel void run() {}\n//@ .old/main.cl\nbroken")
    assert (oclsp("check").status, oclsp("check", ".old").status) == (0, 1)


@pytest.mark.parametrize("name", ["intel", "pocl"])
def test_a_brace_that_a_header_leaves_open_is_marked_in_it(edit, name):
    editor = edit("""
        //@ main.cl
        #include "one.h"
        kernel void run(global int *v) { v[0] = one(); }
        //@ one.h
        int one(void) { return 1@{;@}
    """, drivers=name, settings={"linkOn": "never"})
    [error] = editor.expect_marked()
    assert "main.cl:2" in error["message"]


@pytest.mark.not_under_wine("libclang, whose lack is a further notice")
def test_a_file_says_so_when_its_device_is_gone(edit):
    editor = edit("kernel void run(global int *v) { v[0] = @{gain@}; }")
    editor.expect_marked()
    editor.configure({"devices": ["[no](command:such)"]})
    [warning] = editor.diagnostics()
    assert warning["message"].startswith("not checked: ") and editor.status()["state"] == "unavailable"
    [notice] = editor.notices()
    assert "[no]" in notice and "](" not in notice
