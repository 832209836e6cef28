"""`oclsp code` and the request behind the editors' code view."""

import os
import re
import shutil
import subprocess

import pytest

from support.offline import AMD, INTEL, REDUCTION, hungry_kernel

#: How each vendor spells the 4660 that `fill` stores.
CONSTANT = r"\b(4660|0x1234)\b"


@pytest.fixture(params=[AMD, INTEL, "nvidia"])
def gpu(request):
    """The selector and the drivers of each device that gives code."""
    if request.param != "nvidia":
        request.getfixturevalue("offline")
        return request.param, []
    if "nvidia" not in os.environ.get("OCLSP_OTHER_DRIVER", ""):
        pytest.skip("it needs an NVIDIA GPU: see docs/development.md")
    return "nvidia", "other"


@pytest.fixture
def code(oclsp, gpu):
    def run(*arguments):
        return oclsp("code", *arguments, "--device", gpu[0], "--format=json", drivers=gpu[1])
    return run


def places(lines, pattern=""):
    return {(line.get("file"), line.get("line")) for line in lines if re.search(pattern, line["text"])}


def test_each_kernel_has_its_instructions_and_their_lines(code, workspace):
    workspace.write(REDUCTION)
    shown = code("main.cl").json()
    assert shown["kind"] in ("isa", "ptx", "sass") and shown["device"]
    reduce, fill = ([line for line in shown["lines"] if line["kernel"] == name]
                    for name in ("reduce", "fill"))
    assert reduce + fill == shown["lines"] and [reduce[0]["text"], fill[0]["text"]] == ["reduce:", "fill:"]
    assert {("scale.h", 2), ("main.cl", 5), ("main.cl", 7)} <= places(reduce)
    assert ("main.cl", 10) in places(fill, CONSTANT) and ("scale.h", 2) not in places(fill)
    assert not places(shown["lines"], r"^\s+\.|tmp\d|//|illegal")
    assert code("main.cl", "--kernel", "fill").json()["lines"] == fill


