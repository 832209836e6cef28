"""Each key of the settings, their precedence, their mistakes, and reloading."""

import json

import jsonschema
import pytest
from support.drivers import CHECKOUT
from support.findings import expect_marked, findings

KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"
NEEDS_TILE = "kernel void run(global int *v) { v[0] = TILE; }\n"
SCHEMA = json.loads((CHECKOUT / "schema/oclsp.schema.json").read_text())


def needs(condition):
    return f"#if !({condition})\n#error not so\n#endif\n{KERNEL}"


@pytest.fixture
def check(oclsp, workspace):
    def run(source, *arguments, **options):
        workspace.write(source)
        return oclsp("check", "--no-link", "--format", "json", *arguments, **options)
    return run


def test_options_defines_and_folders_reach_the_compiler(check, workspace, driver):
    workspace.write_file("oclsp.json", r"""{
        "options": "-cl-std=CL1.1 -DA=1 -D 'TYPE=unsigned int' -I \"my headers\" -include forced.h -DU -UU",
        "includeDirs": ["${root}/more"],
        "defines": {"B": 2, "TWICE(x)": "(2 * (x))", "EMPTY": "", "TEXT": "\"a b\""}}""")
    outcome = check("""
        //@ my headers/c.h
        #define C 3
        //@ more/d.h
        #define D 4
        //@ decoy/c.h
        //@ decoy/d.h
        //@ forced.h
        #define E 5
        //@ k/main.cl
        #include <c.h>
        #include "d.h"
        #if __OPENCL_C_VERSION__ == 110 && TWICE(A + B + C + D + E) == 30 && !defined(U)
        constant char text[] = TEXT;
        EMPTY kernel void run(global TYPE *v) { v[0] = @{gain@}; }
        #endif
        """, drivers=driver)
    expect_marked(outcome, workspace)


def test_the_nearest_settings_apply_alone(check, workspace):
    workspace.write_file("oclsp.json", '{"defines": {"OUTER": 1}}')
    workspace.write_file("inner/oclsp.json", '{"defines": {"INNER": 1}}')
    expect_marked(check("""
        //@ other/a.cl
        kernel void run(global int *v) { v[0] = OUTER; v[1] = @{INNER@}; }
        //@ inner/deep/b.cl
        kernel void run(global int *v) { v[0] = @{OUTER@}; v[1] = INNER; }
        """), workspace)


def test_excluded_files_are_not_checked(check, workspace):
    workspace.write_file("oclsp.json", '{"exclude": ["third_party/**", "old", "**/*_gen.cl"]}')
    for name in ("third_party/x/a.cl", "old/a.cl", "k/a_gen.cl"):
        workspace.write_file(name, "broken")
    expect_marked(check("kernel void run(global int *v) { v[0] = @{gain@}; }"), workspace)


def test_devices_choose_the_driver_and_tolerate_a_colleagues(check, workspace):
    workspace.write_file("oclsp.json", '{"devices": ["no-such-gpu", "oclgrind"]}')
    source = "kernel void run(global int *v) { v[0] = @{gain@}; }"
    outcome = check(source, drivers=["intel", "oclgrind"])
    assert [error["devices"] for error in findings(outcome)] == [["Oclgrind Simulator"]]
    assert outcome.status == 1 and "no-such-gpu" in outcome.stdout + outcome.stderr
    [error] = findings(check(source, "--device", "intel", drivers=["intel", "oclgrind"]))
    assert "Oclgrind Simulator" not in error["devices"]


def test_the_time_limit_applies(oclsp, workspace, faults):
    workspace.write_file("oclsp.json", '{"timeoutSeconds": 0.3}')
    workspace.write_file("main.cl", "kernel void faulty(global int *v) { v[0] = 1; }")
    for flags, limit in ([], "0.3 s"), (["--timeout", "0.4"], "0.4 s"):
        outcome = oclsp("check", "--no-link", *flags, env=faults.env("compile:hang"))
        assert outcome.status == 2 and f"timed out after {limit}" in outcome.stdout


