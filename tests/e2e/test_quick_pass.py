"""The cheaper compiles that run while typing, and the whole compile that has the last word."""

import re

import pytest
from support.editor import ERROR, WARNING

TRACE = {"OCLSP_TRACE": "1"}
FILLER = "".join(f"int filler{n}(int x) {{\n{'  x = x * 3 + 1;' * 12}\n  return x;\n}}\n" for n in range(40))
OWN = """\
int other(int x) {
  x == 1;
  return x;
}
kernel void run(global int *v) {
  v[0] = other(1);
}
"""
SOURCE = FILLER + OWN
LARGE = "#define STEP 1\n" + "".join(f"int large{n}(int x) {{\n  return x; // {'_' * 3000}\n}}\n"
                                     for n in range(60))
WITH_LARGE_HEADER = f'//@ large.h\n{LARGE}//@ main.cl\n#include "large.h"\n{OWN}'


def builds(editor):
    """The urgency, call and size of each build that has ended."""
    found = re.findall(r"oclsp: (\w+) (\w+) of .* \((\d+) bytes\)", editor.stderr())
    return [(urgency, call, int(size)) for urgency, call, size in found]


def opened(edit, source=SOURCE, **options):
    editor = edit(source, env=TRACE, **options)
    editor.settle()
    return editor, len(builds(editor))


def lines_of(diagnostics, severity):
    return sorted(found["range"]["start"]["line"] for found in diagnostics if found["severity"] == severity)


def test_an_edit_in_a_body_compiles_that_body_and_then_the_whole(edit, driver):
    editor, before = opened(edit, drivers=driver)
    editor.replace("main.cl", "other(1)", "other(@{gain@})")
    first = editor.wait_for_diagnostics()
    assert [found["range"] for found in first if found["severity"] == ERROR] == editor.ranges()
    editor.expect_marked()
    quick, whole = builds(editor)[before:]
    assert quick[0] == "keystroke" and quick[2] < len(SOURCE) / 4
    assert whole == ("dependent", "compile", len(editor.text()))


def test_diagnostics_elsewhere_move_along_and_never_flicker(edit):
    editor, _ = opened(edit)
    [line] = lines_of(editor.diagnostics(), WARNING)
    since = len(editor.messages)
    editor.replace("main.cl", "  return x;", "\n\n  return x + missing;")
    editor.settle()
    published = editor.publications(since=since)
    quick, whole = (each["diagnostics"] for each in published)
    assert quick == whole and lines_of(quick, WARNING)[-1] == line + 2


def test_an_error_in_another_body_stays_until_it_is_mended(edit):
    editor, _ = opened(edit, SOURCE.replace("x == 1;", "x = nowhere;"))
    [line] = lines_of(editor.diagnostics(), ERROR)
    editor.replace("main.cl", "other(1)", "other(2)")
    assert lines_of(editor.wait_for_diagnostics(), ERROR) == [line]
    editor.replace("main.cl", "nowhere", "0")
    assert editor.wait_for_diagnostics() == []


@pytest.mark.parametrize("doubtful", [
    "\n#define other(x) gain\n  v[1] = 1;", "v[1] = (1;", "if (v[1]) {", "END int next() {"])
def test_an_edit_that_reaches_beyond_its_body_shows_at_once_what_the_whole_compile_does(edit, doubtful):
    editor, before = opened(edit, f'//@ a.h\n{FILLER}#define END }}\n//@ main.cl\n#include "a.h"\n{OWN}')
    editor.replace("main.cl", "v[0] = other", doubtful + " v[0] = other")
    first = [found for found in editor.wait_for_diagnostics() if found["severity"] == ERROR]
    assert first and sorted(first, key=str) == sorted(editor.errors(), key=str)
    assert builds(editor)[before][2] < len(FILLER) / 2


@pytest.mark.parametrize("name, old, new", [
    ("main.cl", "int other", "constant int limit = @{gain@};\nint other"),
    ("main.cl", "int other", "int added(void) { return @{gain@}; }\nint other"),
    ("main.cl", "int other", '#include @{"absent.h"@}\nint other'),
    ("large.h", "#define STEP 1", "#define STEP 1\nconstant int limit = @{gain@};"),
])
def test_an_edit_outside_of_bodies_gets_the_quick_pass(edit, name, old, new):
    editor, _ = opened(edit, WITH_LARGE_HEADER, open=["main.cl", "large.h"], settings={"linkOn": "never"})
    before = len(builds(editor))
    editor.replace(name, old, new)
    first = editor.wait_for_diagnostics(name)
    assert [found["range"] for found in first if found["severity"] == ERROR] == editor.ranges(name)
    editor.expect_marked(name)
    sizes = [size for urgency, _, size in builds(editor)[before:] if urgency == "keystroke"]
    assert 0 < sum(sizes) < len(LARGE) / 3


