"""Formatting through the real clang-format, and through stand-ins that fail or hang."""

import os
import shutil

import pytest

from support.clang import tokens
from support.skipping import unavailable
from support.workspace import apply_edits

FORMATTING = "textDocument/formatting"
CONTENT_MODIFIED = -32801


@pytest.fixture
def programs(tmp_path):
    """The only folder on the server's PATH."""
    folder = tmp_path / "programs"
    folder.mkdir()
    return folder


@pytest.fixture
def formatter(edit, programs):
    """Opens a source where clang-format has only a versioned name."""
    real = shutil.which("clang-format-19") or shutil.which("clang-format")
    if not real:
        unavailable("clang-format is not installed")
    (programs / "clang-format-19").symlink_to(real)
    return lambda source, **options: edit(source, drivers=[], env={"PATH": programs}, **options)


def params(editor, name="main.cl", **options):
    return {**editor.document(name), "options": {"tabSize": 4, "insertSpaces": True, **options}}


def formatted(editor, name="main.cl", **options):
    return apply_edits(editor.text(name), editor.request(FORMATTING, params(editor, name, **options)))


def test_the_projects_style_is_followed_with_small_edits(formatter):
    editor = formatter("""
        //@ .clang-format
        {BasedOnStyle: LLVM, IndentWidth: 3, AllowShortFunctionsOnASingleLine: None}
        //@ my kernels/main.cl
        kernel void run(global int *v) {
           /* é😀 */ v[0] =@{@}v[1] < 2 && @{  @}v[2];
        }
    """)
    name = "my kernels/main.cl"
    edits = editor.request(FORMATTING, params(editor, name))
    assert edits == [{"range": span, "newText": text} for span, text in zip(editor.ranges(name), [" ", ""])]


def test_without_a_style_the_editor_indents_and_includes_keep_their_order(formatter):
    editor = formatter("")
    editor.change("main.cl", '#include "b.h"\r\n#include "a.h"\r\nvoid f(int a){a++;\r\n\r\n\r\n  a--;}\r\n')
    assert formatted(editor, insertSpaces=False) == (
        '#include "b.h"\r\n#include "a.h"\r\nvoid f(int a) {\r\n\ta++;\r\n\r\n\ta--;\r\n}\r\n')


def test_a_range(formatter):
    editor = formatter("int  a;\n@{int  b;\n@}int  c;\n")
    edits = editor.request("textDocument/rangeFormatting", {**params(editor), "range": editor.ranges()[0]})
    assert apply_edits(editor.text(), edits) == "int  a;\nint b;\nint  c;\n"


def test_a_wrapper_is_kept(formatter):
    editor = formatter('const char*source  =  R"CL(\nkernel void run(int a){a++;a--;}\n)CL";\n')
    assert formatted(editor) == (
        'const char*source  =  R"CL(\nkernel void run(int a) {\n    a++;\n    a--;\n}\n)CL";\n')


def test_ordinary_strings_are_not_broken_up(formatter):
    editor = formatter('"kernel void f(global int *v){v[0]=1;v[1]=2;}\\n"\n')
    assert formatted(editor) == editor.text()
    editor.barrier()
    assert any("string literals" in notice for notice in editor.notices())


def test_private_is_an_address_space(formatter):
    editor = formatter("void f() {\nprivate int a;\na=1;\n}\n")
    assert formatted(editor, tabSize=2) == "void f() {\n  private int a;\n  a = 1;\n}\n"


QUOTE = "#define Q(x) #x\n#define S(x) Q(x)\n"


@pytest.mark.parametrize("files, kept", [
    ("", "#include S(DIR/v.h)\n"),
    ("", "#define PART S(DIR/sub-dir/v)\n#include PART\n"),
    ("", "#define PART parts/a.h\n"),
    ("", "#define PART <a/b>\n#if __has_include(PART)\n#endif\n"),
    ("", QUOTE + "#define SUM 1+2\nconstant char a[] = S(SUM), b[] = Q(f(x,y)*2);\n"),
    ("//@ q.h\n" + QUOTE, '#include "q.h"\nconstant char a[] = S(1+2);\n'),
    ('//@ oclsp.json\n{"options": "-D S(x)=#x"}\n', "constant char a[] = S(1+2);\n"),
    ('//@ oclsp.json\n{"programs": [{"files": "main.cl", "prelude": "#define S(x) #x"}]}\n',
     "constant char a[] = S(1+2);\n"),
    ('//@ user.cl\n#include "main.cl"\n' + QUOTE + "constant char a[] = S(SUM);\n", "#define SUM 1+2\n"),
    ("", QUOTE + "#define LIST(X) X(a+b)\nconstant char s[] = LIST(Q);\n"),
    ("", QUOTE + "#define LIST(X) X(a+b)\n#define ALL(X) LIST(X)\nconstant char s[] = ALL(S);\n"),
    ("", QUOTE + "#define APPLY(f, x) f(x)\nconstant char s[] = APPLY(Q, a+b);\n"),
    ("", QUOTE + "#define APPLY(f, x) f(x)\n#define T(x) APPLY(Q, x)\nconstant char s[] = T(a+b);\n"),
    ("", QUOTE + "#define ID(f) f\nconstant char s[] = ID(Q)(a+b);\n"),
    ("", "#define TWO (2)\n#define ID(x) x\n"),
    ("", "int t ??(2 ??);\n"),
    ("//@ .clang-format\nSortIncludes: true\n", "#include <private/z.h>\n#include <b.h>\n#include <a.h>\n"),
    ("//@ .clang-format\n{InsertBraces: true, QualifierAlignment: Right}\n",
     "void g(const int a) {\n  if (a)\n    return;\n}\n"),
    ("//@ .clang-format\nColumnLimit: 40\n",
     '_Pragma("OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable")\n'),
])
def test_what_the_preprocessor_would_notice_is_left_alone(formatter, files, kept):
    editor = formatter(f"{files}//@ main.cl\nint  a=1+2;\n{kept}")
    text = formatted(editor, tabSize=2)
    assert text.startswith("int a = 1 + 2;\n")
    assert tokens(text) == tokens(editor.text())
    if "??" in kept:
        assert "??(" in text and "??)" in text
    elif "_Pragma" not in kept:
        assert text.endswith(kept)