@pytest.mark.parametrize("when, on_open, on_save", [("open", 1, 1), ("save", 0, 1), ("never", 0, 0)])
def test_link_on_says_when_to_link(edit, when, on_open, on_save):
    editor = edit("int missing(int);\nkernel void run(global int *v) { v[0] = missing(1); }",
                  settings={"linkOn": when}, drivers="intel")
    assert bool(editor.errors()) == on_open
    editor.save()
    assert bool(editor.errors()) == on_save


def test_precedence(edit, oclsp, workspace, tmp_path):
    (tmp_path / "config/oclsp").mkdir(parents=True)
    (tmp_path / "config/oclsp/config.json").write_text('{"options": "-DA=1 -DB=1 -DC=1 -DD=1"}')
    workspace.write_file("oclsp.recorded.json", json.dumps({"version": 1, "programs": [
        {"units": [{"source": [{"file": "main.cl"}], "options": ["-DC=3", "-DD=3"]}]}]}))
    workspace.write_file("oclsp.json", '{"defines": {"D": 4}}')
    editor = edit(needs("A == 1 && B == 2 && C == 3 && D == 4"), settings={"options": "-DB=2 -DC=2 -DD=2"})
    editor.expect_marked()
    workspace.write(needs("A == 1 && B == 1 && C == 3 && D == 5"))
    assert oclsp("check", "--no-link", "-D", "D=5").status == 0
    assert oclsp("check", "--no-link").status == 1


def test_initialization_options_are_settings(edit):
    edit(NEEDS_TILE, capabilities={"textDocument": {"publishDiagnostics": {"versionSupport": True}}},
         options={"defines": {"TILE": 1}}).expect_marked()


def test_changes_are_taken_up(edit):
    editor = edit(NEEDS_TILE)
    assert editor.error_texts() == ["TILE"]
    editor.write_on_disk("oclsp.json", '{"defines": {"TILE": 16}}')
    assert not editor.errors()
    editor.write_on_disk("oclsp.json", '{"defines": {"TILES": 16}}')
    assert editor.error_texts() == ["TILE"]
    editor.configure({"defines": {"TILE": 8}})
    assert not editor.errors()
    editor.write_on_disk("oclsp.json", '{"defines": {"TILE": null}}')
    assert editor.error_texts() == ["TILE"]
    editor.delete_on_disk("oclsp.json")
    assert not editor.errors()


def test_a_mistake_shows_in_the_settings_until_it_is_mended(edit):
    editor = edit(f'//@ oclsp.json\n{{\n  @{{"defnes"@}}: {{"TILE": 1}}\n}}\n//@ main.cl\n{NEEDS_TILE}')
    [mistake] = editor.expect_marked("oclsp.json")
    assert 'did you mean "defines"' in mistake["message"]
    [notice] = editor.diagnostics()
    assert "oclsp.json" in notice["message"] and "TILE" not in notice["message"]
    editor.write_on_disk("oclsp.json", '{"defines": {"TILE": 1}}')
    assert editor.diagnostics("oclsp.json") == editor.diagnostics() == []


@pytest.mark.parametrize("settings, place, cause", [
    ('{\n"options": "-w"\n"devices": []}', "3:1", "expected ','"),
    ('{\n\n  "includeDir": []}', "3:3", 'did you mean "includeDirs"'),
    ('{\n"timeoutSeconds": "1"}', "2:19", "a number"),
    ('{"programs": [{"files": "main.cl",\n"prepend": ["gone.cl"]}]}', "2:13", "gone.cl"),
])
def test_a_mistake_stops_the_check(oclsp, workspace, settings, place, cause):
    workspace.write(NEEDS_TILE)
    workspace.write_file("oclsp.json", settings)
    outcome = oclsp("check")
    assert outcome.status == 2
    assert f"oclsp.json:{place}: error" in outcome.stdout and cause in outcome.stdout
    assert "TILE" not in outcome.stdout


