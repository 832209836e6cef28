"""Building on another machine, through a command from the user's own settings."""

import json
import re
import subprocess

import pytest

from support.drivers import BIN
from support.processes import eventually
from support.skipping import unavailable
from support.sshd import CannotServe, Sshd

PROJECT = """
    //@ scale.h
    float scale(float x) { return x * 2; }
    //@ main.cl
    #include "scale.h"
    kernel void run(global float *v) { v[0] = scale(v[0]); }
    """
FAULTY = "kernel void faulty(global int *v) { v[0] = 1; }\n"


@pytest.fixture
def worker(make_env):
    """worker(env) is a command that starts oclsp-driver with a driver, which the server itself lacks."""
    def command(env=None):
        wanted = {"OCL_ICD_VENDORS", "RUSTICL_ENABLE", "TMPDIR", *(env or {})}
        settings = [f"{name}={value}" for name, value in make_env(env=env).items() if name in wanted]
        return ["env", *settings, str(BIN / "oclsp-driver")]
    return command


@pytest.fixture
def check_on(oclsp, workspace, tmp_path):
    def check(command, source=PROJECT, env=None):
        workspace.write(source)
        config = tmp_path / "config/oclsp/config.json"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(json.dumps({"remotes": {"box": command}}))
        outcome = oclsp("check", "--device", "box:auto", drivers=[], env=env)
        return outcome.status, outcome.stdout + outcome.stderr
    return check


@pytest.fixture
def sshd(tmp_path):
    try:
        server = Sshd(tmp_path / "sshd")
    except CannotServe as error:
        unavailable(f"sshd cannot run here: {error}")
    yield server
    server.stop()


def on_remote(command):
    return {"remotes": {"box": command}, "devices": ["box:auto"]}


def test_checking_over_ssh_survives_a_cut_and_an_outage(edit, sshd, worker, tmp_path):
    editor = edit(PROJECT, open=["main.cl", "scale.h"], drivers=[], settings=on_remote(sshd.ssh(*worker())))
    assert editor.diagnostics() == []
    assert editor.status()["devices"][0]["selector"].startswith("box:")

    sshd.cut_connections()
    assert list((tmp_path / "tmp").glob("oclsp-driver-*")) == []
    editor.replace("scale.h", "2", "@{gain@}")
    editor.expect_marked("scale.h")

    sshd.stop()
    editor.replace("scale.h", "gain", "3")
    status = editor.settle()
    assert status["state"] == "unavailable" and 'remote "box"' in status["message"]

    sshd.start()
    editor.replace("scale.h", "3", "@{loss@}")
    editor.expect_marked("scale.h")
    assert editor.status()["state"] == "idle"


def test_a_build_that_loses_its_connection_is_not_blamed(edit, sshd, worker, faults):
    editor = edit(FAULTY, drivers=[], settings=on_remote(sshd.ssh(*worker(faults.env("link:hang")))))
    for attempt in range(2):
        eventually(lambda: faults.events("struck")[attempt:], "the link")
        sshd.cut_connections()
    [message] = [diagnostic["message"] for diagnostic in editor.diagnostics()]
    assert 'connection to the remote "box" was lost' in message


def test_a_remote_that_was_down_at_first_is_tried_again(edit, worker, tmp_path):
    gate = tmp_path / "up"
    command = ["sh", "-c", 'test -e "$0" && exec "$@"', str(gate), *worker()]
    editor = edit(PROJECT, drivers=[], settings=on_remote(command))
    assert editor.settle()["state"] == "unavailable"
    gate.touch()
    editor.replace("main.cl", "scale(v[0])", "@{gain@}")
    editor.save()
    editor.expect_marked()


def test_a_crash_on_a_remote_is_told_from_a_lost_connection(check_on, sshd, worker, faults):
    status, output = check_on(sshd.ssh(*worker(faults.env("compile:crash"))), FAULTY)
    assert status == 2 and "SIGSEGV" in output and "on box" in output


def test_a_login_banner_does_no_harm(check_on, worker):
    assert check_on(["sh", "-c", 'echo Welcome; echo to the box >&2; exec "$@"', "sh", *worker()])[0] == 0


@pytest.mark.parametrize("command, cause", [
    (["no-such-command"], "no such file"),
    (["sh", "-c", "no-such-worker"], "full path"),
    (["sh", "-c", "echo Permission denied >&2; exit 255"], "Permission denied"),
    (["yes"], "cannot read"),
    (["cat"], "did not answer within 1 s"),
])
def test_a_command_that_gives_no_worker_is_explained(check_on, command, cause):
    status, output = check_on(command, env={"OCLSP_START_SECONDS": 1} if command == ["cat"] else None)
    assert status == 2 and "box" in output and cause in output


@pytest.mark.parametrize("revision, side", [("0", "on box"), ("9", "on this machine")])
def test_a_worker_of_another_version_says_which_side_to_upgrade(check_on, make_env, tmp_path, revision, side):
    said = subprocess.run([BIN / "oclsp-driver"], input=b"", env=make_env([]), capture_output=True).stdout
    # After the JSON come the kind of the message, a Hello, and then the revision.
    other, count = re.subn(rb"null0\d", b"null0" + revision.encode(), said, count=1)
    assert count == 1
    (tmp_path / "hello").write_bytes(other)
    status, output = check_on(["cat", str(tmp_path / "hello"), "-"])
    assert status == 2 and f"protocol {revision}" in output and f"Upgrade oclsp {side} to" in output
