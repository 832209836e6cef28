"""Starting, ending, and clients that break the protocol. None of this needs a device."""

import json
import signal
import subprocess
import threading

import pytest

from support.client import frame, read_message
from support.drivers import BIN
from support.editor import PUBLISH

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED = -32002


@pytest.fixture
def server(start):
    return start(drivers=[])


def piped_server(env):
    """Nothing reads its output unless the test does."""
    return subprocess.Popen([BIN / "oclsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)


def responses_to(editor, data):
    """The id and error code of each response that `data` causes. The server must go on afterwards."""
    editor.barrier()
    since = len(editor.messages)
    editor.send_bytes(data)
    editor.barrier()
    *responses, _ = (message for message in editor.messages[since:] if "method" not in message)
    return [(response["id"], response.get("error", {}).get("code")) for response in responses]


def test_an_orderly_session_ends_with_status_0(start):
    editor = start(drivers=[], command=[BIN / "oclsp", "--stdio"], initialize=False)
    result = editor.initialize()
    assert editor.messages[0].get("result") == result, "nothing may come before the answer"
    assert result["serverInfo"]["name"] == "oclsp"
    assert result["capabilities"]["textDocumentSync"]["change"] == 2
    assert editor.shut_down() == 0


def test_messages_out_of_order_are_refused(start):
    editor = start(drivers=[], initialize=False)
    assert editor.error_code("shutdown") == NOT_INITIALIZED
    editor.open("early.cl", "broken")
    assert editor.error_code("initialize", {"rootUri": 7}) == INVALID_PARAMS
    editor.initialize()
    assert editor.error_code("initialize", {"capabilities": {}}) == INVALID_REQUEST
    assert editor.diagnostics("early.cl") == []
    assert editor.request("shutdown") is None
    assert editor.error_code("textDocument/hover", {}) == INVALID_REQUEST
    editor.notify("exit")
    assert editor.wait_for_exit() == 0


@pytest.mark.parametrize("initialize", [False, True])
def test_exit_without_shutdown_gives_status_1(start, initialize):
    editor = start(drivers=[], initialize=initialize)
    editor.notify("exit")
    assert editor.wait_for_exit() == 1


def test_the_server_ends_with_its_input_even_inside_a_message(server):
    server.send_bytes(b"Content-Length: 90\r\n\r\n{")
    server.end_input()
    assert server.wait_for_exit() == 1


def test_the_server_ends_on_a_signal(server):
    server.process.send_signal(signal.SIGTERM)
    assert server.wait_for_exit() == 0


def test_the_server_ends_with_the_process_that_started_it(start):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as parent:
        editor = start(drivers=[], processId=parent.pid)
        editor.barrier()
    assert editor.wait_for_exit() == 1


def test_a_session_can_be_read_from_a_file(tmp_path, make_env):
    script = tmp_path / "session"
    script.write_bytes(b"".join(map(frame, [
        {"id": 1, "method": "initialize", "params": {}}, {"id": 2, "method": "shutdown"},
        {"method": "exit"}])))
    with script.open("rb") as source, (tmp_path / "answers").open("w+b") as answers:
        assert subprocess.run([BIN / "oclsp"], stdin=source, stdout=answers, env=make_env([])).returncode == 0
        answers.seek(0)
        assert [m["id"] for m in iter(lambda: read_message(answers), None) if "result" in m] == [1, 2]


HOVER = {"id": "h", "method": "textDocument/hover"}
FAULTS = {
    "noise": (b"hello\r\n", (None, PARSE_ERROR)),
    "no length": (b"Content-Type: text\r\n\r\n{}", (None, PARSE_ERROR)),
    "negative length": (b"Content-Length: -5\r\n\r\n{}", (None, PARSE_ERROR)),
    "length too long": (b"Content-Length: 4000\r\n\r\n{}", (None, PARSE_ERROR)),
    "empty body": (frame(b""), (None, PARSE_ERROR)),
    "not JSON": (frame(b'{"id": 1,'), (None, PARSE_ERROR)),
    "not UTF-8": (frame(b'{"jsonrpc":"2.0","id":"u","method":"\xff"}'), ("u", PARSE_ERROR)),
    "a batch": (frame(b"[]"), (None, INVALID_REQUEST)),
    "a number": (frame(b"3"), (None, INVALID_REQUEST)),
    "no version": (frame(b'{"id":"v","method":"shutdown"}'), ("v", INVALID_REQUEST)),
    "no method": (frame({"id": "m"}), ("m", INVALID_REQUEST)),
    "an object as id": (frame({"id": {}, "method": "shutdown"}), (None, INVALID_REQUEST)),
    "unknown request": (frame({"id": -4, "method": "oclsp/unheard"}), (-4, METHOD_NOT_FOUND)),
    "no params": (frame(HOVER), ("h", INVALID_PARAMS)),
    "wrong types": (frame({**HOVER, "params": {"textDocument": {"uri": 1}}}), ("h", INVALID_PARAMS)),
    "unknown command": (
        frame({"id": "c", "method": "workspace/executeCommand", "params": {"command": "x"}}),
        ("c", INVALID_PARAMS)),
}


def test_each_fault_gets_its_error_and_the_server_goes_on(server):
    for name, (data, expected) in FAULTS.items():
        assert responses_to(server, data) == [expected], name
    assert server.shut_down() == 0


def test_faulty_notifications_and_stray_responses_get_no_response(server):
    unopened = server.document("unopened.cl")
    assert responses_to(server, b"".join(map(frame, [
        {"method": "oclsp/unheard"},
        {"method": "$/setTrace", "params": {"value": "verbose"}},
        {"method": "$/cancelRequest", "params": {"id": 999}},
        {"method": "$/cancelRequest"},
        {"method": "textDocument/didOpen", "params": {"textDocument": []}},
        {"method": "textDocument/didChange", "params": {**unopened, "contentChanges": [{"text": ""}]}},
        {"method": "textDocument/didSave", "params": unopened},
        {"method": "textDocument/didClose", "params": unopened},
        {"method": "workspace/didChangeWatchedFiles", "params": {"changes": [{"uri": "", "type": 9}]}},
        {"id": 999, "result": None},
        {"id": None, "error": {"code": 1, "message": ""}},
    ]))) == []
    logged = [params["message"] for params in server.received("window/logMessage")]
    assert sum("unopened.cl is not open" in message for message in logged) == 3


def test_a_message_past_a_limit_is_refused_by_name(server):
    for body, limit in [(b"[" * 100_000, "128 levels"), (b'"' + b"a" * (64 << 20) + b'"', "64 MiB")]:
        assert len(responses_to(server, frame(body))) == 1
        assert limit in server.response(None)["error"]["message"]


def test_a_message_may_arrive_byte_by_byte(server):
    # An answer to one of the server's first requests must not land among the bytes.
    server.settle()
    for byte in frame({"id": "é", "method": "shutdown"}):
        server.send_bytes(bytes([byte]))
    assert server.response("é")["result"] is None


def test_a_client_that_stops_reading_loses_nothing(make_env):
    """The answers come to 20 MB, so the server has to stop reading too, and to start again."""
    count = 200
    requests = [{"id": 0, "method": "initialize", "params": {}}]
    requests += [{"id": index, "method": "x" * 100_000} for index in range(1, count)]
    with piped_server(make_env([])) as server:
        def write(messages):
            server.stdin.write(b"".join(map(frame, messages)))
            server.stdin.flush()

        write(requests[:150])
        writer = threading.Thread(target=write, args=[requests[150:]])
        writer.start()
        answers = (m["id"] for m in iter(lambda: read_message(server.stdout), None) if "method" not in m)
        assert [next(answers) for _ in range(count)] == list(range(count))
        writer.join()


def test_a_client_that_closes_the_output_ends_the_server(make_env):
    with piped_server(make_env([])) as server:
        server.stdout.close()
        server.stdin.write(frame({"id": 0, "method": "initialize", "params": {}}))
        server.stdin.flush()
        assert server.wait(60) == 1


def test_the_server_asks_nothing_of_a_client_that_offers_nothing(start):
    editor = start(drivers=[], capabilities={})
    editor.open("main.cl", "kernel void run() {}")
    editor.settle()
    assert [m for m in editor.messages if "method" in m and "id" in m] == []


def test_the_server_subscribes_to_files_and_settings(server):
    server.settle()
    methods = [r["method"] for p in server.received("client/registerCapability") for r in p["registrations"]]
    assert sorted(methods) == ["workspace/didChangeConfiguration", "workspace/didChangeWatchedFiles"]


def test_no_device_is_said_once_with_its_remedy(server):
    for name in ("a.cl", "b.cl"):
        server.open(name, "kernel void run() {}")
        server.change(name, "kernel void run() { broken }")
        status = server.settle()
    assert status["state"] == "unavailable" and status["devices"] == []
    assert "install" in status["message"].lower()
    assert [notice for notice in server.notices() if "install" in notice.lower()] == [status["message"]]
    for publication in server.received(PUBLISH):
        assert all(d["severity"] > 1 for d in publication["diagnostics"]), json.dumps(publication)


def test_check_with_no_device_exits_2(oclsp, workspace):
    workspace.write("kernel void run() {}")
    outcome = oclsp("check", "main.cl", drivers=[])
    assert outcome.status == 2 and "install" in outcome.stderr.lower()
