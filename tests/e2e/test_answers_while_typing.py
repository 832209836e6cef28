"""While the user types, completion, hover and signature help draw on what was found in earlier texts. They
must give what a server gives that has seen only the present text. OCLSP_SEED picks other edits."""

import os
import random
import re
import shutil

import pytest
from support.drivers import CHECKOUT
from support.symbols import ask, settled
from support.workspace import position_of

SEED = int(os.environ.get("OCLSP_SEED", "1"))
#: In half-typed code, an earlier text may tell a hover of more names than the compiler can.
WHILE_TYPING = ["completion", "signatureHelp"]
AFTERWARDS = ["completion", "hover"]
LONGEST_LIST = 1000

HEADER = """\
#pragma once
#define ARGS global float *in, uint total
#define SWAP(a, b) { float kept = a; a = b; b = kept; }
#define DECLARE(name) short name = 0
#define JOIN(a, b) a##b
enum Mode { FAST, SLOW };
/// One cell of the grid.
typedef struct { float4 colour; int count; enum Mode mode; } Cell;
struct Span { int first, size; };
constant float gain = 1.5f;  // Applied last.
/// Mixes two values.
float blend(float a, float b);
struct Span make_span(int size);
"""
SOURCE = """\
#include "cell.h"
float blend(float a, float b) {
  float sum = a + b;
  return sum * gain;
}

// Counts the cells.
int tally(global const Cell *cells, int at) {
  int sum = 0;
  for (int i = 0; i < at; i++) sum += cells[i].count;
  if (sum > 4) {
    const float4 tint = cells[at].colour;
    sum = tint.x;
  }
  return sum;
}

kernel void run(ARGS, global Cell *cells) {
  const int at = get_global_id(0);
  Cell cell = cells[at];
#ifdef NEVER
  long hidden = 1;
#endif
  in[at] = blend(cell.colour.x, 2);
}
"""
#: Each is correct wherever a statement may stand. N becomes a new number.
STATEMENTS = [
    "float valueN = blend(gain, 2) + sqrt(gain);", "blend(gain, FAST);", "{ char sum = 1; sum += sum; }",
    "Cell otherN = {.count = SLOW};", "for (ushort i = 0; i < 3; i++) blend(i, gain);", "DECLARE(madeN);",
    "{ float x = 1, gain = 2; SWAP(x, gain) }", "// A note; on {this}.", "JOIN(make_, span)(2).first;",
    "int rowN[] = {1, 2, 3};", "struct Span spanN = make_span(sizeof(Cell));", "make_span(1).size;",
]
DECLARATIONS = [
    "\nfloat extraN(Cell cell) { return cell.count; }", "\n#define LIMIT_N 4", "\ntypedef Cell CopyN;",
    "\n// More about it.", "\nenum { FIRST_N, SECOND_N };",
]


def answers(editor, name, index, methods):
    at = {**editor.document(name), "position": position_of(editor.text(name), index)}
    found = {method: editor.request("textDocument/" + method, at) for method in methods}
    items = found.pop("completion", {"items": []})["items"]
    # Where a list is cut short depends on its order, in which the names that the function uses come first.
    if len(items) == LONGEST_LIST:
        return found | {"first item": items[0]["label"]}
    return found | {"item " + item["label"]: item.get("detail") for item in items}


def fresh_answers(editor, name, text, index, methods):
    editor.change(name, text)
    editor.report_on_disk("oclsp.json", 2)
    editor.request("textDocument/semanticTokens/full", editor.document(name))
    return answers(editor, name, index, methods)


def compare_typing(typist, witness, name, insertions, pick):
    dice = random.Random(SEED)
    for editor in typist, witness:
        editor.open(name)
        settled(editor).request("textDocument/semanticTokens/full", editor.document(name))
    hovers = 0
    for number in range(insertions):
        text = typist.text(name)
        at, typed = pick(text, dice)
        typed = re.sub(r"(?<=[a-z_])N\b", str(number), typed)
        for count in range(1, len(typed) + 1):
            now = text[:at] + typed[:count] + text[at:]
            typist.change(name, now)
            answers(typist, name, at + count - 1, ["hover"])
            given = answers(typist, name, at + count, WHILE_TYPING)
            if dice.random() < 0.15:
                assert given == fresh_answers(witness, name, now, at + count, WHILE_TYPING), typed[:count]
        near = [word.start() for word in re.finditer(r"[a-zA-Z_]\w*", now) if abs(word.start() - at) < 300]
        inside = [index for index in near if at <= index < at + len(typed)]
        fresh_answers(witness, name, now, at, [])
        for index in inside + dice.sample(near, min(6, len(near))):
            given = answers(typist, name, index, AFTERWARDS)
            assert given == answers(witness, name, index, AFTERWARDS), now[:index + 1][-80:]
            hovers += given["hover"] is not None
    assert hovers > insertions


