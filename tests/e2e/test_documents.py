"""Keeping in step with the editor: edits, positions, kinds of buffer, folders, status and progress."""

import random

import pytest

from support.client import ResponseError, frame
from support.editor import CAPABILITIES, PUBLISH
from support.workspace import MACRO_BOMB, range_of

CLEAN = "kernel void run(global int *v) { v[0] = 1; }\n"
BROKEN = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"
USES_HEADER = '#include "scale.h"\nkernel void run(global int *v) { v[0] = SCALE; }\n'


def send_changes(editor, expected, *changes):
    """Sends changes as they are, and takes `expected` to be the text that they give."""
    message = editor.change_message("main.cl", expected)
    message["params"]["contentChanges"] = changes
    editor.send(message)


def span(line, character, end_line, end_character):
    return {"start": {"line": line, "character": character},
            "end": {"line": end_line, "character": end_character}}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-32"])
def test_random_edits_keep_positions_right(start, encoding):
    editor = start(capabilities={**CAPABILITIES, "general": {"positionEncodings": ["ebcdic", encoding]}})
    assert editor.encoding == encoding
    dice, pieces, changes = random.Random(encoding), [], []
    editor.open("main.cl", "/**/ " + CLEAN)
    for _ in range(60):
        begin = dice.randint(0, len(pieces))
        end = min(begin + dice.randint(0, 2), len(pieces))
        typed = dice.choices(["a", "\t", "é", "€", "😀", "\n", "\r\n", " \r "], k=3)
        offsets = [len("/*" + "".join(pieces[:index])) for index in (begin, end)]
        replaced = range_of("/*" + "".join(pieces), *offsets, encoding)
        changes.append({"range": replaced, "text": "".join(typed)})
        pieces[begin:end] = typed
    send_changes(editor, "/*" + "".join(pieces) + "*/ " + CLEAN, *changes)
    editor.replace("main.cl", "1", "/* 😀é */ @{gain@}")
    editor.expect_marked()


def test_ranges_outside_the_text_are_clamped(edit):
    editor = edit("// first\n" + CLEAN)
    send_changes(editor, "int f(void);\n" + CLEAN + "constant int a = @{b@};",
                 {"range": span(0, 2**31 - 1, -1, -1), "text": "int f(void);"},
                 {"range": span(900, 0, 2**53, 0), "text": "constant int a = b;"})
    editor.expect_marked()


def test_an_edit_with_bad_characters_is_not_lost(edit):
    editor = edit(CLEAN)
    message = frame(editor.change_message("main.cl", "/* ? ! */ " + BROKEN))
    body = message.split(b"\r\n\r\n")[1].replace(b"? !", b"\xe9 \\ud83d")
    editor.send_bytes(frame(body))
    editor.expect_marked()


def test_a_burst_of_edits_ends_on_the_last_after_few_builds(edit):
    editor = edit(CLEAN)
    builds = editor.settle()["builds"]
    since = len(editor.messages)
    editor.send(*[
        editor.change_message("main.cl", BROKEN.replace("gain", f"gain{n}")) for n in range(2, 202)])
    assert "gain201" in editor.expect_marked()[0]["message"]
    assert editor.status()["builds"] - builds <= 6
    for publication in editor.publications(since=since):
        assert all(f"'gain{publication['version']}'" in d["message"] for d in publication["diagnostics"])


def test_each_version_is_published_even_if_nothing_changed(edit):
    editor = edit(CLEAN)
    for text in (CLEAN, CLEAN + "\n", CLEAN + "// note"):
        editor.change("main.cl", text)
        assert editor.wait_for_diagnostics() == []


def test_closing_clears_and_reopening_checks_again(edit):
    editor = edit(BROKEN)
    editor.expect_marked()
    editor.close()
    assert editor.diagnostics() == []
    editor.open()
    editor.expect_marked()


def test_replies_keep_the_spelling_of_the_client(start, workspace):
    workspace.write_file("a b/é+.cl", CLEAN)
    (workspace.root / "linked").symlink_to("a b")
    editor = start()
    for uri in (f"file://{workspace.root}/a%20b/%c3%a9%2b.cl", f"file://{workspace.root}/linked/é+.cl"):
        editor.open(uri, BROKEN)
        editor.expect_marked()
        editor.close(uri)


def test_a_buffer_needs_no_file(edit):
    editor = edit("//@ scale.h\n#define SCALE 2\n", open=[])
    for name in ("untitled:Untitled-1", "not saved/yet.cl"):
        editor.open(name, USES_HEADER.replace("SCALE", "SCALE * @{gain@}"))
    editor.expect_marked()