def test_what_a_declaration_breaks_far_below_comes_with_the_whole_compile(edit):
    editor, _ = opened(edit, WITH_LARGE_HEADER.replace("other(1)", "other(@{STEP@})"),
                       open=["main.cl", "large.h"], settings={"linkOn": "never"})
    editor.replace("large.h", "#define STEP", "#define STRIDE")
    assert editor.error_texts("main.cl") == ["STEP"]
    # An error that is on show goes as soon as it is mended, however far away that happens.
    since = len(editor.messages)
    editor.replace("large.h", "#define STRIDE", "#define STEP")
    editor.settle()
    assert {len(lines_of(each["diagnostics"], ERROR)) for each in editor.publications(since=since)} == {0}


def test_an_error_further_down_never_flickers_while_a_declaration_is_typed(edit):
    editor, _ = opened(edit, WITH_LARGE_HEADER.replace("other(1)", "gain"), open=["main.cl", "large.h"])
    since = len(editor.messages)
    editor.replace("large.h", "#define STEP 1", "#define STEP 1\nconstant int limit = 2;")
    editor.settle()
    assert {len(lines_of(each["diagnostics"], ERROR)) for each in editor.publications(since=since)} == {1}


def test_many_errors_far_below_stay_while_something_else_is_typed(edit):
    uses = "".join(f"int use{n}(void) {{ return STEP; }}\n" for n in range(14))
    editor, _ = opened(edit, WITH_LARGE_HEADER + uses, open=["main.cl", "large.h"],
                       settings={"linkOn": "never"})
    editor.replace("large.h", "#define STEP", "#define STRIDE")
    assert len(editor.errors("main.cl")) == 14
    since = len(editor.messages)
    editor.replace("large.h", "return x;", "return x + 1;")
    editor.settle()
    assert {len(lines_of(each["diagnostics"], ERROR)) for each in editor.publications(since=since)} == {14}


def test_a_save_does_not_take_a_quick_pass_for_the_whole(edit):
    run = "kernel void run(global int *v) { *v = lost(GAIN); }\n"
    editor, _ = opened(edit, "enum { GAIN = 2 };\nint lost(int x);\n" + LARGE + run)
    assert editor.error_texts() == ["lost"]
    editor.replace("main.cl", "GAIN", "LOSS")
    editor.save()
    assert "GAIN" in editor.error_texts()
    editor.replace("main.cl", "LOSS", "GAIN")
    assert editor.error_texts() == ["lost"]


@pytest.mark.parametrize("header, own", [
    ("#define NEXT __COUNTER__\nint first(void) { return NEXT; }", "int a[NEXT == 1 ? 1 : -1];"),
    ("#define EACH(i) for (int i = 0; i < 2; i++)", 'goto in;\n#include "loop.h"\n'),
])
def test_what_only_looks_like_a_plain_body_is_kept(edit, header, own):
    editor, _ = opened(edit, f"//@ loop.h\nEACH(i) {{ in: v[0]++; }}\n//@ main.cl\n{header}\n"
                       + SOURCE.replace("v[0] = other(1);", f"{own} v[0] = other(1);"))
    editor.replace("main.cl", "other(1)", "other(2)")
    editor.settle()
    assert {len(lines_of(each["diagnostics"], ERROR)) for each in editor.publications()} == {0}


def test_the_parameters_of_a_body_that_is_left_out_are_not_called_unused(edit):
    strict = '#pragma clang diagnostic error "-Wunused-parameter"\n'
    editor, _ = opened(edit, strict + SOURCE)
    editor.replace("main.cl", "int other", "constant int limit = 1;\nint other")
    editor.settle()
    assert {len(lines_of(each["diagnostics"], ERROR)) for each in editor.publications()} == {0}