def test_an_entry_that_matches_nothing_is_a_warning(check, workspace):
    workspace.write_file("main.cl", KERNEL)
    outcome = check('//@ oclsp.json\n{"programs": [{"files": [@{"mian.cl"@}]}]}')
    expect_marked(outcome, workspace, "warning")
    assert outcome.status == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_read_as_they_are_saved(check, workspace, encoding):
    workspace.write_file("oclsp.json", '// é\r\n{"includeDirs": ["entêtes",],}\r\n'.encode(encoding))
    outcome = check(f'//@ entêtes/a.h\n#define TILE 1\n//@ b/a.h\n//@ main.cl\n#include "a.h"\n{NEEDS_TILE}')
    assert outcome.status == 0


def test_an_option_that_the_driver_refuses_is_not_blamed_on_the_kernel(check, workspace, driver):
    workspace.write_file("main.cl", KERNEL)
    outcome = check('//@ oclsp.json\n{"options": "-cl-mad-enable @{-cl-std=CL9.9@}"}', drivers=driver)
    [refusal] = expect_marked(outcome, workspace)
    assert "-cl-std=CL9.9" in refusal["message"] and outcome.status == 2


def test_a_mistyped_command_gets_the_choices(oclsp):
    outcome = oclsp("chek")
    assert outcome.status == 2 and "The commands are: check, " in outcome.stderr


def test_an_empty_value_does_not_take_the_next_argument(check):
    assert check("kernel void run(global int *v) { v[0] = 1; }", "--options=", "--no-link").status == 0


def test_a_refused_option_from_the_command_line_is_named(check):
    outcome = check(KERNEL, "--options", "-cl-std=CL9.9")
    [refusal] = findings(outcome)
    assert "-cl-std=CL9.9" in refusal["message"] and refusal.get("file") != "main.cl"
    assert outcome.status == 2


def test_the_example_is_clean(oclsp, driver):
    outcome = oclsp("check", "--format", "json", "examples", cwd=CHECKOUT, drivers=driver)
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


def test_each_key_is_a_setting_of_vs_code():
    extension = CHECKOUT / "editors/vscode"
    declared = json.loads((extension / "package.json").read_text())["contributes"]["configuration"]
    sent = (extension / "src/settings.ts").read_text()
    assert [key for key in SCHEMA["properties"].keys() - {"$schema"}
            if f"oclsp.{key}" not in declared["properties"] or f'"{key}"' not in sent] == []


@pytest.mark.parametrize("nest, described", [
    (lambda keys: keys, SCHEMA["properties"]),
    (lambda keys: {"programs": [{"files": "main.cl", **keys}]},
     SCHEMA["definitions"]["program"]["properties"]),
], ids=["top", "entry"])
def test_the_schema_agrees_with_the_reader(oclsp, workspace, nest, described):
    """Every key meets a value of every shape, each in a folder of its own."""
    workspace.write_file("oclsp.json", json.dumps(nest({"zzzzzz": 1})))
    [unknown] = findings(oclsp("check", "--format", "json", "oclsp.json"))
    assert set(unknown["message"].split("may have ")[1].split(", ")) == set(described) - {"$schema"}

    values = [True, 0, 2.5, "main.cl", "save", [], ["main.cl"], [1], {}, {"A": 1}, {"A": None}, {"A": []},
              [{"files": "main.cl"}], [{}]]
    cases = [nest({key: value}) for key in described for value in values if key != "$schema"]
    for number, case in enumerate(cases):
        workspace.write_file(f"{number}/oclsp.json", json.dumps(case))
        workspace.write_file(f"{number}/main.cl", "")
        workspace.write_file(f"{number}/save", "")
    outcome = oclsp("check", "--format", "json", *(f"{number}/oclsp.json" for number in range(len(cases))))
    refused = {int(error["file"].split("/")[0]) for error in findings(outcome)}
    validator = jsonschema.Draft7Validator(SCHEMA)
    disputed = [case for number, case in enumerate(cases) if validator.is_valid(case) == (number in refused)]
    assert disputed == []
