"""The keys "source" and "matrix" of an entry."""

import json

import pytest
from support.findings import expect_marked, findings


def check(oclsp, workspace, entry, **options):
    workspace.write_file("oclsp.json", json.dumps({"programs": [entry]}))
    return oclsp("check", "--format", "json", **options)


@pytest.mark.parametrize("own", ["${file}", "bond.cl"])
def test_pieces_go_around_the_file(oclsp, workspace, driver, own):
    workspace.write("""
        //@ common.cl
        float twice(float x) { return 2 * x; }
        //@ bond.cl
        v[0] = twice(@{gian@});
        //@ last.cl
        void last(void) { twice(@{more@}); }
    """)
    source = [{"file": "common.cl"}, {"text": "kernel void f(global float *v) {"}, {"file": own},
              {"text": "}"}, {"file": "last.cl"}]
    outcome = check(oclsp, workspace, {"files": "bond.cl", "source": source}, drivers=driver)
    expect_marked(outcome, workspace)
    assert [program["file"] for program in outcome.json()["programs"]] == ["bond.cl"]


def test_each_combination_is_a_variant(oclsp, workspace):
    workspace.write("""
        #if BITS == 64 && defined(FLIP)
        int f(void) { return @{gian@}; }
        #endif
        kernel void run(void) {}
    """)
    matrix = {"BITS": [32, 64], "FLIP": [None, 1]}
    outcome = check(oclsp, workspace, {"files": "main.cl", "name": "gemm", "matrix": matrix})
    assert "gemm BITS=64 FLIP=1" in json.dumps(expect_marked(outcome, workspace))
    assert [program["variant"] for program in outcome.json()["programs"]] == [
        "gemm BITS=32 !FLIP", "gemm BITS=32 FLIP=1", "gemm BITS=64 !FLIP", "gemm BITS=64 FLIP=1"]


@pytest.mark.parametrize("keys, words", [
    ({"source": [{"text": "int x;"}]}, "${file}"),
    ({"source": [{"file": "${file}"}, {"file": "${file}"}]}, "once"),
    ({"source": [{"file": "${file}"}, {}]}, 'either "file" or "text"'),
    ({"source": [{"file": "${file}"}, {"file": "gone.cl"}]}, "gone.cl"),
    ({"source": [{"file": "${file}"}], "prelude": "int x;"}, "move"),
    ({"source": "main.cl"}, "array"),
    ({"matrix": {"N": []}}, "array of its values"),
    ({"matrix": {"N": 4}}, "array of its values"),
    ({"matrix": {"2N": [1]}}, "2N"),
    ({"matrix": {"N": [[1]]}}, '"N" must be a string or a number'),
    ({"matrix": {name: [0, 1] for name in "ABCDEFGHI"}}, "limit of 256"),
    ({"infer": False}, "top level"),
])
def test_mistakes_are_named(oclsp, workspace, keys, words):
    workspace.write("kernel void run(void) {}")
    outcome = check(oclsp, workspace, {"files": "main.cl", **keys})
    problem, = findings(outcome)
    assert (outcome.status, problem["file"]) == (2, "oclsp.json") and words in problem["message"]


def test_picking_a_variant_for_a_while_leaves_the_messages_as_they_were(edit):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"files": "main.cl", "matrix": {"TILE": [4, 8]}}]}
        //@ main.cl
        kernel void run(global int *v) { v[TILE] = @{gian@}; }
    """)
    for picked in (["TILE=8"], []):
        editor.execute("oclsp.selectVariant", *picked)
        [error] = editor.expect_marked()
    assert error["message"].endswith("[variants TILE=4, TILE=8]")
