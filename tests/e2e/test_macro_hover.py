"""A macro's hover shows what the compiler makes of it at that place."""

import pytest
from support.symbols import ask, marks, settled


@pytest.fixture
def read(edit):
    return lambda source: settled(edit(source, drivers=[]))


def expansions(editor):
    cursors = range(len(editor.marked("main.cl").points))
    return [editor.hover(cursor=cursor).split("Expands to")[1].splitlines()[3] for cursor in cursors]


def test_an_expansion_follows_undef(read):
    editor = read("""
        //@ forget.h
        #undef N
        //@ once.h
        #pragma once
        #undef N
        //@ main.cl
        #define TWO 2
        #define TWICE (TWO * N)
        #include "once.h"
        #include "forget.h"
        constant int N = 1;
        #define N 4
        #include "once.h"
        #if 0
        #undef N
        #endif
        constant int a = @^TWICE;
        #pragma push_macro("N")
        #undef N
        int b(void) { return @^TWICE; }
        #pragma pop_macro("N")
        constant int c = @^TWICE;
        #include "forget.h"
        int d(void) { return @^TWICE; }
        """)
    assert expansions(editor) == ["(2 * 4)", "(2 * N)", "(2 * 4)", "(2 * N)"]
    editor.replace("main.cl", "int d(void) { return TWICE", "int d(void) { int e = 1; return e + @^TWICE")
    assert expansions(editor) == ["(2 * N)"]


def test_a_name_in_a_directive_means_the_definition_in_force(read):
    editor = read("""
        #define @{N@} 1
        #undef @^N
        #define N 2
        """)
    assert "#define N 1" in editor.hover()
    assert ask(editor, "definition") == marks(editor)


VARIADIC = """
    #define ONE 1
    #define ANY(...) f(0, ##__VA_ARGS__)
    #define LOG(a, ...) f(a, ##__VA_ARGS__)
    #define NAMED(a, rest...) f(a, ## rest)
    #define OPT(a, ...) f(a __VA_OPT__(, g(__VA_ARGS__)))
    #define QUOTE(...) #__VA_ARGS__
    #define SHOW(...) QUOTE(__VA_ARGS__)
    """
CALLS = ["ANY()", "ANY(x)", "LOG(1)", "LOG(1,)", "LOG(1, ONE, 3)", "NAMED(1)", "NAMED(1, ONE)", "OPT(1)",
         "OPT(1, ONE)", r"""QUOTE("a\n" '"')"""]


def test_variadic_macros_expand_as_the_compiler_does(edit, read):
    told = edit(VARIADIC + "".join(f"#pragma message SHOW({call})\n    " for call in CALLS)).warnings()
    editor = read(VARIADIC + "void run(void) {" + "".join(f"@^{call};" for call in CALLS) + "}")
    assert [text.replace(" ", "") for text in expansions(editor)] == [
        warning["message"].replace(" ", "") for warning in told]


def test_a_macro_that_is_gone_says_so(read):
    editor = read("""
        #define N 1
        #ifdef @^N
        #undef N
        #endif
        #define LATER @^N
        #if @^N
        #endif
        int f(void) { return @^N; }
        """)
    assert ["`#undef`" in editor.hover(cursor=cursor) for cursor in range(4)] == [False, False, True, True]
