"""Lints in the editor: how they follow edits, their fixes, and the ways to turn them off."""

import json

import pytest
from support.findings import expect_marked, findings
from support.fixes import actions, fix
from support.kernels import BARRIER, PRODUCT, REDUCTION, body, changed, without

RACE = body("@{w[0]@} += id;")


def codes(editor, name="main.cl"):
    return [found["code"] for found in editor.warnings(name)]


def test_a_lint_comes_and_goes_with_the_edits(edit, driver):
    editor = edit(REDUCTION, drivers=driver)
    assert editor.diagnostics() == []
    editor.replace("main.cl", f"{BARRIER} // halved", "// halved")
    found, = editor.warnings()
    assert editor.text_in("main.cl", found["range"]) == "part[me + step]"
    assert [editor.text_in("main.cl", note["location"]["range"]) for note in found["relatedInformation"]] == [
        "part[me]"]
    editor.replace("main.cl", "// halved", BARRIER)
    assert editor.diagnostics() == []


def test_the_devices_verdict_comes_first_and_a_lint_does_not_flicker(edit):
    editor = edit(RACE)
    assert codes(editor) == ["data-race"]
    assert editor.publications()[0]["diagnostics"] == []
    version = editor.replace("main.cl", "  const int id", "  // A line.\n  const int id")
    first, = editor.wait_for_diagnostics(version=version)
    assert editor.text_in("main.cl", first["range"]) == "w[0]"


def test_a_lint_in_an_unsaved_header(edit):
    editor = edit("""
        //@ half.h
        static inline float halve(float x) { return 0.5f * x; }
        //@ main.cl
        #include "half.h"
        kernel void run(global float *v) { v[0] = halve(v[0]); }
    """, open=["main.cl", "half.h"])
    editor.replace("half.h", "0.5f", "0.5")
    assert codes(editor, "half.h") == ["double-literal"]


def test_a_lint_and_its_fix_in_a_hosts_string(edit):
    editor = edit('''
        //@ host.py
        import pyopencl as cl
        cl.Program(context, "kernel void run(global float *v) {"
                            "  v[get_global_id(0)] *= 0.5; }").build()
    ''', open=["host.py"])
    assert "*= 0.5f; }" in fix(editor, "Change '0.5' to '0.5f'", "host.py")
    assert editor.diagnostics("host.py") == []


@pytest.mark.parametrize("broken, title, mended", [
    (changed(PRODUCT, *without("used")), "Add a barrier before the statement", f"{BARRIER}\n    left[y][x]"),
    (changed(REDUCTION, *without("halved")).replace("\n", "\r\n"), "Add a barrier before the statement",
     f"{BARRIER}\r\n    if (me < step)"),
    (body("s[me] = 1;\n#pragma unroll\n for (int i = 0; i < 2; i++) v[id] += s[me + 1];"),
     "Add a barrier before the statement", f"{BARRIER}\n#pragma unroll"),
    (body("s[me] = 1; barrier(CLK_GLOBAL_MEM_FENCE); v[id] = s[0];"), "Add CLK_LOCAL_MEM_FENCE",
     "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"),
    (body("if (v[id] > 0) w[n] += 2 * id;"), "Use atomic_add", "atomic_add(&w[n], 2 * id);"),
    (body("(*w)++;"), "Use atomic_inc", "atomic_inc(w);"),
    (body("v[id] = v[id] * M_PI + 1.;"), "Make the literals floats", "M_PI_F + 1.f;"),
    (body("v[id] *= -1 / 3;"), "Change '1' to '1.0f'", "-1.0f / 3"),
], ids=["barrier", "crlf", "pragma", "fence", "add", "increment", "literals", "division"])
def test_fixes(edit, broken, title, mended):
    editor = edit("")
    editor.change("main.cl", broken)
    assert mended in fix(editor, title)
    assert editor.diagnostics() == []


