"""Who calls a function, and what it calls."""

from support.symbols import ask, settled


def calls(editor, direction, item):
    """By name: the other function, and how often it calls or is called."""
    found = editor.request(f"callHierarchy/{direction}Calls", {"item": item})
    side = "from" if direction == "incoming" else "to"
    return {call[side]["name"]: (call[side], len(call["fromRanges"])) for call in found}


def counts(found):
    return {name: count for name, (_, count) in found.items()}


def test_calls_lead_through_headers_macros_and_closed_files(edit):
    editor = settled(edit("""
        //@ scale.h
        int leaf(int a) { return a; }
        int scale(int a);
        int @{scale@}(int a) { return leaf(a) + leaf(abs(a)); }
        #define TWICE(a) scale(scale(a))
        //@ apart.cl
        int scale(int a) { return a; }
        kernel void apart(void) { scale(1); }
        //@ closed.cl
        #include "scale.h"
        kernel void other(global int *v) { v[0] = TWICE(1); }
        //@ main.cl
        #include "scale.h"
        kernel void run(global int *v) { @^v[0] = @^scale(1); }
    """, drivers=[]))
    assert ask(editor, "prepareCallHierarchy") == []
    [scale] = ask(editor, "prepareCallHierarchy", cursor=1)
    assert (scale["uri"], [scale["selectionRange"]]) == (editor.uri("scale.h"), editor.ranges("scale.h"))
    assert counts(calls(editor, "outgoing", scale)) == {"leaf": 2}
    callers = calls(editor, "incoming", scale)
    assert counts(callers) == {"run": 1, "TWICE": 2}
    assert counts(calls(editor, "incoming", callers["TWICE"][0])) == {"other": 1}
    assert counts(calls(editor, "outgoing", callers["run"][0])) == {"scale": 1}
