"""The editor's features inside a host's strings, and their silence outside."""

import pytest
from support.problems import check, problems
from support.symbols import ask, marks, references, renamed, settled
from support.workspace import apply_edits

F_STRING = '''
    //@ a.py
    import pyopencl as cl
    def build(context, size):
        return cl.Program(context, f"""
        float twice(float x) {{ return 2 * x; }}
        kernel void run(global float4 *v, float gain) {{
          local float tile[{size}];
          BODY
        }}""").build()
    '''
C_STRING = r'''
    //@ a.c
    int main(void) {
      const char *source = "float twice(float x) { return 2 * x; }\n"
        "kernel void run(global float4 *v, float gain) {\n"
        "  BODY\n"
        "}\n";
      cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
      clBuildProgram(program, 0, 0, 0, 0, 0);
    }
    '''
BOTH = pytest.mark.parametrize("name, host", [("a.py", F_STRING), ("a.c", C_STRING)], ids=["python", "c"])


def fixed(editor, name, title):
    [error, *_] = editor.errors(name)
    actions = editor.request("textDocument/codeAction", {**editor.document(name), "range": error["range"]})
    [action] = [action for action in actions if title in action["title"]]
    return apply_edits(editor.text(name), action["edit"]["changes"][editor.uri(name)])


@BOTH
def test_a_typed_mistake_is_marked_and_fixed(edit, name, host):
    editor = edit(host.replace("BODY", "v[0] = gain;"))
    editor.expect_marked()
    editor.replace(name, "= gain", "= @{gian@}")
    assert [editor.text_in(name, it["range"]) for it in editor.wait_for_diagnostics(name)] == ["gian"]
    editor.change(name, fixed(editor, name, "'gain'"))
    editor.expect_marked()
    editor.replace(name, "= gain;", "= gain")
    editor.change(name, fixed(editor, name, "Insert ';'"))
    assert editor.text(name) == editor.workspace[name].text


@pytest.mark.parametrize("name, literal, inserted", [
    ("a.c", 'const char *s = "CODE";', r"float later(void);\n\nkernel"),
    ("a.py", 'S = f"""CODE"""', "float later(void);\n\nkernel"),
    ("A.cs", 'class A { string s = @"CODE"; }', "float later(void);\n\nkernel"),
])
def test_a_fix_is_escaped_as_its_literal_needs(edit, name, literal, inserted):
    code = "kernel void run(global float *v) { v[0] = later(); } float later(void) { return 1; }"
    code = code.replace("{", "{{").replace("}", "}}") if name == "a.py" else code
    builds = {"a.c": "void f() { clBuildProgram(clCreateProgramWithSource(c, 1, &s, 0, 0), 0, 0, 0, 0, 0); }",
              "a.py": "cl.Program(c, S).build()",
              "A.cs": "class B { void F() { new ComputeProgram(c, A.s); } }"}
    editor = edit(f"//@ {name}\n{literal.replace('CODE', code)}\n{builds[name]}\n")
    text = fixed(editor, name, "Declare 'later'")
    assert inserted in text
    editor.change(name, text)
    editor.expect_marked()


@BOTH
def test_an_edit_outside_the_strings_moves_the_marks_and_builds_nothing(edit, name, host):
    editor = edit(host.replace("BODY", "v[0] = @{gian@};"))
    builds = editor.settle()["builds"]
    editor.change(name, "\n\n" + editor.text(name).replace("gian", "@{gian@}"))
    editor.expect_marked()
    assert editor.settle()["builds"] == builds


@BOTH
def test_typing_letter_by_letter_ends_as_a_fresh_server_would(edit, name, host):
    editor = edit(host.replace("BODY", "/*END*/"))
    editor.settle()
    for letter in "if (v[1].x > 0) {{ printf(\\\"%d\\\", 'a'); v[0] = ":
        editor.replace(name, "/*END*/", letter + "/*END*/")
    editor.replace(name, "/*END*/", "@{gian@}; }}")
    editor.expect_marked()


def test_programs_come_and_go_with_the_text(edit):
    editor = edit("//@ a.py\nprint(1)\n")
    assert editor.diagnostics("a.py") == [] and editor.publications("a.py") == []
    second = 'B = "kernel void b(global int *v) { v[0] = @{two@}; }"\n'
    editor.change("a.py", second)
    editor.expect_marked()
    editor.change("a.py", 'A = "kernel void a(global int *v) { v[0] = @{one@}; }"\n' + second)
    editor.expect_marked()
    editor.change("a.py", "print(2)\n")
    assert editor.diagnostics("a.py") == []


