"""`oclsp explain` on statuses and on logs that were never filled. The outputs are model-written."""

import re
from pathlib import Path

import pytest

from support.diagnosing import KERNEL


@pytest.fixture
def explain(oclsp, workspace):
    workspace.write(KERNEL)

    def run(output):
        return oclsp("explain", "-", "--source", "main.cl", "--format", "json", stdin=output,
                     drivers=[]).json()["diagnostics"]
    return run


def test_every_status_of_the_headers_is_known_by_number_and_by_name(explain):
    headers = "".join(Path("/usr/include/CL", name).read_text() for name in ["cl.h", "cl_ext.h", "cl_gl.h"])
    statuses = [(name, number) for name, number in re.findall(r"#define\s+(CL_\w+)\s+(-\d+)\s", headers)
                if not re.search("BUILD_(NONE|ERROR|IN_PROGRESS)|LIST_END", name)]
    assert len(statuses) > 70
    for spelling in 0, 1:
        found = explain("".join(f"clFinish: {status[spelling]}\n" for status in statuses))
        assert [name for name, number in statuses if f"{name} ({number}): " not in str(found)] == []


@pytest.mark.parametrize("word", ["-54", "54", "CL_INVALID_WORK_GROUP_SIZE", "INVALID_WORK_GROUP_SIZE"])
def test_a_status_can_be_looked_up(oclsp, word):
    outcome = oclsp("explain", word, drivers=[])
    assert outcome.status == 0 and "CL_INVALID_WORK_GROUP_SIZE (-54)" in outcome.stdout
    assert "divide" in outcome.stdout


def test_a_number_that_is_no_status_is_refused(oclsp):
    outcome = oclsp("explain", "-555", drivers=[])
    assert outcome.status == 2 and "'-555' is neither a file nor a status" in outcome.stderr


@pytest.mark.parametrize("output", [
    "Error: Failed to execute kernel! -52\n",
    "error: -52",
    "Build succeeded.\nError: clEnqueueNDRangeKernel failed (-52)\nerror: test failed\n",
    "status = -52",
    "pyopencl._cl.LogicError: clEnqueueNDRangeKernel failed: INVALID_KERNEL_ARGS\n",
])
def test_a_hosts_status_does_not_blame_the_kernel(explain, output):
    [found] = explain(output)
    assert found["file"] == "" and "CL_INVALID_KERNEL_ARGS (-52): an argument" in found["message"]


def test_other_negative_numbers_are_no_statuses(explain):
    assert explain("Build succeeded.\nv[3] = -52\nmax error -5.5e-7, run 2026-11-30\n") == []


@pytest.mark.parametrize("log", [b"\xe0\x1f\xc3Z\x12\x7f", "ÌÌÌÌÌÌÌÌ".encode(), "p\ufffd\ufffdU".encode(),
                                 b"\x80\x81\x01\x02\xfe"])
def test_a_garbled_log_was_never_filled(explain, log):
    status, garbled = explain(b"Error building program: -30\nBuild log: " + log + b"\n")
    assert "CL_INVALID_VALUE" in status["message"] and "never filled" in garbled["message"]
    assert status["file"] == garbled["file"] == ""
    assert [each["code"] for each in explain(log)] == ["garbled-log"]


def test_a_log_in_another_language_is_not_garbled(explain):
    [found] = explain("Build log:\nÜbersetzung wegen ungültiger Eingabe abgebrochen 失败\n")
    assert found["code"] != "garbled-log"
