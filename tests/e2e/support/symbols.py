"""Asking an editor about symbols, and comparing the answers with the marks in its files."""

from .client import Json, ResponseError
from .editor import Editor
from .workspace import apply_edits


def settled(editor: Editor) -> Editor:
    """A request waits only briefly for the device, which a busy machine may be slow to find."""
    editor.settle()
    return editor


def ask(editor: Editor, method: str, name: str = "main.cl", cursor: int = 0, **params: Json) -> Json:
    return editor.request("textDocument/" + method, {**editor.at(name, cursor), **params})


def marks(editor: Editor) -> list[Json]:
    """The marked ranges of all files, as locations in the order of their files."""
    names = sorted({*editor.workspace.files, *editor.buffers})
    return [{"uri": editor.uri(name), "range": span} for name in names for span in editor.ranges(name)]


def references(editor: Editor, name: str = "main.cl", cursor: int = 0, declarations: bool = True) -> Json:
    return ask(editor, "references", name, cursor, context={"includeDeclaration": declarations})


def renamed(editor: Editor, new_name: str, name: str = "main.cl", cursor: int = 0) -> dict[str, str]:
    """The new text of each file that the rename changes."""
    changes = ask(editor, "rename", name, cursor, newName=new_name)["changes"]
    names = {editor.uri(file): file for file in editor.workspace.files}
    return {names[uri]: apply_edits(editor.text(names[uri]), edits) for uri, edits in changes.items()}


def refusal(editor: Editor, new_name: str, cursor: int = 0) -> str:
    """Why the rename is refused, or empty."""
    try:
        ask(editor, "rename", cursor=cursor, newName=new_name)
    except ResponseError as error:
        return error.message
    return ""


def semantic_tokens(editor: Editor, name: str = "main.cl") -> list[tuple[str, ...]]:
    """Each is its text, its type and its modifiers."""
    legend = editor.capabilities["semanticTokensProvider"]["legend"]
    data = editor.request("textDocument/semanticTokens/full", editor.document(name))["data"]
    tokens = []
    line = column = 0
    for lines, columns, length, kind, bits in zip(*[iter(data)] * 5):
        line, column = line + lines, columns + (0 if lines else column)
        span = {"start": {"line": line, "character": column},
                "end": {"line": line, "character": column + length}}
        modifiers = [modifier for bit, modifier in enumerate(legend["tokenModifiers"]) if bits >> bit & 1]
        tokens.append((editor.text_in(name, span), legend["tokenTypes"][kind], *modifiers))
    return tokens
