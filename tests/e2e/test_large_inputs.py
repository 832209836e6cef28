"""Long lines, deep nesting and wide structs get the same answers as small ones."""

import pytest

from support.processes import resident_bytes
from support.symbols import ask, marks, settled
from support.workspace import range_of

KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_places_far_into_a_long_line_are_exact(edit, encoding):
    table = "constant int t[] = {" + "1, /* é😀 */ " * 20_000
    editor = edit(f"{table}2}}; int f(int @{{x@}}) {{ return @^x; }}\n{KERNEL}", drivers=[],
                  capabilities={"general": {"positionEncodings": [encoding]}})
    assert ask(settled(editor), "definition") == marks(editor)


def test_every_name_of_a_long_table_is_coloured(edit):
    table = "constant int t[] = {" + "ONE, " * 44_000 + "};\n"
    editor = settled(edit("#define ONE 1\n" + table + KERNEL, drivers=[]))
    data = editor.request("textDocument/semanticTokens/full", editor.document())["data"]
    macro = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].index("macro")
    assert sum(data[at:at + 4] == [0, 5, 3, macro] for at in range(0, len(data), 5)) == 44_000 - 1


@pytest.mark.parametrize("order", [reversed, list])
def test_many_edits_in_one_message_are_all_applied(edit, order):
    text = "constant int t[] = {" + "a," * 300 + "\nb};\n" + KERNEL
    editor = settled(edit(text))
    changes = [{"range": range_of(text, at, at + 1), "text": "1"} for at in order(range(20, 620, 2))]
    editor.notify("textDocument/didChange", {
        "textDocument": {"uri": editor.uri("main.cl"), "version": 2}, "contentChanges": changes})
    assert editor.error_texts() == ["b"]


def test_deeply_nested_macros_in_a_condition_take_little_memory(edit):
    editor = settled(edit("#define F(x) x\n#if " + "F(" * 20_000 + "1" + ")" * 20_000 + "\n#endif\n"
                          '#include "one.h"\n' + KERNEL, drivers=[]))
    editor.write_on_disk("one.h", "")
    assert len(editor.request("textDocument/documentLink", editor.document())) == 1
    assert resident_bytes(editor.process.pid, peak=True) < 400 << 20


@pytest.mark.parametrize("head, size", [
    ("struct", 8), ("struct __attribute__((packed))", 5), ("union", 0)])
def test_a_struct_of_ten_thousand_fields_has_its_offsets(edit, head, size):
    fields = "".join(f"char c{n}; int i{n};\n" for n in range(5000)).replace("c4998", "@^c4998")
    editor = settled(edit(f"typedef {head} {{\n{fields}}} @^Wide;\n{KERNEL}", drivers=[]))
    assert f"Offset {4998 * size}, size 1 byte" in editor.hover()
    assert f"Size {5000 * size or 4} bytes" in editor.hover(cursor=1)


def test_a_wide_struct_with_a_field_of_its_own_alignment_gets_no_wrong_offset(edit):
    fields = "char a; char @^b __attribute__((aligned(4)));" + "".join(f"long f{n};\n" for n in range(2000))
    editor = settled(edit(f"typedef struct {{ {fields}}} @^Wide;\n{KERNEL}", drivers=[]))
    assert "char b" in editor.hover() and "Offset" not in editor.hover()
    assert "Size 16008 bytes" in editor.hover(cursor=1)


def test_one_of_thousands_of_locals_of_one_name_is_found_in_skipped_code(edit):
    blocks = "{ int i = x; i++; }\n" * 3000
    last = "{ int @{i@}; { int i; } @^i++; }"
    editor = edit(f"void f(int x) {{\n{blocks}#if 0\n{blocks}{last}\n#endif\n}}\n{KERNEL}", drivers=[])
    assert ask(settled(editor), "definition") == marks(editor)