def in_a_body(text, dice, statements):
    ends = [line.end() for line in re.finditer(r"^  +[^\n/]*;$", text, re.M)]
    return dice.choice(ends), "\n  " + dice.choice(statements)


def test_random_typing(start, workspace):
    def pick(text, dice):
        if dice.random() < 0.8:
            return in_a_body(text, dice, STATEMENTS)
        return dice.choice([end.end() for end in re.finditer(r"^}$", text, re.M)]), dice.choice(DECLARATIONS)
    workspace.write_file("cell.h", HEADER)
    workspace.write_file("main.cl", SOURCE)
    compare_typing(start(drivers=[]), start(drivers=[]), "main.cl", 20, pick)


@pytest.mark.full
@pytest.mark.parametrize("project, name", [
    ("darktable", "basic.cl"), ("hashcat", "m00000_a0-pure.cl"), ("hashcat", "inc_hash_md5.cl")])
def test_random_typing_in_the_corpus(start, corpus, tmp_path, project, name):
    def pick(text, dice):
        """Types a statement of the file a second time, in a block of its own."""
        line = dice.choice(list(re.finditer(r"^  +\w[^\n/]{,70} = [^\n/]{,70};$", text, re.M)))
        return line.end(), "\n  { " + line.group().strip() + " }"
    folder = shutil.copytree(corpus / project, tmp_path / project)
    shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", folder)
    compare_typing(start(root=folder, drivers=[]), start(root=folder, drivers=[]), name, 15, pick)


def offered(editor, prefix, cursor=0, name="main.cl"):
    items = ask(editor, "completion", name, cursor)["items"]
    return sorted(item["label"] for item in items if item["label"].startswith(prefix))


def test_only_names_that_come_before_the_cursor_are_offered(edit):
    editor = edit("""
        //@ first.h
        int my_first(void);
        #include "inner.h"
        int my_after_inner(void);
        //@ inner.h
        #define my_gone 1
        #undef my_gone
        #if 0
        int my_skipped(void);
        #endif
        typedef int my_type;
        struct my_tag { int my_field; };
        int spacer(void);
        int inner(void) { return my_@^; }
        //@ last.h
        int my_last(void);
        //@ main.cl
        #include "first.h"
        int spacer(void);
        kernel void run() { my_@^; struct my_@^ }
        #include "last.h"
        #define my_late 1
        #ifdef my_@^
        #endif
    """, open=["main.cl", "inner.h"], drivers=[])
    assert offered(settled(editor), "my_") == ["my_after_inner", "my_first", "my_type"]
    assert offered(editor, "my_", 1) == ["my_tag"]
    assert offered(editor, "my_", 2) == ["my_gone", "my_late"]
    assert offered(editor, "my_", name="inner.h") == ["my_first"]


@pytest.mark.parametrize("name, old, new, expected", [
    ("a.h", "int my_a(void);", "int my_b(void);", ["my_b", "my_narrow"]),
    ("a.h", "#ifdef WIDE", "#ifndef WIDE", ["my_a", "my_wide"]),
    ("main.cl", "#include", "#define WIDE\n#include", ["my_a", "my_wide"]),
    ("main.cl", "#if 0", "#if 1", ["my_a", "my_narrow", "my_own"]),
    ("main.cl", "#if 0\nint my_own(void);", "int my_own(void);\n#if 0", ["my_a", "my_narrow", "my_own"]),
    ("main.cl", '#include "a.h"', "", []),
])
def test_an_edit_outside_the_function_counts_at_once(edit, name, old, new, expected):
    editor = settled(edit("""
        //@ a.h
        int my_a(void);
        #ifdef WIDE
        int my_wide(void);
        #else
        int my_narrow(void);
        #endif
        //@ main.cl
        #include "a.h"
        #if 0
        int my_own(void);
        #endif
        int spacer(void);
        kernel void run(int other) { my_@^ }
    """, open=["a.h", "main.cl"], drivers=[]))
    assert offered(editor, "my_") == ["my_a", "my_narrow"]
    editor.change(name, editor.text(name).replace(old, new).replace("my_ }", "my_@^ }"))
    assert offered(editor, "my_") == expected


def test_names_that_macros_make_are_known(edit):
    editor = edit("""
        #define VECTOR(name, width) typedef struct { float v[width]; int name##_tag; } name##_t;
        #define TYPE(name) name##_t
        VECTOR(pair, 2)
        int spacer(void);
        int another(void);
        kernel void run() { TYPE(pair) p; p.@^v[0] = 1; pai@^ }
    """, drivers=[])
    assert offered(editor, "") == ["pair_tag", "v"]
    assert offered(editor, "pair", 1) == ["pair_t"]


