"""What the editor shows of a build that was learned from the host. All samples are model-written."""

from support.workspace import apply_edits

PROJECT = """
    //@ main.cl
    kernel void @^run(global T *v) {
      T a[@^N];
      v[0] = @^twice(a[0]);
    }
    //@ util.cl
    T twice(T x) { return x + x; }
    //@ host.py
    text = read("util.cl") + read("main.cl")
    build(text, f"-DT={kind} -DN=8 -DLATER={size}")
"""
START = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


def actions(editor, span=START, name="main.cl"):
    found = editor.request("textDocument/codeAction", {
        **editor.document(name), "range": span, "context": {"diagnostics": []}})
    return {action["title"]: action for action in found}


def apply_to_settings(editor, action):
    (uri, edits), = action["edit"]["changes"].items()
    assert uri == editor.uri("oclsp.json")
    editor.write_on_disk("oclsp.json", apply_edits(editor.text("oclsp.json"), edits))
    return editor.text("oclsp.json")


def definitions(editor, cursor):
    found = editor.request("textDocument/definition", editor.at("main.cl", cursor))
    return [(place["uri"].rsplit("/", 1)[1], place["range"]["start"]["line"]) for place in found]


def test_no_false_error_is_ever_published(edit, driver):
    editor = edit(PROJECT, open=["main.cl", "util.cl"], drivers=driver)
    editor.expect_marked("main.cl", "util.cl")
    for name in ("main.cl", "util.cl"):
        assert {len(each["diagnostics"]) for each in editor.publications(name)} == {0}
    editor.replace("util.cl", "x + x", "x + @{y@}")
    editor.expect_marked("util.cl")


def test_values_hold_still_while_typing_and_follow_on_save(edit):
    editor = edit(PROJECT, open=["main.cl"])
    editor.settle()
    editor.replace("main.cl", "v[0] =", "v[0].y = LATER; v[0] =")
    assert editor.errors() == []
    gap, = editor.warnings()
    assert "not checked" in gap["message"] and "'LATER'" in gap["message"]
    editor.save()
    assert editor.diagnostics() == []


def test_a_save_keeps_values_that_still_serve(edit):
    editor = edit(PROJECT.replace("v[0] =", "v[0].y = 1; v[0] ="), open=["main.cl"])
    editor.settle()
    before = editor.hover("main.cl", 0)
    editor.replace("main.cl", "v[0].y = 1; ", "")
    editor.save()
    editor.settle()
    lens, = [each for each in editor.request("textDocument/codeLens", editor.document())
             if each["command"]["command"] == "oclsp.showInference"]
    assert "T=float2" in before and "T=float2" in lens["command"]["title"]


def test_a_change_to_the_host_is_followed(edit):
    editor = edit(PROJECT, open=["main.cl"])
    assert editor.diagnostics() == []
    host = editor.text("host.py")
    editor.write_on_disk("host.py", host.replace(" -DN=8", ""))
    assert editor.error_texts() == ["N"]
    editor.write_on_disk("host.py", host)
    assert editor.diagnostics() == []
    editor.write_on_disk("oclsp.json", '{"infer": false}')
    assert "T" in editor.error_texts()


def test_the_lens_counts_the_strings_that_come_first(edit):
    editor = edit("""
        //@ host.py
        build("constant int a = 1;" + "constant int b = 2;" + read("main.cl"))
        //@ main.cl
        kernel void run(global int *v) { v[a] = b; }
    """)
    editor.settle()
    lens = editor.request("textDocument/codeLens", editor.document())[-1]
    assert lens["command"]["title"] == "Built as in host.py:1 · after 2 strings of the host's"


def test_the_lens_and_hovers_give_the_reasons(edit):
    editor = edit(PROJECT, open=["main.cl"])
    editor.settle()
    lens = editor.request("textDocument/codeLens", editor.document())[-1]
    assert lens["command"]["title"] == "Built as in host.py:1 · after util.cl · -DN=8 · assumed: T=float"
    shown = editor.execute(lens["command"]["command"], *lens["command"]["arguments"])["text"]
    assert "-DT=float, assumed · host.py:2" in shown
    link = f"({editor.uri('host.py')}#L2)"
    assert "**assumed**" in editor.hover("main.cl", 0) and link in editor.hover("main.cl", 0)
    assert link in editor.hover("main.cl", 1) and "assumed" not in editor.hover("main.cl", 1)
    assert (definitions(editor, 1), definitions(editor, 2)) == ([("host.py", 1)], [("util.cl", 0)])


