"""Names that the compiler has no symbol for: in skipped or broken code, from the settings, or built in."""

import pytest

from support.symbols import ask, marks, references, settled

# The first mark of a name that is `defined` is its definition.
DEFINED = {
    "a skipped function": """
        //@ fast.h
        #ifdef FAST
        int @{quick@}(int a) { return a; }
        #endif
        //@ main.cl
        #include "fast.h"
        #define SQUARE(quick) (quick * quick)
        #ifdef FAST
        struct S { int quick; };
        int f(struct S s) { int quick = s.quick; return quick; }
        int g(void) { return @{qu@^ick@}(1); }
        #endif
    """,
    "a skipped local": """
        kernel void run(global int *v) {
        #ifdef FAST
          int a = 1, *@{t@} = &a;
          for (int t = 0; t < 2; t++) { v[t] = 0; }
          if (a) { const int t[] = {1, 2}; v[0] = t[1]; }
          v[1] = a * *@{@^t@};
        #endif
        }
    """,
    "a parameter of a skipped function": """
        #if 0\r
        /* é😀 */ void f(global const float *@{v@}, int n) { @{@^v@}[n] = 0; }\r
        void g(int v) {}\r
        #endif
    """,
    "a local of a macro that is never used": """
        #define SWAP(a, b) { int @{t@} = a; a = b; b = @{@^t@}; }
        #define OTHER { float t; }
    """,
    "a variable of an unknown type": """
        void f(void) {
          complex_t first, @{second@};
          first = @{sec@^ond@};
        }
    """,
}


@pytest.mark.parametrize("source", DEFINED.values(), ids=DEFINED)
def test_spelling_and_scope_lead_to_the_definition(edit, source):
    editor = settled(edit(source, drivers=[]))
    assert ask(editor, "definition") == marks(editor)[:1]
    assert references(editor) == marks(editor)
    assert [highlight["range"] for highlight in ask(editor, "documentHighlight")] == editor.ranges()


def test_skipped_code_keeps_its_own_names(edit):
    editor = settled(edit("""
        constant int @{@^n@} = 1;
        #ifdef FAST
        struct S { int n; };
        int f(struct S s, int n) { return s.n + @^n; }
        int g(void) { return @{n@}; }
        #endif
    """, drivers=[]))
    assert references(editor) == marks(editor)
    assert [highlight["range"] for highlight in ask(editor, "documentHighlight")] == editor.ranges()
    assert [found["range"]["start"] for found in ask(editor, "definition", cursor=1)] == [
        {"line": 3, "character": 22}]


def test_a_switch_is_found_in_the_programs_that_share_it(edit):
    editor = settled(edit("""
        //@ apart.cl
        #ifdef FAST
        #endif
        //@ closed.cl
        #include "common.h"
        #if defined(@{FAST@})
        #endif
        //@ common.h
        #ifndef @{FAST@}
        #endif
        //@ main.cl
        #include "common.h"
        #ifdef @{FA@^ST@} // FAST
        #endif
    """, drivers=[]))
    assert references(editor) == marks(editor)


def test_a_built_in_has_references_but_no_definition(edit):
    editor = settled(edit("""
        #ifdef OLD
        #define @{popcount@}(x) 0
        #endif
        kernel void run(global @^int4 *v) { v[0].@^x = @{@^popcount@}(1) + @{popcount@}(2); }
    """, drivers=[]))
    assert references(editor, cursor=2) == marks(editor)
    assert ask(editor, "definition", cursor=2) == []
    assert references(editor, cursor=0) == references(editor, cursor=1) == []


def test_names_from_the_settings_lead_there(edit):
    editor = settled(edit("""
        //@ oclsp.json
        {"defines": {"@{TILE@}": 4, "TILES": 2}, "options": "-D@{DEPTH@}=2 -DDEPTH_2",
         "programs": [{"files": ["main.cl"], "prelude": @{"typedef float real;"@}}]}
        //@ main.cl
        kernel void run(global @^real *v) { v[@^TILE] = @^DEPTH; }
    """, drivers=[]))
    tile, depth, prelude = marks(editor)
    assert [ask(editor, "definition", cursor=cursor) for cursor in range(3)] == [[prelude], [tile], [depth]]