def test_a_declaration_after_a_broken_statement_is_offered(edit):
    editor = edit("""
        kernel void run(global float *v) {
          v[0] = sqrt(v[1],
          float4 my_colour = 1;
          my_colour.@^x = my_@^;
        }
    """, drivers=[])
    assert offered(editor, "xy") == ["xy", "xyz", "xyzw"]
    assert offered(editor, "my_", 1) == ["my_colour"]


@pytest.mark.parametrize("code, expected", [
    ("const int m = 2, n = 2 * m; local float my_row[n];", {"my_row": "local float[4]"}),
    ("int z; __typeof__(z) my_z = z; _Alignas(16) int my_a;", {"my_z": "typeof (z)", "my_a": "int"}),
    ("__auto_type my_half = 0.5f;", {"my_half": "float"}),
    ('\n#include "fields.h"\n', {"my_count": "int", "my_pair": "Pair"}),
    ('struct {\n#include "fields.h"\n} s; s.', {"my_count": "int", "my_pair": "Pair"}),
])
def test_locals_that_are_declared_in_unusual_ways(edit, code, expected):
    editor = edit("//@ fields.h\nint my_count;\nPair my_pair;\n//@ main.cl\ntypedef int2 Pair;\n"
                  f"int spacer(void);\nkernel void run() {{ {code} my_@^; }}", drivers=[])
    items = ask(settled(editor), "completion")["items"]
    assert {item["label"]: item["detail"] for item in items if item["label"].startswith("my_")} == expected


def test_a_header_that_is_included_twice_declares_twice(edit):
    editor = edit("""
        //@ template.h
        T JOIN(my_, T)(T x) { return x; }
        //@ main.cl
        #define PASTE(a, b) a##b
        #define JOIN(a, b) PASTE(a, b)
        #define T int
        #include "template.h"
        int spacer(void);
        kernel void run() { my_@^ }
        #undef T
        #define T float
        #include "template.h"
    """, drivers=[])
    assert offered(settled(editor), "my_") == ["my_int"]


def test_a_pragma_in_the_code_counts(edit):
    editor = edit("""
        _Pragma("pack(1)") int spacer(void);
        typedef struct { char tag; int value; } Packed;
        kernel void run() { @^Packed p; }
    """, drivers=[])
    assert "Size 5 bytes" in settled(editor).hover()


def test_a_type_that_was_missing_mends_the_signatures_that_use_it(edit):
    source = "int spacer(void);\nreal my_half(real x);\nint other(void);\nkernel void run() { my_@^; }"
    editor = settled(edit(source, drivers=[]))
    ask(editor, "completion")
    editor.change("main.cl", "typedef float real;\n" + source)
    assert ask(editor, "completion")["items"][0]["detail"] == "real my_half(real x)"


def test_a_namespace_keeps_its_names(edit):
    editor = edit("""
        namespace inner { int my_inside(int x) { return x; } int other() { return my_@^inside(@^1); } }
        int my_outside();
        int spacer();
        kernel void run() { my_@^ }
    """, drivers=[], settings={"options": "-cl-std=CLC++"})
    assert offered(settled(editor), "my_") == ["my_inside"]
    assert ask(editor, "signatureHelp", cursor=1)["signatures"][0]["label"] == "int my_inside(int x)"
    assert offered(editor, "my_", 2) == ["my_outside"]


@pytest.mark.parametrize("old, new, expected", [
    ("v[0] = 0;", "v[0] = gai@^", None),
    ("v[0] = 0;", "v[0] = gain@^", "float gain(float x)"),
    ("v[0] = 0;", "v[0] = tot@^al", "uint total"),
    ("v[0] = 0;", "v[0] = @^i;", "char i"),
    ("v[0] = 0;", "v[0] = 0; v[1] = @^i;", "float i"),
    ("v[0] = 0;", "v[0] = @^late;", None),
    ("v[0] = 0;", "v[0] = span.@^size;", "Offset 4"),
    ("v[0] = 0;", "v[0] = @^TWICE(3);", "2 * 3"),
    ("int late", "/* Set last. */\nint @^late", "Set last."),
    ("{1, 2};\n  row", "{1, 2, 3};\n  @^row", "int row[3]"),
])
def test_a_hover_on_the_word_being_typed(edit, old, new, expected):
    editor = settled(edit("""
        //@ args.h
        #define ARGS global float *v, uint total
        #define TWICE(x) 2 * x
        struct Span { int first, size; };
        float gain(float x);
        //@ main.cl
        #include "args.h"
        kernel void run(ARGS, float i, struct Span span) {
          for (char i = 0; i < 4; i++) v[0] = 0;
          int late = 1;
          int row[] = {1, 2};
          row[0] = late;
        }
    """, drivers=[]))
    editor.request("textDocument/semanticTokens/full", editor.document())
    editor.request("textDocument/completion", {**editor.document(), "position": {"line": 3, "character": 0}})
    assert old in editor.text()
    editor.change("main.cl", editor.text().replace(old, new))
    assert expected in editor.hover() if expected else editor.hover() == ""