def test_a_code_action_writes_the_entry(edit):
    editor = edit(PROJECT + '    //@ oclsp.json\n    {"linkOn": "save"}\n', open=["main.cl"])
    editor.settle()
    action = actions(editor)["Write the entry for main.cl in oclsp.json"]
    assert action["kind"] == "source"
    written = apply_to_settings(editor, action)
    assert '"prepend": ["util.cl"], "defines": {"N": 8, "T": "float"}' in written and "assumed: T" in written
    assert editor.diagnostics() == [] and actions(editor) == {}


def test_the_fixes_for_what_cannot_be_completed(edit):
    editor = edit(PROJECT.replace("v[0] =", "v[0].mass =") + "    //@ oclsp.json\n    {}\n", open=["main.cl"])
    gap, = editor.diagnostics()
    offered = actions(editor, gap["range"])
    assert list(offered) == ["Write the entry for main.cl in oclsp.json",
                             "Record how the host builds this file"]
    assert {action["kind"] for action in offered.values()} == {"quickfix"}
    editor.execute(offered["Record how the host builds this file"]["command"]["command"])
    assert "oclsp record --" in editor.notices()[-1]


def test_with_no_host_a_fix_puts_a_file_first(edit):
    editor = edit("""
        //@ main.cl
        kernel void run(global float *v) { v[0] = @^twice(v[1]); }
        //@ lib/util.cl
        float twice(float x) { return x + x; }
        //@ oclsp.json
        {}
    """, open=["main.cl"])
    error, = editor.errors()
    assert definitions(editor, 0) == [("util.cl", 0)]
    fix = actions(editor, error["range"])["Put util.cl before this file in oclsp.json"]
    written = apply_to_settings(editor, fix)
    assert '{"files": ["main.cl"], "prepend": ["lib/util.cl"]}' in written
    assert editor.diagnostics() == []


def test_a_new_entry_keeps_what_was_inferred(edit):
    editor = edit(PROJECT.replace("a[0])", "a[SHIFT])") + """
    //@ other.cl
    kernel void other(int SHIFT) {}
    //@ oclsp.json
    {}
    """, open=["main.cl"])
    error, = editor.errors()
    apply_to_settings(editor, actions(editor, error["range"])["Define SHIFT as 1 for main.cl in oclsp.json"])
    assert editor.diagnostics() == []


def test_the_workspace_check_infers_too(edit):
    editor = edit(PROJECT.replace("a[0])", "@{gian@})"), open=[])
    editor.execute("oclsp.checkWorkspace")
    editor.expect_marked("main.cl", "util.cl")
    editor.write_on_disk("host.py", editor.text("host.py").replace("-DN=8", "-DN=8 -Dgian=1"))
    assert editor.diagnostics() == []


def test_references_and_rename_reach_all_that_a_file_is_joined_to(edit):
    editor = edit(PROJECT.replace("//@ host.py", """//@ b.cl
    #ifdef SECOND
    kernel void b(global T *v) { v[0] = twice(v[1]); }
    #endif
    //@ host.py
    build(read("util.cl") + read("b.cl"), "-DSECOND -DT=int")"""), open=["main.cl"])
    editor.settle()
    at = editor.at("main.cl", 2)
    found = editor.request("textDocument/references", {**at, "context": {"includeDeclaration": True}})
    renamed = editor.request("textDocument/rename", {**at, "newName": "doubled"})
    expected = sorted(editor.uri(name) for name in ("b.cl", "main.cl", "util.cl"))
    assert sorted(place["uri"] for place in found) == expected == sorted(renamed["changes"])


def test_a_file_that_the_host_may_join_is_followed(edit):
    editor = edit("""
        //@ main.cl
        kernel void run(global int *v) { v[0] = thrice(1); }
        //@ util.cl
        int twice(int x) { return 2 * x; }
        //@ host.py
        build(head + read("main.cl"))
    """, open=["main.cl"])
    assert editor.error_texts() == ["thrice"]
    editor.write_on_disk("util.cl", "int thrice(int x) { return 3 * x; }")
    assert editor.diagnostics() == []


def test_a_folder_with_a_host_comes_and_goes(edit):
    editor = edit("kernel void run(global int *v) { v[0] = SIZE; }")
    assert editor.error_texts() == ["SIZE"]
    host = editor.workspace.write_file("My.App/a.py", 'make("main.cl", "-DSIZE=1")')
    editor.report_on_disk("My.App", 1)
    assert editor.diagnostics() == []
    host.unlink()
    host.parent.rmdir()
    editor.report_on_disk("My.App", 3)
    assert editor.error_texts() == ["SIZE"]
