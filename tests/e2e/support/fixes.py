"""Asks for quick fixes, and applies them as an editor would."""

from .client import Json
from .editor import Editor
from .workspace import apply_edits


def actions(editor: Editor, name: str = "main.cl", **context: Json) -> dict[str, Json]:
    """By title, for the first diagnostic."""
    diagnostic = editor.diagnostics(name)[0]
    found = editor.request("textDocument/codeAction", {
        **editor.document(name), "range": diagnostic["range"],
        "context": {"diagnostics": [diagnostic], **context}})
    assert all(diagnostic in action["diagnostics"] and action["kind"] == "quickfix" for action in found[:1])
    return {action["title"]: action for action in found}


def fix(editor: Editor, title: str, name: str = "main.cl") -> str:
    """Applies the fix, and returns the new text of the file that it changed."""
    (uri, edits), = actions(editor, name)[title]["edit"]["changes"].items()
    if uri == editor.uri(name):
        editor.change(name, apply_edits(editor.text(name), edits))
        return editor.text(name)
    assert uri == editor.uri("oclsp.json")
    before = editor.text("oclsp.json") if editor.workspace.path("oclsp.json").exists() else ""
    editor.write_on_disk("oclsp.json", apply_edits(before, edits))
    return editor.text("oclsp.json")
