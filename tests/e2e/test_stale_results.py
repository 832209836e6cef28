"""A result goes when its cause does, and work that nobody wants is not done."""

import signal

import pytest

from support.processes import children, descendants, eventually, kill
from support.symbols import ask, marks, settled

GOOD = "kernel void run(global int *@{v@}) { @^v[0] = 1; }\n"

CALLS = {
    "a macro": ("#define CALL(x) noise(x)", "CALL(1)"),
    "two macros": ("#define INNER noise\n#define CALL(x) INNER(x)", "CALL(1)"),
    "a pasted name": ("#define CALL(x) noi##se(x)", "CALL(1)"),
    "a static function": ("static float wrap(float x) { return noise(x); }", "wrap(1)"),
}


def caller(helpers, call):
    return (f"float noise(float x);\n{helpers}\n"
            f"kernel void run(global float *v) {{\nv[0] = {call};\nv[1] = 7;\n}}\n")


@pytest.mark.parametrize("way", CALLS)
def test_a_link_error_goes_with_the_last_call(edit, way):
    editor = edit(caller(*CALLS[way]))
    assert editor.error_texts() == ["noise"]
    editor.replace("main.cl", CALLS[way][1], "1")
    assert editor.errors() == []


def test_a_link_error_stays_while_a_macro_still_makes_the_call(edit):
    editor = edit(caller(*CALLS["two macros"]))
    assert editor.error_texts() == ["noise"]
    editor.replace("main.cl", "7", "8")
    assert editor.error_texts() == ["noise"]


def test_a_link_error_goes_when_its_call_is_put_under_if_0(edit):
    editor = edit(caller("", "noise(1)"))
    assert editor.error_texts() == ["noise"]
    editor.replace("main.cl", "v[0] = noise(1);", "#if 0\nv[0] = noise(1);\n#endif")
    assert editor.errors() == []


def test_a_build_that_timed_out_is_tried_again_on_a_save(edit, faults):
    editor = edit(GOOD.replace("run", "faulty"), env=faults.env("compile:hang"),
                  settings={"timeoutSeconds": 2})
    assert "timed out" in editor.errors()[0]["message"]
    hangs = len(faults.events("struck"))
    editor.save()
    editor.settle()
    assert len(faults.events("struck")) > hangs


def stop_libclang(editor):
    [helper] = children(editor.process.pid, "oclsp-clang")
    kill([helper], signal.SIGSTOP)


def test_a_source_that_libclang_timed_out_on_is_tried_again_on_a_save(edit):
    editor = settled(edit(GOOD, drivers=[], settings={"timeoutSeconds": 3}))
    assert ask(editor, "definition") == marks(editor)
    stop_libclang(editor)
    editor.change("main.cl", "\n" + GOOD)
    assert ask(editor, "definition") == []
    editor.save()
    assert ask(editor, "definition") == marks(editor)


def test_time_spent_suspended_does_not_count_against_libclang(edit):
    limit = {"timeoutSeconds": 3}
    editor, clock = (settled(edit(GOOD, drivers=[], settings=limit)) for _ in range(2))
    for each in editor, clock:
        assert ask(each, "definition") == marks(each)
        stop_libclang(each)
        each.change("main.cl", "\n" + GOOD)
    asked = editor.begin("textDocument/definition", editor.at())
    editor.request("textDocument/documentLink", editor.document())
    kill([editor.process.pid], signal.SIGSTOP)
    try:
        # The second server, which stays awake, shows that the limit has passed.
        assert ask(clock, "definition") == []
    finally:
        kill([editor.process.pid], signal.SIGCONT)
    editor.barrier()
    kill(descendants(editor.process.pid), signal.SIGCONT)
    assert editor.response(asked)["result"] == marks(editor)


@pytest.mark.parametrize("word", ["@^v[0]", "@^min(1, 2)"])
def test_a_cancelled_hover_asks_libclang_nothing(edit, word):
    editor = settled(edit(f"kernel void run(global int *v) {{ v[1] = {word}; }}", settings={"lints": False}))
    editor.send({"id": "hover", "method": "textDocument/hover", "params": editor.at()},
                {"method": "$/cancelRequest", "params": {"id": "hover"}})
    assert editor.response("hover")["error"]["code"] == -32800
    editor.request("textDocument/documentLink", editor.document())
    assert children(settled(editor).process.pid, "oclsp-clang") == []
    assert editor.hover()
    eventually(lambda: children(editor.process.pid, "oclsp-clang"), "libclang to run")