@BOTH
def test_help_and_navigation(edit, name, host):
    source = host.replace("float twice", "float @{twice@}")
    editor = settled(edit(source.replace("BODY", "v[@^get_global_id(0)].@^x = @^twice(@^ga@^in);")))
    assert "work-item" in editor.hover(name, 0) and "float twice(float x)" in editor.hover(name, 2)
    assert "xy" in [item["label"] for item in ask(editor, "completion", name, 1)["items"]]
    assert ask(editor, "definition", name, 2) == marks(editor)
    assert ask(editor, "signatureHelp", name, 3)["signatures"][0]["label"] == "float twice(float x)"
    assert ask(editor, "completion", name, 4)["items"][0]["label"] == "gain"
    assert len(references(editor, name, 2)) == len(ask(editor, "documentHighlight", name, 2)) == 2
    [lens] = editor.request("textDocument/codeLens", editor.document(name))
    assert editor.text_in(name, lens["range"]) == "run"
    assert renamed(editor, "double_it", name, 2) == {name: editor.text(name).replace("twice", "double_it")}


@BOTH
def test_outside_its_strings_it_answers_nothing(edit, name, host):
    editor = settled(edit(host.replace("BODY", "").replace("context, ", "con@^text, ", 1)))
    for method in ["hover", "definition", "references", "documentHighlight", "signatureHelp",
                   "prepareRename"]:
        assert not ask(editor, method, name), method
    assert ask(editor, "completion", name)["items"] == [] and ask(editor, "rename", name, newName="x") is None
    for method in ["formatting", "documentSymbol", "foldingRange", "documentLink"]:
        assert editor.request("textDocument/" + method, editor.document(name)) == [], method
    assert editor.request("textDocument/semanticTokens/full", editor.document(name))["data"] == []


def test_an_assumed_value_is_shown_and_the_tokens_are_listed(edit):
    editor = settled(edit(F_STRING.replace("BODY", "// Done.").replace("{size}", "{si@^ze}")))
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    [hint] = editor.request("textDocument/inlayHint", {**editor.document("a.py"), "range": whole})
    assert hint["label"] == "assumed 4" and "assumes `4`" in editor.hover("a.py")
    strings = editor.request("oclsp/hostStrings", editor.document("a.py"))
    kinds = {editor.text_in("a.py", token["range"]): token["kind"] for token in strings["tokens"]}
    assert [kinds[word] for word in ["kernel", "float4", "twice", "2", "gain", "// Done."]] == \
        ["keyword", "type", "function", "number", "plain", "comment"]
    assert "size" not in kinds and len(strings["ranges"]) == 1


def test_a_rename_reaches_every_program_that_shares_the_literal(edit):
    editor = settled(edit("""
        //@ a.py
        COMMON = "float one() { return 1; }\\n"
        A = COMMON + "kernel void a(global float *v) { v[0] = @^one(); }"
        B = COMMON + "kernel void b(global float *v) { v[0] = one(); }"
        C = "kernel void c(global float *v) { float one = 1; v[0] = one; }"
        """))
    assert renamed(editor, "unit", "a.py") == {"a.py": editor.text("a.py").replace("one()", "unit()")}


def test_a_header_that_a_string_includes_is_followed(edit):
    editor = settled(edit("""
        //@ a.py
        S = '#include "common.h"\\nkernel void a(global float *v) { v[0] = one(); }'
        //@ main.cl
        #include "common.h"
        kernel void b(global float *v) { v[0] = one(); }
        //@ common.h
        float @^one(void) { return 1; }
        """, open=["a.py", "common.h"]))
    assert sorted(renamed(editor, "unit", "common.h")) == ["a.py", "common.h", "main.cl"]
    editor.replace("common.h", "float one(void)", "float one(int x)")
    assert len(editor.errors("a.py")) == 1


def test_the_workspace_check_covers_closed_hosts_and_follows_them(edit):
    broken = 'S = "kernel void run(global int *v) { v[0] = gian; }"\n'
    editor = edit(f"//@ a.py\n{broken}", open=[])
    assert check(editor)["errors"] == 1
    editor.write_on_disk("deep/b.py", "\n" + broken)
    editor.write_on_disk("a.py", broken.replace("gian", "1"))
    assert [problem[0] for problem in problems(editor)] == ["deep/b.py"]
