"""What oclsp.json or oclsp itself puts in the place of a host's way of building is never hidden."""

import json

import pytest
from support.findings import expect_marked, findings
from support.recording import recorder

record = pytest.fixture(recorder, name="record")

KERNEL = "kernel void run(global REAL *v) { v[TILE] = 1; }\n"


def recording(*tiles, before=()):
    return json.dumps({"version": 1, "programs": [
        {"units": [{"source": [*before, {"file": "main.cl"}], "replace": {"REAL": "float"},
                    "options": [f"-D TILE={tile}", "-cl-std=CL1.2"]}]} for tile in tiles]})


@pytest.mark.parametrize("settings, says", [
    ('{"defines": {@{"TILE"@}: 8}}', "'-D TILE=8' overrides '-D TILE=16'"),
    ('{"defines": {@{"TILE"@}: 16}}', "overrides '-D TILE=32'"),
    ('{"options": "-w @{-DTILE=8@}"}', "overrides '-D TILE=16'"),
    ('{"options": "@{-cl-std=CL1.1@}"}', "overrides '-cl-std=CL1.2'"),
    ('{"replace": {@{"REAL"@}: "int"}}', "overrides 'float for REAL'"),
    ('{"programs": [{"files": "*.cl", "defines": {@{"TILE"@}: 8}}]}', "overrides '-D TILE=16'"),
    ('{"options": "-cl-std=CL1.2", "defines": {"OTHER": 1}, "replace": {"REAL": "float"}}', None),
    ('{"programs": [{"files": "main.cl", "defines": {"TILE": 16}},'
     '{"files": "main.cl", "options": "-DTILE=32"}, {"files": "main.cl", "defines": {"TILE": 64}}]}', None),
])
def test_a_value_that_beats_a_recorded_one_is_marked(oclsp, workspace, settings, says):
    workspace.write(f"{KERNEL}//@ oclsp.json\n{settings}")
    workspace.write_file("oclsp.recorded.json", recording(16, 32))
    outcome = oclsp("check", "--no-link", "--format", "json")
    assert outcome.status == 0
    for warning in expect_marked(outcome, workspace, "warning"):
        assert says in warning["message"] and warning["code"] == "overrides-recording"


def test_an_entry_that_drops_a_recorded_prelude_is_marked(oclsp, workspace):
    workspace.write(KERNEL + '//@ oclsp.json\n{"programs": [{"files": @{"main.cl"@}}]}')
    workspace.write_file("oclsp.recorded.json", recording(16, before=[{"text": "typedef int word;"}]))
    [warning] = expect_marked(oclsp("check", "--no-link", "--format", "json"), workspace, "warning")
    assert '"prelude"' in warning["message"]


def test_record_tells_what_is_overridden(record, workspace):
    workspace.write(KERNEL + '//@ oclsp.json\n{"defines": {"TILE": 8}}')
    said = record('program(read("main.cl")).build("-DTILE=16 -DREAL=int")').stderr
    assert "oclsp.json:1: '-D TILE=8' overrides '-D TILE=16'" in said


def test_a_device_without_cpp_is_blamed_and_no_option(oclsp, workspace):
    workspace.write("//@ sum.clcpp\nkernel void run(global int *v) { v[0] = 1; }")
    outcome = oclsp("check", "--format", "json", drivers="pocl")
    [error] = findings(outcome)
    assert "cannot compile C++ for OpenCL, so sum.clcpp was not checked" in error["message"]
    assert outcome.status == 2 and "-cl-std" not in error["message"]
