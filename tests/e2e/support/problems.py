"""The workspace check, and what an editor's panel of problems shows."""

from .client import Json
from .editor import PUBLISH, Editor


def check(editor: Editor) -> Json:
    return editor.execute("oclsp.checkWorkspace")


def problems(editor: Editor) -> list[tuple[str, int, str]]:
    """The file, line and message of each, once the server has settled."""
    editor.settle()
    latest = {params["uri"]: params["diagnostics"] for params in editor.received(PUBLISH)}
    return sorted((uri.removeprefix(editor.uri("") + "/"), each["range"]["start"]["line"] + 1,
                   each["message"]) for uri, found in latest.items() for each in found)


def marked_files(editor: Editor) -> list[str]:
    return sorted({name for name, _, _ in problems(editor)})