def test_opening_compiles_the_bodies_of_the_open_file_first(edit, driver):
    editor, _ = opened(edit, WITH_LARGE_HEADER.replace("other(1)", "other(@{gain@})"), drivers=driver)
    editor.expect_marked()
    quick, whole = builds(editor)
    assert quick[0] == "keystroke" and quick[2] < len(LARGE) / 4 < len(LARGE) < whole[2]
    assert lines_of(editor.publications()[0]["diagnostics"], ERROR) == lines_of(editor.diagnostics(), ERROR)


@pytest.mark.parametrize("own_use", ["1", "gain"])
def test_opening_shows_nothing_before_an_error_in_a_header_is_known(edit, own_use):
    source = WITH_LARGE_HEADER.replace("return x;", "return gain;", 1)
    editor, _ = opened(edit, source.replace("other(1)", f"other({own_use})"))
    assert 0 in lines_of(editor.publications()[0]["diagnostics"], ERROR)


def test_a_warning_from_the_end_of_the_file_comes_once_typing_pauses(edit):
    editor, _ = opened(edit, "kernel void run(global int *v) { v[0] = 1; }\n", settings={"linkOn": "never"})
    editor.change("main.cl", "static int @{f@}(void);\nkernel void run(global int *v) { v[0] = f(); }\n")
    assert editor.wait_for_diagnostics() == []
    [warning] = editor.expect_marked(severity=WARNING)
    assert "not defined" in warning["message"]


def test_the_compiles_while_typing_see_the_macros_of_the_real_options(edit, driver):
    source = "kernel void run(global int *v) {\n#ifdef __OPTIMIZE__\n*v = 1;\n#else\n*v = 2;\n#endif\n}\n"
    editor, _ = opened(edit, source, drivers=driver)
    editor.change("main.cl", source.replace("= 1", "= one").replace("= 2", "= two"))
    first = editor.wait_for_diagnostics()
    assert len(first) == 1 and first == editor.diagnostics()


def test_text_that_was_built_is_not_built_again(edit):
    editor, before = opened(edit)
    editor.replace("main.cl", "other(1)", "other(gain)")
    broken = editor.diagnostics()
    count = editor.status()["builds"]
    editor.replace("main.cl", "other(gain)", "other(1)")
    editor.expect_marked()
    editor.save()
    editor.settle()
    editor.replace("main.cl", "other(1)", "other(gain)")
    assert editor.wait_for_diagnostics() == broken
    assert editor.settle()["builds"] == count


def test_the_edited_file_comes_before_those_that_depend_on_it(edit):
    users = "".join(f'//@ k{n}.cl\n#include "common.h"\nkernel void k(global int *v) {{ v[0] = N; }}\n'
                    for n in range(4))
    editor, before = opened(edit, users + "//@ common.h\n#define N 1\n",
                            open=[*(f"k{n}.cl" for n in range(4)), "common.h"])
    editor.change("common.h", "#define N 2\n")
    editor.settle()
    assert [urgency for urgency, _, _ in builds(editor)[before:]][:2] == ["keystroke", "dependent"]


@pytest.mark.parametrize("definition, use, edited", [
    ("#define NEXT(name) return x; } int name(int x) {\n#define ON NEXT(second)", "ON", "v[0] = second(1);"),
    ('#define QUIET _Pragma("clang diagnostic ignored \\"-Wunused-comparison\\"")', "QUIET", "v[0] == 1;"),
    ("#define NEXT(name) return x; } int name(int x) {", "NEXT(second)", "v[0] = second(1);"),
])
def test_a_body_whose_macro_reaches_beyond_it_is_kept(edit, definition, use, edited):
    header = f"//@ a.h\n{definition}\nint first(int x) {{ {use} return x; }}\n"
    editor, _ = opened(edit, header + '//@ main.cl\n#include "a.h"\n' + SOURCE,
                       settings={"options": "-Werror"})
    editor.replace("main.cl", "x == 1;", "")
    editor.settle()
    editor.replace("main.cl", "v[0] = other(1);", edited)
    assert editor.wait_for_diagnostics() == []


def test_the_name_of_the_temporary_folder_does_not_matter(edit, tmp_path):
    (tmp_path / "oclsp_tmp").mkdir()
    editor = edit(SOURCE.replace("x == 1;", ""), drivers="pocl", env={"TMPDIR": tmp_path / "oclsp_tmp"},
                  settings={"linkOn": "never"})
    assert editor.wait_for_diagnostics() == []