@pytest.mark.parametrize("kept", [
    "float x = %(n)s;", "int i = 5 %% 2;", "float%(n)s x = vload%(n)s(0, a);", "float x = %(gain).3f;",
    "float%d x = vload%d(%s, a);", "global @T@ *p = @N@;", "${T} x_${n} = ${n+1};", "{{T}} x = {{ a|f }};",
    "{% for i in x %}\n a[{{i}}] = 1;\n{%- endfor %}", "{# a,b #}", "<% n=1 %>",
    "% for i in range(3):\n a[${i}] = 1;\n% endfor",
])
def test_the_fields_of_a_template_stay_whole(formatter, kept):
    text = formatted(formatter(f"int  a=1+2;\nvoid f() {{\n  {kept}\n}}\n"), tabSize=2)
    assert text.startswith("int a = 1 + 2;\n") and kept in text


def test_code_that_resembles_a_template_is_formatted(formatter):
    editor = formatter("int x=a%(n)+b%s+c[0]%d, t[1][2]={{1,2}};\n")
    assert formatted(editor) == "int x = a % (n) + b % s + c[0] % d, t[1][2] = {{1, 2}};\n"


@pytest.mark.parametrize("earlier, settings, use, kept", [
    (1, "{}", "#include S(DIR/v.h)\n", "#define DIR my-dir\n"),
    (30, "{}", "constant char v[] = S(VERSION);\n", "#define VERSION 1.2-rc\n"),
    (1, "{}", "", "constant char v[] = S(a+b);\n"),
    (1, '{"programs": [{"files": "a0.cl"}, {"files": "z.cl", "replace": {"<n>": 4}}]}', "",
     "int n = 1 + <n>;\n"),
], ids=["include", "many readers", "call", "replace"])
def test_a_header_is_kept_right_for_a_later_reader(formatter, earlier, settings, use, kept):
    readers = "".join(f'//@ a{n}.cl\n#include "h.h"\nkernel void a() {{}}\n' for n in range(earlier))
    editor = formatter(f'//@ oclsp.json\n{settings}\n{readers}//@ z.cl\n{QUOTE}#include "h.h"\n{use}'
                       f"kernel void z() {{}}\n//@ h.h\nint  a=1+2;\n{kept}")
    editor.settle()
    assert formatted(editor, "h.h") == "int a = 1 + 2;\n" + kept


def test_words_that_the_host_replaces_stay_whole(formatter):
    editor = formatter("""
        //@ oclsp.json
        {"replace": {"%(n)s": 4, "%%": "%", "${T}": "unsigned  int", "@NOTHING@": ""}}
        //@ main.cl
        @NOTHING@ float%(n)s  f(${T} a){a=a%%%(n)s;
        return vload%(n)s(a,0);}
    """)
    assert formatted(editor, tabSize=2) == (
        "@NOTHING@ float%(n)s f(${T} a) {\n  a = a %% %(n)s;\n  return vload%(n)s(a, 0);\n}\n")


def test_formatting_that_would_spell_a_replaced_word_is_refused(formatter):
    editor = formatter('//@ oclsp.json\n{"replace": {"long a": "int a"}}\n//@ main.cl\nlong  a;\n')
    assert formatted(editor) == "long  a;\n"
    assert any("would change its code" in notice for notice in editor.notices())


def test_a_broken_style_is_reported(formatter):
    editor = formatter("//@ .clang-format\nIndentWdith: 3\n//@ main.cl\nint  a;")
    assert formatted(editor) == "int  a;"
    assert any("IndentWdith" in notice for notice in editor.notices())


def test_a_missing_formatter_is_reported(edit, programs):
    editor = edit("int  a;", drivers=[], env={"PATH": programs})
    assert formatted(editor) == "int  a;"
    assert any("clang-format, which is not on PATH" in notice for notice in editor.notices())


def test_a_slow_formatter_holds_nothing_up_and_its_stale_edits_are_dropped(edit, programs, tmp_path):
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    script = programs / "clang-format"
    script.write_text(f"#!/bin/sh\nread line < '{gate}'\nexit 0\n")
    script.chmod(0o755)
    editor = edit("int  a;", drivers=[], env={"PATH": programs})
    slow = editor.begin(FORMATTING, params(editor))
    with gate.open("w"):  # It opens once the formatter runs, which ends when it is closed.
        editor.change("main.cl", "ui@^nt  b;")
        assert "cl_uint" in editor.hover()
    assert editor.response(slow)["error"]["code"] == CONTENT_MODIFIED
