"""Widening a selection."""


def test_a_selection_grows_to_the_whole_function(edit):
    function = "void f(int *v) {\n  int a;\n  if (a) { /* é😀 */ v[0] = min(1, a + v[@^2]); }\n  a = 1;\n}"
    editor = edit(f"int before;\n{function}\nvoid @^g(", drivers=[])
    params = {**editor.document(), "positions": editor.marked("main.cl").cursors()}
    whole, broken = editor.request("textDocument/selectionRange", params)
    steps = []
    while whole:
        steps.append(editor.text_in("main.cl", whole["range"]))
        whole = whole.get("parent")
    assert steps[:8] == ["2", "[2]", "v[2]", "a + v[2]", "(1, a + v[2])", "min(1, a + v[2])",
                         "v[0] = min(1, a + v[2])", "v[0] = min(1, a + v[2]);"]
    assert steps[9].startswith("if (a) {") and steps[9].endswith("); }")
    assert steps[-1] == function.replace("@^", "")
    assert editor.text_in("main.cl", broken["range"]) == "g"