def test_a_file_needs_no_workspace(edit):
    edit("//@ scale.h\n#define SCALE 2\n//@ main.cl\n" + USES_HEADER + "constant int a = @{b@};",
         rootUri=None, workspaceFolders=None).expect_marked()


def test_host_code_is_never_built_or_marked(edit):
    editor = edit("""
        //@ host.h
        #include <vector>
        //@ host.c
        #include <stdio.h>
        const char *source = "kernel void run() {}";
        int main(void) { return broken; }
        //@ host.cpp
        #include "host.h"
        std::vector<int> kernel(int size) { return {size}; }
        """, open=["host.h", "host.c", "host.cpp"])
    editor.change("host.c", "int kernel; broken")
    editor.save("host.c")
    assert editor.settle()["builds"] == 0
    assert not any(publication["diagnostics"] for publication in editor.received(PUBLISH))


def test_a_kernel_may_come_as_c(start):
    editor = start()
    editor.open("main.cl", BROKEN, language="c")
    editor.open("blur.c", "__" + BROKEN)
    editor.expect_marked()


def test_each_folder_has_its_own_headers_and_settings(edit, workspace):
    one, two = ({"uri": workspace.uri(name), "name": name} for name in ("one", "two"))
    source = '#include "scale.h"\nkernel void run(global int *v) { v[0] = %s; }\n'
    editor = edit(f"//@ one/inc/scale.h\n#define ONE 1\n//@ one/k/main.cl\n{source % 'ONE'}"
                  f"//@ two/inc/scale.h\n#define TWO 2\n//@ two/k/main.cl\n{source % 'TWO + EXTRA'}",
                  open=["one/k/main.cl", "two/k/main.cl"], workspaceFolders=[one])
    editor.expect_marked("one/k/main.cl")
    assert "scale.h" in editor.errors("two/k/main.cl")[0]["message"]
    editor.settings[two["uri"]] = {"defines": {"EXTRA": 1}}
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [two], "removed": []}})
    editor.expect_marked()
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": [one]}})
    assert "scale.h" in editor.errors("one/k/main.cl")[0]["message"]


def test_a_client_that_refuses_every_request_still_gets_diagnostics(start):
    def refuse(_):
        raise ResponseError({"code": -32601, "message": "not here"})

    editor = start(initialize=False)
    for method in ("workspace/configuration", "client/registerCapability", "window/workDoneProgress/create"):
        editor.handlers[method] = refuse
    editor.initialize()
    editor.open("main.cl", BROKEN)
    editor.expect_marked()
    assert editor.received("$/progress") == []


@pytest.mark.not_under_wine("a driver that logs notes, which PoCL does not")
def test_notes_join_the_message_for_a_client_without_related_information(edit):
    source = "constant int a = 1;\nconstant int @{a@} = 2;\n" + CLEAN
    [related] = edit(source).expect_marked()[0]["relatedInformation"]
    assert related["location"]["range"] == span(0, 13, 0, 14)
    [plain] = edit(source, capabilities={}).expect_marked()
    assert "relatedInformation" not in plain and "main.cl:1:14: note: previous" in plain["message"]


def test_the_status_names_the_device_and_follows_the_work(edit):
    editor = edit(CLEAN)
    [device] = editor.settle()["devices"]
    assert device["name"] and device["platform"] and device["label"] and device["selector"]
    since = len(editor.messages)
    editor.change("main.cl", BROKEN)
    editor.settle()
    states = [status["state"] for status in editor.received("oclsp/status", since)]
    assert set(states[:-1]) == {"building"} and states[-1] == "idle"


def test_a_long_build_shows_progress_and_holds_up_nothing(edit):
    editor = edit(CLEAN)
    editor.settle()
    since = len(editor.messages)
    editor.open("slow.cl", MACRO_BOMB + "#if M60 1\n#endif\n")
    token = editor.wait_for("$/progress", lambda p: p["value"]["kind"] == "begin", since)["token"]
    assert {"token": token} in editor.received("window/workDoneProgress/create")
    editor.change("main.cl", BROKEN)
    assert len(editor.wait_for_diagnostics()) == 1
    editor.close("slow.cl")
    editor.wait_for("$/progress", lambda p: (p["token"], p["value"]["kind"]) == (token, "end"))


def test_a_cancelled_request_is_answered_once(start):
    editor = start()
    params = {"command": "oclsp.listDevices"}
    editor.send({"id": "list", "method": "workspace/executeCommand", "params": params},
                {"method": "$/cancelRequest", "params": {"id": "list"}})
    assert editor.response("list")["error"]["code"] == -32800
    assert editor.execute("oclsp.listDevices")
    assert [message.get("id") for message in editor.messages].count("list") == 1
