"""Every log in tests/data/logs gives its diagnostics through `oclsp explain`."""

import json
import re
from pathlib import Path

import pytest

LOGS = Path(__file__).parents[1] / "data/logs"
SOURCES = json.loads((LOGS / "captured/sources.json").read_text())
VENDORS = ["pocl3", "pocl7", "intel", "nvidia", "oclgrind", "rusticl"]


@pytest.mark.parametrize("folder", sorted([*LOGS.glob("reported/*"), *LOGS.glob("offline/*")]),
                         ids=lambda folder: folder.name)
def test_a_log_with_its_expected_diagnostics(oclsp, folder):
    expected = json.loads((folder / "expected.json").read_text())["diagnostics"]
    outcome = oclsp("explain", "build.log", "--source", "kernel.cl", "--format", "json", cwd=folder,
                    drivers=[])
    found = outcome.json()["diagnostics"]
    assert len(found) == len(expected)
    for actual, wanted in zip(found, expected):
        assert wanted.pop("message_contains") in actual["message"]
        given = {key: value for key, value in wanted.items() if value is not None}
        assert {key: actual[key] for key in given} == given
    assert outcome.status == int(any(each["severity"] == "error" for each in expected))


def error(line, token, words, file="kernel.cl"):
    return "error", file, line, token, words


def warning(line, token, words):
    return "warning", "kernel.cl", line, token, words


def in_header(name):
    return {"": [error(2, "nope", "undeclared identifier 'nope'", name)]}


def refused(option):
    return {"": [error(1, None, option)], "rusticl": [error(1, None, "Couldn't create Clang invocation")]}


NOPE = {"": [error(2, "nope", "use of undeclared identifier 'nope'")]}
MISSPELT = error(2, "cuont", "'cuont'")
LINE_DIRECTIVE = [error(3, "nope", "'nope'", "h0.h"), error(4, "gone", "'gone'")]
VERSION = warning(3, "message", " clang ")

#: By case, and then by the vendors that differ from the rest (""). A token of None stands for the whole line.
#: A case that is not here must give nothing.
EXPECTED = {
    "undeclared": NOPE,
    "tab-and-utf8": NOPE,
    "crlf": NOPE,
    "semicolon": {"": [error(2, "", "expected ';'")]},
    "warning": {"": [warning(2, "1.5f", "implicit conversion"), warning(2, "=", "assignment as a condition"),
                     warning(2, "/", "division by zero")]},
    "overload": {"": [error(2, "dot", "no matching function for call to 'dot'")]},
    "typo": {"": [error(2, "get_globl_id", "'get_globl_id'"), MISSPELT],
             "nvidia": [warning(2, "get_globl_id", "implicit declaration"), MISSPELT]},
    "macro": {"": [error(3, "TWICE", "'nope'")]},
    "missing-header": {"": [error(1, '"gone.h"', "'gone.h' file not found")]},
    "header-error": in_header("util.h"),
    "header-subfolder": in_header("inc/util.h"),
    "header-parent": in_header("../oclsp-capture.h"),
    "header-space": in_header("my util.h"),
    "header-sibling": in_header("inc/b.h"),
    "header-angle": {**in_header("util.h"),
                     "oclgrind rusticl": [error(1, "<util.h>", "<angled>"), *in_header("util.h")[""]]},
    "header-by-macro": in_header("util.h"),
    "header-beats-include-dir": in_header("util.h"),
    "header-beats-cwd": in_header("util.h"),
    "header-edited": in_header("util.h"),
    "line-directive": {"": [*LINE_DIRECTIVE, error(4, "gone", "expected expression")],
                       "intel": LINE_DIRECTIVE},
    "include-dir-space": {"pocl3": [error(1, '"util.h"', "file not found")]},
    "bad-option": refused("-no-such-option"),
    "wall": {"": [error(1, None, "-Wall")], "intel": [warning(2, "unused", "unused variable")]},
    "syntax-only": refused("-fsyntax-only"),
    "default-version": {"": [VERSION],
                        "intel oclgrind rusticl": [VERSION, error(5, "get_global_linear_id", "linear_id")]},
    "cl20": {"pocl7": [error(1, None, "doesn't support that OpenCL C version")]},
    "cl30": {"oclgrind": [error(1, None, "cl_khr_3d_image_writes"), error(1, None, "cl_khr_fp64")]},
    "half": {"pocl3 pocl7 rusticl": [error(3, "h", "half"), warning(1, "cl_khr_fp16", "unsupported")]},
    "link-undefined": {"": [error(1, "f", "f")]},
    "link-duplicate": {"intel": [error(1, "f", "multiply defined")]},
    "recursion": {"intel pocl7": [error(1, "f", "ecursi")], "nvidia": [warning(2, "k", "Stack size")]},
    "local-too-large": {"nvidia": [error(1, "k", "too much shared data")]},
    "group-too-large": {"nvidia": [warning(2, "k", "threads per SM")]},
    "nvidia-verbose": {**refused("-cl-nv-verbose"), "nvidia": []},
}