def test_a_function_that_is_called_follows_its_kernel_across_units(code, workspace):
    workspace.write("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl", "mask.cl"], "link": true}]}
        //@ mask.cl
        // Not on a line that main.cl has too.


        __attribute__((noinline)) int mask(int x) { return x ^ 4660; }
        //@ main.cl
        int mask(int x);
        kernel void run(global int *v) { v[get_global_id(0)] = mask(v[get_global_id(0)]); }
        """)
    lines = code("main.cl", "--kernel", "run").json()["lines"]
    assert places(lines, CONSTANT) == {("mask.cl", 4)} and ("main.cl", 2) in places(lines)


def test_lines_lead_through_fragments_and_host_strings(code, workspace):
    workspace.write(r"""
        //@ oclsp.json
        {"programs": [{"files": "body.cl", "source": [
          {"text": "kernel void run(global int *v) {\n\n"}, {"file": "${file}"}, {"text": "}"}]}]}
        //@ body.cl
        v[get_global_id(0)] = 4660;
        //@ host.c
        #include <CL/cl.h>
        const char *first = "kernel void other(global int *v) { v[0] = 1; }";
        const char *second = "kernel void run(global int *v) { "
                             "  int i = get_global_id(0); "
                             "  v[i] = v[i] ^ 4660; "
                             "}";
        """)
    assert places(code("body.cl").json()["lines"], CONSTANT) == {("body.cl", 1)}
    assert {line["kernel"] for line in code("host.c").json()["lines"]} == {"other", "run"}
    shown = code("host.c", "--kernel", "run").json()
    # SASS has no columns, and this whole program is one line.
    assert places(shown["lines"], CONSTANT) == {("host.c", 3 if shown["kind"] == "sass" else 5)}


def test_what_keeps_code_from_being_shown_is_said(oclsp, offline, workspace):
    workspace.write(REDUCTION)
    outcome = oclsp("code", "main.cl")
    assert outcome.status == 2 and "no readable code" in outcome.stderr
    assert f"{AMD} and {INTEL}" in outcome.stderr and not outcome.stdout
    assert f"{AMD} and {INTEL}" in oclsp("code", "main.cl", drivers=[]).stderr
    outcome = oclsp("code", "main.cl", "--device", AMD, "--kernel", "fil")
    assert outcome.status == 2 and "The choices are: reduce, fill" in outcome.stderr
    assert oclsp("code", "gone.cl", "--device", AMD).status == 2
    workspace.write_file("scale.h", "float scale(float x) { return gian; }\n")
    outcome = oclsp("code", "main.cl", "--device", AMD)
    assert outcome.status == 1 and "scale.h:1:31: error" in outcome.stderr


def test_the_text_has_each_line_of_source_above_its_instructions(oclsp, offline, workspace):
    workspace.write("""
        //@ oclsp.json
        {"devices": ["auto", "amd@gfx1030"],
         "programs": [{"name": "low", "files": "main.cl", "defines": {"VALUE": 1}},
                      {"name": "high", "files": "main.cl", "defines": {"VALUE": 4660}}]}
        //@ main.cl
        kernel void fill(global int *out) {
          *out = VALUE;
        }
        """)
    text = oclsp("code", "main.cl", "--variant", "high").stdout
    assert re.match(r"; amd@gfx1030 \(offline: comgr .*\), variant high\n\nfill:\n", text)
    assert re.search(r"\n; main.cl:2: \*out = VALUE;\n(  .*\n)*  v_mov_b32\w* +v\d, 0x1234\n", text)
    assert "variant low" in oclsp("code", "main.cl").stdout


def test_amds_code_is_that_of_a_build_without_line_tables(oclsp, offline, workspace):
    if not shutil.which("clang-15") or "LLVM 15" not in oclsp("devices", "--offline").stdout:
        pytest.skip("it needs comgr with LLVM 15, and clang-15")
    source = workspace.write_file("main.cl", hungry_kernel(70))
    assembly = subprocess.run(
        ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-O3",
         "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "-S", source, "-o", "-"],
        check=True, capture_output=True, text=True).stdout
    theirs = [line.split(";")[0].split() for line in assembly.splitlines() if re.match(r"\t[a-z]", line)]
    lines = oclsp("code", "main.cl", "--device", AMD, "--format=json").json()["lines"]
    assert [line["text"].split() for line in lines if line["text"].startswith(" ")] == theirs


def test_an_editor_gets_the_kernel_at_the_cursor_as_it_is_now(edit, gpu):
    editor = edit(REDUCTION.replace("return x", "ret@^urn x").replace("= 4660", "= @^4660"),
                  open=["scale.h", "main.cl"], drivers=gpu[1], settings={"devices": [gpu[0]]})

    def ask(name="main.cl", **params):
        return editor.request("oclsp/generatedCode", {**editor.at(name), **params})

    def source_of(shown, pattern):
        return {(shown["files"][line["file"]], line["line"]) for line in shown["lines"]
                if re.search(pattern, line["text"]) and "file" in line}

    shown = ask()
    assert (shown["kernel"], shown["kernels"]) == ("fill", ["reduce", "fill"])
    assert source_of(shown, CONSTANT) == {(editor.uri("main.cl"), 9)}
    shown = ask("scale.h")
    assert shown["kernel"] == "reduce" and (editor.uri("scale.h"), 1) in source_of(shown, "")

    at = editor.at()
    editor.replace("main.cl", "  out[get_global_id(0)] = 4660", "\n  out[get_global_id(0)] = 22136")
    shown = editor.request("oclsp/generatedCode", at)
    assert source_of(shown, r"\b(22136|0x5678)\b") == {(editor.uri("main.cl"), 10)}
    editor.replace("main.cl", "22136", "gian")
    shown = editor.request("oclsp/generatedCode", at)
    assert "main.cl:11: use of undeclared identifier 'gian'" in shown["problem"]


def test_an_editor_may_name_a_target_that_is_not_in_use(edit, offline):
    editor = edit(REDUCTION)
    shown = editor.request("oclsp/generatedCode", editor.document())
    assert shown["needsDevice"] and AMD in shown["problem"]
    shown = editor.request("oclsp/generatedCode", {**editor.document(), "device": AMD, "kernel": "fill"})
    assert "problem" not in shown and shown["selector"] == AMD and shown["lines"][0]["text"] == "fill:"
    assert len(editor.settle()["devices"]) == 1
