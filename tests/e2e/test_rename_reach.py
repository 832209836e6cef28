"""A rename reaches each program that reads the symbol, and edits no file that means something else."""

import pytest

from support.client import ResponseError
from support.symbols import renamed


def kernel(value, name="k"):
    return f"kernel void {name}(global float *v) {{ v[0] = {value}; }}\n"


def last_notice(editor):
    editor.barrier()
    return "".join(editor.notices()[-1:])


HELPER = "//@ main.cl\nint @^helper(void) { return 2; }\n" + kernel("helper()", "run")
CALLER = "//@ a.cl\nint helper(void);\n" + kernel("helper()")
LINKED = '//@ oclsp.json\n{"programs": [{"files": ["a.cl", "%s"], "link": true}]}\n'

# The files, and the line that the user is told of.
APART = {
    "a built-in that a macro replaces": (
        "//@ a.cl\n" + kernel("min(v[1], v[2])") + "//@ main.cl\n#define @^min(a, b) (a < b ? a : b)\n",
        "a.cl:1"),
    "a built-in constant": (
        "//@ a.cl\n" + kernel("M_PI_F") + "//@ main.cl\n#undef M_PI_F\n#define @^M_PI_F 3.14f\n", "a.cl:1"),
    "an overload of a built-in": (
        "//@ a.cl\n" + kernel("step(v[1], v[2])") +
        "//@ main.cl\n__attribute__((overloadable)) int @^step(int x) { return x + 1; }\n", "a.cl:1"),
    "linked with another folder": (
        LINKED % "lib/b.cl" + CALLER + "//@ lib/b.cl\nint helper(void) { return 1; }\n" + HELPER, "a.cl:1"),
    "linked with a file beside it": (
        LINKED % "b.cl" + CALLER + "//@ b.cl\nint helper(void) { return 1; }\nkernel void b(void) {}\n" +
        HELPER, "a.cl:1"),
    "a missing header": ('//@ a.cl\n#include "generated.h"\n' + kernel("helper()") + HELPER, "a.cl:2"),
    "a switch that the host may set": (
        "//@ a.cl\n#ifdef FAST\n#endif\n" + kernel("1") + "//@ main.cl\n#define @^FAST 1\n", "a.cl:1"),
    "defined by a macro": (
        "//@ a.cl\n#define DEF(n) int n(void) { return 1; }\nDEF(helper)\n" + kernel("helper()") + HELPER,
        None),
    "defined by pasting, in a file with an error": (
        "//@ a.cl\n#define DEF(n) int help##n(void) { return 1; }\nDEF(er)\n" + kernel("helper() + TILE") +
        HELPER, None),
    "an excluded includer": (
        '//@ oclsp.json\n{"exclude": ["a.cl"]}\n//@ a.cl\n#include "main.cl"\n' + kernel("helper()") + HELPER,
        "a.cl:2"),
    "an alias": (HELPER + 'int other(void) __attribute__((alias("helper")));\n', "main.cl:3"),
}


@pytest.mark.parametrize("source, listed", APART.values(), ids=APART)
def test_what_may_mean_something_else_is_left_alone(edit, source, listed):
    editor = edit(source, drivers=[])
    assert list(renamed(editor, "fresh")) == ["main.cl"]
    assert last_notice(editor).partition("Left alone: ")[2] == (f"{listed}." if listed else "")


INCLUDE = '#include "h.h"\n'
# The reader's name, the settings, and how the reader begins.
READERS = {
    "a kernel in a C file": ("b.c", "{}", INCLUDE),
    "an extension that the settings name": ("b.kernel", '{"programs": [{"files": "b.kernel"}]}', INCLUDE),
    "a computed include": ("b.cl", r'{"defines": {"HEADER": "\"h.h\""}}', "#include HEADER\n"),
    "a forced include": ("b.cl", '{"programs": [{"files": "b.cl", "options": "-include h.h"}]}', ""),
    "a forced include in a second variant": (
        "b.cl", '{"programs": [{"files": "b.cl"}, {"files": "b.cl", "options": "-include h.h"}]}', ""),
}


@pytest.mark.parametrize("reader, settings, head", READERS.values(), ids=READERS)
def test_a_reader_that_the_index_does_not_know(edit, reader, settings, head):
    editor = edit(
        f"//@ oclsp.json\n{settings}\n//@ a.cl\n{INCLUDE}{kernel('twice(1)')}"
        f"//@ {reader}\n{head}{kernel('twice(1)')}"
        "//@ h.h\nint @^twice(int x) { return 2 * x; }\n", drivers=[])
    assert sorted(renamed(editor, "fresh", "h.h")) == ["a.cl", reader, "h.h"]


@pytest.mark.parametrize("reader, settings, head", READERS.values(), ids=READERS)
def test_such_a_reader_stops_the_rename_of_a_parameter(edit, reader, settings, head):
    settings = settings.replace("-include", "-Dcount=3 -include")
    editor = edit(
        f"//@ oclsp.json\n{settings}\n//@ a.cl\n{INCLUDE}{kernel('twice(1)')}"
        f"//@ {reader}\n#define count 3\n{head}{kernel('twice(1)')}"
        "//@ h.h\nint twice(int @^x) { return 2 * x; }\n", drivers=[])
    assert list(renamed(editor, "fresh", "h.h")) == ["h.h"]
    with pytest.raises(ResponseError, match=f"as {reader} reads it"):
        renamed(editor, "count", "h.h")


def test_a_c_file_that_includes_a_kernel_file(edit):
    editor = edit('//@ b.c\n#include "main.cl"\n' + kernel("helper()") + HELPER, drivers=[])
    assert sorted(renamed(editor, "fresh")) == ["b.c", "main.cl"]
