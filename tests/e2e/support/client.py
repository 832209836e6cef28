"""JSON-RPC with a server process. Every message is kept, and every wait is for a message."""

import itertools
import json
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO, Any, Callable, Optional, Sequence, TypeVar

Json = Any
T = TypeVar("T")

#: Seconds. It only bounds a test that is failing anyway.
PATIENCE = 120.0


class ResponseError(Exception):
    def __init__(self, error: Json):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code: int = error["code"]
        self.message: str = error["message"]


def frame(message: Json) -> bytes:
    """Bytes are taken as the body itself."""
    if not isinstance(message, bytes):
        message = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(message), message)


def read_message(stream: IO[bytes]) -> Optional[Json]:
    """None at the end of the stream. Anything but a well-formed message is an error."""
    header = stream.readline()
    if not header:
        return None
    assert header.startswith(b"Content-Length: ") and stream.readline() == b"\r\n", f"bad header {header!r}"
    return json.loads(stream.read(int(header.split()[1])).decode())


class Client:
    def __init__(self, command: Sequence[str | Path], env: dict[str, str], cwd: Path):
        #: All that the server has sent, in order.
        self.messages: list[Json] = []
        #: Answers the server's requests, by method. Others get null. Raise ResponseError to refuse.
        self.handlers: dict[str, Callable[[Json], Json]] = {}
        self.patience = PATIENCE
        self._responses: dict[Json, Json] = {}
        self._traffic: list[tuple[str, Json]] = []
        self._ids = itertools.count(1)
        self._ended = ""
        self._arrived = threading.Condition()
        self._writing = threading.Lock()
        self._stderr = tempfile.TemporaryFile("a+b")
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr, env=env, cwd=cwd)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def send_bytes(self, data: bytes) -> None:
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, *messages: Json) -> None:
        """Sends the messages in one write."""
        self._traffic.extend(("-->", message) for message in messages)
        self.send_bytes(b"".join(map(frame, messages)))

    def notify(self, method: str, params: Json = None) -> None:
        self.send({"method": method, **({} if params is None else {"params": params})})

    def begin(self, method: str, params: Json = None) -> int:
        """Sends a request without waiting, and returns its id."""
        request_id = next(self._ids)
        self.send({"id": request_id, "method": method, **({} if params is None else {"params": params})})
        return request_id

    def response(self, request_id: Json) -> Json:
        """The whole response."""
        return self.wait_until(lambda: self._responses.get(request_id), f"the response to {request_id!r}")

    def request(self, method: str, params: Json = None) -> Json:
        """The result. An error is raised as ResponseError."""
        response = self.response(self.begin(method, params))
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def barrier(self) -> None:
        """Returns once the server has read all that was sent before."""
        self.response(self.begin("$/barrier"))

    def received(self, method: str, since: int = 0) -> list[Json]:
        """The params of each notification or request of this method, from `messages[since]` on."""
        return [message.get("params") for message in self.messages[since:] if message.get("method") == method]

    def wait_for(self, method: str, accept: Callable[[Json], Any] = lambda _: True, since: int = 0) -> Json:
        """The params of the first such message that `accept` takes, which may have come already."""
        return self.wait_until(lambda: [p for p in self.received(method, since) if accept(p)], method)[0]

    def wait_until(self, look: Callable[[], Optional[T]], what: str) -> T:
        """Calls `look` now and after each message, until it gives something true."""
        with self._arrived:
            self._arrived.wait_for(lambda: look() or self._ended, self.patience)
            found = look()
        if not found:
            raise AssertionError(f"{self._ended or 'timed out'} while waiting for {what}")
        return found

    def wait_for_exit(self) -> int:
        status = self.process.wait(self.patience)
        self._reader.join(self.patience)
        return status

    def end_input(self) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.close()
        except BrokenPipeError:
            pass

    def stop(self) -> int:
        """Ends the server, whatever its state, and returns its exit status."""
        self.end_input()
        try:
            return self.wait_for_exit()
        finally:
            self.process.kill()

    def stderr(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def report(self) -> str:
        """What helps to understand a failure."""
        lines = [f"{arrow} {str(message)[:700]}" for arrow, message in self._traffic[-30:]]
        return "\n".join([*lines, f"exit status: {self.process.poll()}", "stderr:", self.stderr()[-4000:]])

    def _read(self) -> None:
        assert self.process.stdout
        ended = "the server closed its output"
        try:
            while (message := read_message(self.process.stdout)) is not None:
                self._accept(message)
        except (AssertionError, ValueError) as error:
            ended = f"the server broke the protocol ({error})"
        with self._arrived:
            self._ended = ended
            self._arrived.notify_all()

    def _accept(self, message: Json) -> None:
        self._traffic.append(("<--", message))
        # A request is answered before anybody sees it, so that what they send next follows the answer.
        if "method" in message and "id" in message:
            self._answer(message)
        with self._arrived:
            if "method" not in message:
                self._responses[message["id"]] = message
            self.messages.append(message)
            self._arrived.notify_all()

    def _answer(self, request: Json) -> None:
        try:
            answer = {"result": self.handlers.get(request["method"], lambda _: None)(request.get("params"))}
        except ResponseError as error:
            answer = {"error": {"code": error.code, "message": error.message}}
        try:
            self.send({"id": request["id"], **answer})
        except (BrokenPipeError, ValueError):
            pass  # The input has been closed, and the server's last messages are still to be read.
