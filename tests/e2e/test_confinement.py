"""A compiler that has been subverted cannot reach beyond its private folder."""

import json
import re
import select
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.processes import children, descendants

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
EVERY_EFFECT = {"made", "linked", "made by a child", "content", "mode", "tcp", "udp", "local", "signal"}


@pytest.fixture
def escape(oclsp, workspace, faults):
    """Checks a kernel with a compiler that tries every way out, and returns the effects."""
    def run():
        workspace.write(GOOD.replace("run", "faulty"))
        with ExitStack() as stack:
            # The path of a local socket must be short.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            kept = folder / "kept"
            kept.touch(0o600)
            tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            udp.bind(tcp.getsockname())
            local = stack.enter_context(socket.create_server(str(folder / "socket"), family=socket.AF_UNIX))
            bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))

            env = faults.env("compile:escape", FAULT_TARGET=folder, FAULT_PORT=tcp.getsockname()[1],
                             FAULT_PROCESS=bystander.pid)
            assert oclsp("check", env=env).status == 0 and faults.events("struck")
            bystander.stdin.close()
            happened = {"content": kept.stat().st_size > 0, "mode": kept.stat().st_mode & 0o777 != 0o600,
                        "signal": bystander.wait() == -signal.SIGUSR1,
                        **{name: select.select([listener], [], [], 0)[0]
                           for name, listener in {"tcp": tcp, "udp": udp, "local": local}.items()}}
            made = {path.name for path in folder.iterdir()} - {"kept", "socket"}
            return made | {effect for effect, did in happened.items() if did}
    return run


def test_a_compiler_cannot_write_connect_or_signal(escape):
    assert escape() == set()


def test_a_project_cannot_turn_it_off(escape, workspace, oclsp):
    workspace.write_file("oclsp.json", json.dumps({"confine": False}))
    assert escape() == set()
    assert '"confine" is ignored' in oclsp("check").stdout


def test_the_users_own_settings_turn_it_off(escape, own_settings):
    own_settings(confine=False)
    assert escape() == EVERY_EFFECT


def is_filtered(process):
    """Whether each of its threads has a filter more than this process."""
    def filters(status):
        return int(re.search(r"Seccomp_filters:\s*(\d+)", status.read_text())[1])

    inherited = filters(Path("/proc/self/status"))
    return all(filters(status) > inherited for status in Path(f"/proc/{process}/task").glob("*/status"))


def test_libclang_and_the_driver_are_both_confined(edit):
    editor = edit("int twice(int x) { return 2 * x; }\nkernel void run(global int *v) { *v = @^twice(1); }")
    editor.settle()
    assert "int twice" in editor.hover()
    [libclang] = children(editor.process.pid, "oclsp-clang")
    assert is_filtered(libclang)
    for worker in children(editor.process.pid, "oclsp-driver"):
        assert any(map(is_filtered, descendants(worker)))


def test_the_parser_of_host_code_is_confined(edit):
    editor = edit('//@ a.py\nS = "kernel void run(global int *v) { *v = @{gian@}; }"')
    editor.expect_marked()
    [parser] = children(editor.process.pid, "oclsp-host")
    assert is_filtered(parser)


@pytest.mark.parametrize("client, confined", [({}, False), ({"clientInfo": {"name": "Eglot"}}, True)])
def test_the_editors_settings_count_unless_a_project_can_write_them(edit, client, confined):
    editor = edit(GOOD, **client)
    editor.settle()
    editor.configure({"confine": False})
    editor.change("main.cl", GOOD.replace("1", "@{gain@}"))
    editor.expect_marked()
    workers = children(editor.process.pid, "oclsp-driver")
    compilers = [child for worker in workers for child in children(worker)]
    assert compilers and any(map(is_filtered, compilers)) == confined


def test_the_doctor_says_whether_it_is_in_force(oclsp, own_settings):
    assert re.search("^ok +confinement +in force", oclsp("doctor").stdout, re.MULTILINE)
    own_settings(confine=False)
    assert re.search('^warning +confinement +not in force.*"confine"', oclsp("doctor").stdout, re.MULTILINE)


def test_a_driver_that_needs_more_is_named_with_the_cure(oclsp, workspace, faults, own_settings, tmp_path):
    workspace.write(GOOD)
    env = faults.env(pretend="needs-file", FAULT_TARGET=tmp_path / "needed")
    outcome = oclsp("check", env=env)
    assert outcome.status == 2 and '"confine": false' in outcome.stderr
    assert '"confine": false' in oclsp("doctor", env=env).stdout
    assert oclsp("check", env={**env, "OCLSP_WRITABLE": tmp_path}).status == 0
    own_settings(confine=False)
    assert oclsp("check", env=env).status == 0
