"""An editor with a workspace, talking to the real oclsp. Files are named relative to the workspace."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

from .client import Client, Json, ResponseError
from .drivers import OCLSP
from .wine import UNDER_WINE, uri_of
from .workspace import Marked, Workspace, range_of, text_in

ERROR, WARNING, INFORMATION, HINT = 1, 2, 3, 4
CREATED, CHANGED, DELETED = 1, 2, 3
PUBLISH = "textDocument/publishDiagnostics"
LANGUAGES = {".c": "c", ".h": "c", ".cpp": "cpp", ".py": "python", ".rs": "rust", ".java": "java",
             ".cs": "csharp"}

SYMBOL_KINDS = {"valueSet": list(range(1, 27))}
#: Much as VS Code declares.
CAPABILITIES: Json = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "workspace": {
        "applyEdit": True,
        "configuration": True,
        "workspaceFolders": True,
        "symbol": {"symbolKind": SYMBOL_KINDS},
        "codeLens": {"refreshSupport": True},
        "inlayHint": {"refreshSupport": True},
        "semanticTokens": {"refreshSupport": True},
        "didChangeConfiguration": {"dynamicRegistration": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
    },
    "textDocument": {
        "publishDiagnostics": {
            "relatedInformation": True, "versionSupport": True, "tagSupport": {"valueSet": [1, 2]}},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "completion": {
            "completionItemKind": {"valueSet": list(range(1, 26))},
            "completionItem": {
                "snippetSupport": True, "labelDetailsSupport": True, "documentationFormat": ["markdown"]}},
        "signatureHelp": {
            "signatureInformation": {
                "documentationFormat": ["markdown"],
                "activeParameterSupport": True,
                "parameterInformation": {"labelOffsetSupport": True}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": SYMBOL_KINDS},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "rename": {"prepareSupport": True},
    },
}


@dataclass
class Buffer:
    marked: Marked
    version: int


class Editor(Client):
    def __init__(self, workspace: Workspace, env: dict[str, str], command: Sequence[str | Path] = ()):
        self.workspace = workspace
        self.buffers: dict[str, Buffer] = {}
        #: The section "oclsp" for each scope's URI. None is the scope of all that are not listed.
        self.settings: dict[Optional[str], Json] = {}
        self.encoding = "utf-16"
        #: The server's, once it is initialised.
        self.capabilities: Json = None
        super().__init__(command or OCLSP, env, workspace.root)
        self.handlers["workspace/configuration"] = lambda params: [
            self.settings.get(item.get("scopeUri"), self.settings.get(None)) for item in params["items"]]

    def initialize(self, capabilities: Json = None, options: Json = None, **params: Json) -> Json:
        """`params` replace those of the request."""
        root = uri_of(self.workspace.root)
        result = self.request("initialize", {
            "processId": None if UNDER_WINE else os.getpid(),
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "workspace"}],
            "capabilities": CAPABILITIES if capabilities is None else capabilities,
            "initializationOptions": options,
            **params,
        })
        self.capabilities = result["capabilities"]
        self.encoding = self.capabilities.get("positionEncoding", "utf-16")
        self.notify("initialized", {})
        return result

    def shut_down(self) -> int:
        assert self.request("shutdown") is None
        self.notify("exit")
        return self.wait_for_exit()

    # What the user does. Text that is given may hold marks.

    def open(self, name: str = "main.cl", text: Optional[str] = None, language: str = "") -> None:
        """Without `text`, opens the file as it is on disk."""
        marked = self._on_disk(name) if text is None else Marked.parse(text)
        self.buffers[name] = Buffer(marked, 1)
        language = language or LANGUAGES.get(Path(name).suffix, "opencl")
        item = {"uri": self.uri(name), "languageId": language, "version": 1, "text": marked.text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, name: str, text: str) -> int:
        """Replaces the whole text, and returns the new version."""
        self.send(self.change_message(name, text))
        return self.buffers[name].version

    def change_message(self, name: str, text: str) -> Json:
        """As `change`, but leaves the sending to the caller."""
        marked = Marked.parse(text)
        return self._changed(name, marked, {"text": marked.text})

    def replace(self, name: str, old: str, new: str) -> int:
        """Replaces the first `old` by an incremental change. Only the marks in `new` remain."""
        self.send(self.replace_message(name, old, new))
        return self.buffers[name].version

    def replace_message(self, name: str, old: str, new: str) -> Json:
        """As `replace`, but leaves the sending to the caller."""
        text = self.text(name)
        begin = text.index(old)
        end = begin + len(old)
        change = {"range": range_of(text, begin, end, self.encoding), "text": Marked.parse(new).text}
        return self._changed(name, Marked.parse(text[:begin] + new + text[end:]), change)

    def save(self, name: str = "main.cl") -> None:
        self.workspace.write_file(name, self.text(name))
        self.notify("textDocument/didSave", self.document(name))

    def close(self, name: str = "main.cl") -> None:
        del self.buffers[name]
        self.notify("textDocument/didClose", self.document(name))

    def write_on_disk(self, name: str, text: str) -> None:
        """Writes a file as another program would, and reports it as a file watcher would."""
        kind = CHANGED if self.workspace.path(name).exists() else CREATED
        self.workspace.files[name] = Marked.parse(text)
        self.workspace.write_file(name, self.workspace[name].text)
        self.report_on_disk(name, kind)

    def delete_on_disk(self, name: str) -> None:
        self.workspace.path(name).unlink()
        self.report_on_disk(name, DELETED)

    def report_on_disk(self, name: str, kind: int) -> None:
        self.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": self.uri(name), "type": kind}]})

    def configure(self, settings: Json) -> None:
        """Changes the section "oclsp", which the server then has to ask for."""
        self.settings[None] = settings
        self.notify("workspace/didChangeConfiguration", {"settings": None})

    def execute(self, command: str, *arguments: Json) -> Json:
        return self.request("workspace/executeCommand", {"command": command, "arguments": list(arguments)})

    # Files, and params for requests.

    def uri(self, name: str) -> str:
        return self.workspace.uri(name)

    def marked(self, name: str) -> Marked:
        return self.buffers[name].marked if name in self.buffers else self._on_disk(name)

    def text(self, name: str = "main.cl") -> str:
        return self.marked(name).text

    def text_in(self, name: str, span: Json) -> str:
        return text_in(self.text(name), span, self.encoding)

    def ranges(self, name: str = "main.cl") -> list[Json]:
        """The marked ranges."""
        return self.marked(name).ranges(self.encoding)

    def document(self, name: str = "main.cl") -> Json:
        return {"textDocument": {"uri": self.uri(name)}}

    def at(self, name: str = "main.cl", cursor: int = 0) -> Json:
        """TextDocumentPositionParams for a cursor mark."""
        return {**self.document(name), "position": self.marked(name).cursors(self.encoding)[cursor]}

    def hover(self, name: str = "main.cl", cursor: int = 0) -> str:
        """Empty if there is none."""
        hover = self.request("textDocument/hover", self.at(name, cursor))
        return str(hover["contents"]["value"]) if hover else ""

    # What the server shows.

    def status(self) -> Json:
        """The latest, or None."""
        return next((m["params"] for m in reversed(self.messages) if m.get("method") == "oclsp/status"), None)

    def settle(self) -> Json:
        """Waits until the server has done all that follows from what was sent, and returns its status."""
        while True:
            since = len(self.messages)
            self.barrier()
            self.wait_until(lambda: (self.status() or {}).get("state") != "building", "the builds to end")
            if not self.received("workspace/configuration", since):
                return self.status()

    def publications(self, name: str = "main.cl", since: int = 0) -> list[Json]:
        uri = self.uri(name)
        return [p for p in self.received(PUBLISH, since) if p["uri"] == uri]

    def wait_for_diagnostics(self, name: str = "main.cl", version: Optional[int] = None) -> list[Json]:
        """The first set for a version, by default the current one. Later builds may add to it."""
        wanted = (self.uri(name), self.buffers[name].version if version is None else version)
        found = self.wait_for(PUBLISH, lambda p: (p["uri"], p.get("version")) == wanted)
        return list(found["diagnostics"])

    def diagnostics(self, name: str = "main.cl", severity: Optional[int] = None) -> list[Json]:
        """What shows in a file once the server has settled, in the order of the text."""
        self.settle()
        published = self.publications(name)
        shown = published[-1]["diagnostics"] if published else []
        return sorted((d for d in shown if severity in (None, d["severity"])),
                      key=lambda d: (d["range"]["start"]["line"], d["range"]["start"]["character"]))

    def errors(self, name: str = "main.cl") -> list[Json]:
        return self.diagnostics(name, ERROR)

    def error_texts(self, name: str = "main.cl") -> list[str]:
        """The text under each error."""
        return [self.text_in(name, error["range"]) for error in self.errors(name)]

    def warnings(self, name: str = "main.cl") -> list[Json]:
        return self.diagnostics(name, WARNING)

    def expect_marked(self, *names: str, severity: int = ERROR) -> list[Json]:
        """Asserts that diagnostics stand on the marked ranges of these files, or of all open ones, and
        nowhere else in them, and returns them. An open file must have been checked as it is now."""
        everything = []
        for name in names or self.buffers:
            found = self.diagnostics(name, severity)
            assert [d["range"] for d in found] == self.ranges(name), f"{name} shows {found}"
            if name in self.buffers:
                versions = [publication.get("version") for publication in self.publications(name)]
                assert versions[-1:] == [self.buffers[name].version], f"{name} was published for {versions}"
            everything += found
        return everything

    def notices(self) -> list[str]:
        return [params["message"] for params in self.received("window/showMessage")]

    def error_code(self, method: str, params: Json = None) -> Optional[int]:
        """How a request fails, or None if it does not."""
        try:
            self.request(method, params)
        except ResponseError as error:
            return error.code
        return None

    def _on_disk(self, name: str) -> Marked:
        text = self.workspace.path(name).read_bytes().decode("utf-8-sig", errors="replace")
        written = self.workspace.files.get(name)
        return written if written and written.text == text else Marked(text)

    def _changed(self, name: str, marked: Marked, change: Json) -> Json:
        buffer = self.buffers[name] = Buffer(marked, self.buffers[name].version + 1)
        return {"method": "textDocument/didChange", "params": {
            "textDocument": {"uri": self.uri(name), "version": buffer.version}, "contentChanges": [change]}}