def expected_of(case, vendor, step):
    if case == "many-errors":
        count = len(set(re.findall(r"identifier 'n\d+_'", step["log"])))
        assert count >= 19
        return [error(2 + index, f"n{index}_", "undeclared") for index in range(count)]
    choices = EXPECTED.get(case, {})
    expected = next((each for names, each in choices.items() if vendor in names.split()), choices.get("", []))
    return expected if step["status"] != 0 else [each for each in expected if each[0] != "error"]


@pytest.mark.parametrize("vendor", VENDORS)
def test_the_captured_logs(oclsp, workspace, vendor):
    wrong = []
    for case, steps in json.loads((LOGS / f"captured/{vendor}.json").read_text())["cases"].items():
        folder = workspace.path(f"{case}/cwd")
        for name, text in SOURCES[case].items():
            workspace.write_file(f"{case}/cwd/{name}", text)
        said = set()
        for name, step in steps.items():
            outcome = oclsp("explain", "-", "--source", "kernel.cl", "--format", "json", stdin=step["log"],
                            cwd=folder, drivers=[])
            found = outcome.json()["diagnostics"]
            assert not re.search(r"tempfile|/scratch|_cl_|Spelling=", outcome.stdout.replace(str(folder), ""))
            assert outcome.status == int(step["status"] != 0), (case, name)
            expected = expected_of(case, vendor, step)
            matched = {each for each in expected if any(fits(folder, actual, *each) for actual in found)}
            said |= matched
            # A step that succeeds need not repeat the warnings of another.
            if len(matched) != len(found) or (step["status"] != 0 and len(matched) != len(expected)):
                wrong.append((case, name, found))
        wrong += [(case, each) for step in steps.values() for each in expected_of(case, vendor, step)
                  if each not in said]
    assert wrong == []


def fits(folder, actual, severity, file, line, token, words):
    path = (folder / actual["file"]).resolve()
    text = path.read_text().splitlines()[actual["line"] - 1]
    return ((actual["severity"], path, actual["line"]) == (severity, (folder / file).resolve(), line)
            and text[actual["column"] - 1:actual["endColumn"] - 1] == (text if token is None else token)
            and words in actual["message"])


H200 = {
    "asm": [("error", 1, "Not a name of any known instruction")],
    "constant": [("error", 1, "too much global constant data")],
    "group": [("warning", 1, "entry wide is out of range")],
    "local_large": [("error", 2, "'large' uses too much shared data")],
    "macro": [("error", 2, "'nope'"), ("error", 2, "no matching function for call to 'dot'")],
    "spills": [("warning", 1, "register count of 16")],
    "typo": [("warning", 1, "implicit declaration"), ("error", 1, "Unresolved extern function")],
    "undefined": [("error", 1, "Unresolved extern function 'missing'")],
}


@pytest.mark.parametrize("case", H200)
def test_a_log_from_an_h200(oclsp, workspace, case):
    captured = json.loads((LOGS / "nvidia-h200.json").read_text())[case]
    workspace.write_file("kernel.cl", captured["source"])
    found = oclsp("explain", "-", "--source", "kernel.cl", "--format", "json", stdin=captured["log"],
                  drivers=[]).json()["diagnostics"]
    assert [(each["severity"], each["line"]) for each in found] == [wanted[:2] for wanted in H200[case]]
    assert all(wanted[2] in each["message"] for each, wanted in zip(found, H200[case]))