@pytest.mark.parametrize("source", [
    body("if (id < n) { s[me] = 1; v[id] = s[me + 1]; }"),
    body(f"s[me] = 1; {BARRIER} s[me] += s[me + 1];"),
    body("v[0] += id;"),
    body("w[id + 1] = w[0]++;"),
    body("real x = v[id]; v[id] = 0.1 * x;", "typedef float real;"),
    body("v[id] = pow(0.5 * v[id], 2.0);"),
    body("((global int2 *)w)[0].x += id;"),
], ids=["in a branch", "in one statement", "a float", "its value is used", "a type of the user's",
        "an overload", "an element"])
def test_no_fix_where_none_is_safe(edit, source):
    assert actions(edit(source)) == {}


@pytest.mark.parametrize("text, shown", [
    ("w[0] += id; // oclsp: ignore data-race", []),
    ("/* oclsp: ignore double-literal, data-race */\n w[0] += id;", []),
    ("// oclsp: ignore data-race\n\n w[0] += id;", ["data-race"]),
    ("w[0] += id; // oclsp: ignore double-literal", ["data-race"]),
])
def test_a_comment_silences_a_lint(oclsp, workspace, text, shown):
    workspace.write(body(text))
    assert [each["code"] for each in findings(oclsp("check", "--format", "json"), "warning")] == shown


def test_the_settings_turn_lints_off(edit):
    editor = edit(body("w[0] += id; v[id] *= 0.1;"))
    assert codes(editor) == ["data-race", "double-literal"]
    for lints, shown in [({"double-literal": False}, ["data-race"]), (False, [])]:
        editor.write_on_disk("oclsp.json", json.dumps({"lints": lints}))
        assert codes(editor) == shown


def test_a_mistyped_code_in_the_settings(oclsp, workspace):
    workspace.write(f'//@ main.cl\n{body("")}\n//@ oclsp.json\n{{"lints": {{@{{"data-rcae"@}}: false}}}}')
    found, = expect_marked(oclsp("check", "--format", "json"), workspace)
    assert 'did you mean "data-race"?' in found["message"]


def test_warnings_about_launches_are_silenced_in_the_same_ways(oclsp, workspace):
    workspace.write('''//@ host.py
import pyopencl as cl
program = cl.Program(context, "kernel void run(int a) {}").build()
program.rnu(queue, (1,), None, a)  # oclsp: ignore unknown-kernel

program.run(queue, (1,), None, a, b)
''')
    shown = [each["code"] for each in findings(oclsp("check", "--format", "json"), "warning")]
    assert shown == ["kernel-arguments"]
    workspace.write_file("oclsp.json", '{"lints": {"kernel-arguments": false}}')
    assert findings(oclsp("check", "--format", "json"), "warning") == []


def test_only_lints_that_rest_on_no_assumed_value_are_shown(oclsp, workspace):
    workspace.write("""
        //@ tiles.cl
        kernel void tiles(global float *v, global T *w) {
          local float tile[SIZE];
          int few[4] = {0}, me = get_local_id(0);
          tile[me] = few[AXIS] + 0.1 * w[me];
          v[get_global_id(0)] = @{tile[me ^ 1]@};
        }
        //@ waits.cl
        kernel void waits(global float *v, local float *s) {
          s[get_local_id(0)] = 1;
          WAIT();
          v[get_global_id(0)] = s[0];
        }
        //@ host.py
        make("tiles.cl", f"-DSIZE={size} -DAXIS={axis} -DT={kind}")
        make("waits.cl", f"-DWAIT={wait}")
    """)
    outcome = oclsp("check", "--format", "json", "--no-link")
    assert [each["code"] for each in expect_marked(outcome, workspace, "warning")] == ["missing-barrier"]


def test_sarif_has_a_rule_for_a_lint(oclsp, workspace):
    workspace.write(RACE)
    run, = oclsp("check", "--format", "sarif", "--no-link").json()["runs"]
    assert [(each["ruleId"], each["level"]) for each in run["results"]] == [("data-race", "warning")]
    assert "without an atomic" in json.dumps(run["tool"]["driver"]["rules"])
