"""A verdict is used again exactly when building would give the same, and a bad cache only costs time."""

import dataclasses
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.cli import run_oclsp
from support.drivers import BIN, DRIVERS, OCLSP
from support.processes import descendants, kill, wait_until_gone
from support.skipping import unavailable

TRACE = {"OCLSP_TRACE": "1"}
GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
MISTYPED = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"
PROJECT = """
    //@ scale.h
    float scale(float x) { return x * 2; }
    //@ scaled.cl
    #include "scale.h"
    kernel void scaled(global float *v) { local float t[8]; t[0] = scale(v[0]); v[1] == 1; v[0] = t[1]; }
    //@ mistyped.cl
    kernel void mistyped(global int *v) { v[0] = gain; }
    """


def traced(log, ending):
    return {name for name in re.findall(rf"of (\S+) \(\d+ bytes\) on .*{ending}$", log, re.MULTILINE)}


def built(log):
    return traced(log, " ms in the driver")


def recalled(log):
    return traced(log, ": from the cache")


@pytest.fixture
def check(oclsp):
    def run(*arguments, env=None, **options):
        return oclsp("check", *arguments, env={**TRACE, **(env or {})}, **options)
    return run


@pytest.fixture
def builds(check):
    """builds(...) checks main.cl, and tells whether the driver was asked."""
    def run(*arguments, **options):
        log = check("main.cl", *arguments, **options).stderr
        assert built(log) | recalled(log) == {"main.cl"}
        return bool(built(log))
    return run


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache/oclsp"


def entries(cache):
    return sorted(cache.glob("*/*"))


def expect_same_without_building(check, *arguments, **options):
    first = check("--resources", "--format=json", "--jobs=2", *arguments, **options)
    assert first.status == 1 and built(first.stderr) == {"scaled.cl", "mistyped.cl"}
    second = check("--resources", "--format=json", *arguments, **options)
    assert (second.status, second.stdout, built(second.stderr)) == (1, first.stdout, set())


def test_a_second_check_builds_nothing(check, workspace, driver):
    workspace.write(PROJECT)
    expect_same_without_building(check, drivers=driver)


def test_offline_targets_are_cached(check, workspace, target):
    workspace.write(PROJECT)
    expect_same_without_building(check, "--device", target, drivers=[])


def test_the_text_is_the_same_in_a_copy_of_the_project_and_another_terminal(check, workspace, tmp_path):
    workspace.write(PROJECT)
    first = check("--resources")
    copy = shutil.copytree(workspace.root, tmp_path / "copy")
    other = {"TERM": "vt100", "MAKEFLAGS": "-j2", "GIT_DIR": ".git", "LANG": "C", "TMPDIR": copy,
             "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    second = check("--resources", "--timeout=99", cwd=copy, env=other)
    assert "gain" in first.stdout and (second.stdout, built(second.stderr)) == (first.stdout, set())


def test_only_the_programs_that_read_a_changed_file_are_built(check, workspace):
    workspace.write(PROJECT)
    check()
    workspace.write_file("scale.h", "float scale(float x) { return x * factor; }\n")
    outcome = check()
    assert built(outcome.stderr) == {"scaled.cl"} and "factor" in outcome.stdout


def test_options_variables_and_confinement_count(builds, workspace, own_settings):
    workspace.write(GOOD)
    assert builds() and not builds()
    assert builds("-D", "N=1") and builds("--options=-cl-mad-enable")
    for name in ["AMD_OCL_BUILD_OPTIONS_APPEND", "IGC_Anything", "OverrideDefaultFP64Settings"]:
        assert builds(env={name: "1"})
    own_settings(confine=False)
    assert builds()


def test_a_variable_of_the_driver_changes_the_verdict(check, workspace):
    workspace.write("kernel void run(global int *v) { v[0] = GAIN; }")
    forced = workspace.write_file("forced.txt", "#define GAIN 2\n")

    def status(options):
        return check("--no-link", drivers="oclgrind", env={"OCLGRIND_BUILD_OPTIONS": options}).status
    assert [status("-DGAIN=2"), status("-DOTHER"), status(f"-include {forced}")] == [0, 1, 0]
    forced.write_text("")
    assert status(f"-include {forced}") == 1


@pytest.fixture
def own_driver(tmp_path):
    """A copy of Oclgrind's driver, which a test may upgrade."""
    if "oclgrind" not in DRIVERS or not DRIVERS["oclgrind"].library:
        unavailable("the driver oclgrind is not installed: see docs/development.md")
    (tmp_path / "driver").mkdir()
    library = shutil.copy2(DRIVERS["oclgrind"].library, tmp_path / "driver")
    return dataclasses.replace(DRIVERS["oclgrind"], library=library)


def test_an_upgrade_under_the_same_version_counts(builds, workspace, own_driver, tmp_path):
    workspace.write(GOOD)
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    linked = shutil.copy2(next(Path("/usr/lib").glob("*/libz.so.1")), libraries)
    beside = Path(own_driver.library).with_name("builtins.bc")
    late, unrelated = libraries / "libigc.so.1", libraries / "libpng.so"
    options = {"drivers": own_driver, "env": {"LD_LIBRARY_PATH": libraries}}
    assert builds("--no-link", **options)
    for file in [own_driver.library, linked, beside, late, unrelated]:
        Path(file).touch()
        assert builds("--no-link", **options) == (file != unrelated), file


@pytest.mark.not_under_wine("a command that starts a remote")
def test_a_remote_has_its_own_driver_and_variables(builds, workspace, own_driver, own_settings, make_env):
    workspace.write(GOOD)
    vendors = make_env(own_driver)["OCL_ICD_VENDORS"]

    def builds_there(*variables):
        command = ["env", f"OCL_ICD_VENDORS={vendors}", *variables, f"{BIN}/oclsp-driver"]
        own_settings(remotes={"box": command})
        return builds("--no-link", "--device=box:auto", drivers=[])
    assert builds_there() and not builds_there()
    assert builds_there("OCLGRIND_BUILD_OPTIONS=-DN")
    Path(own_driver.library).touch()
    assert builds_there()


def test_a_driver_that_came_while_the_server_ran_is_not_taken_for_the_old_one(edit, own_driver, cache):
    editor = edit(GOOD, drivers=own_driver)
    assert editor.diagnostics() == []
    Path(own_driver.library).touch()
    workers = descendants(editor.process.pid)
    kill(workers)
    wait_until_gone(workers)
    editor.change("main.cl", MISTYPED)
    editor.expect_marked()
    editor.shut_down()
    assert entries(cache) and not any(b"gain" in entry.read_bytes() for entry in entries(cache))


@pytest.mark.parametrize("lines, is_kept", [
    ("#include <stdbool.h>", False),
    ("#if __has_include(<absent.h>)\n#endif", False),
    ("#ifdef __clang__\n#include <stdbool.h>\n#endif", False),
    ("constant char made[] = __TIME__;", False),
    ("#ifndef __OPENCL_VERSION__\n#include <stdbool.h>\n#endif", True),
])
def test_what_depends_on_more_than_the_request_is_not_kept(builds, workspace, lines, is_kept):
    workspace.write(f"{lines}\n{GOOD}")
    assert builds("--no-link") and builds("--no-link") != is_kept


@pytest.mark.parametrize("kind", ["crash", "hang", "status", "empty-log"])
def test_a_failure_of_the_driver_is_not_kept(check, workspace, faults, kind):
    workspace.write(GOOD.replace("run", "faulty"))
    strikes = []
    for _ in range(2):
        limit = ["--timeout=0.5"] * (kind == "hang")
        assert check("--no-link", *limit, env=faults.env(f"compile:{kind}", OCLSP_NO_CACHE=0)).status != 0
        strikes.append(len(faults.events("struck")))
    assert strikes[1] == 2 * strikes[0] > 0


def test_every_variable_counts_under_a_layer(builds, workspace, faults):
    workspace.write(GOOD)
    env = faults.env(OCLSP_NO_CACHE=0)
    assert builds(env=env) and not builds(env=env) and builds(env={**env, "PRETEND": "opaque-binaries"})


def test_a_verdict_that_took_too_long_for_the_time_limit_is_not_used(check, workspace):
    workspace.write(GOOD)
    assert check().status == 0
    hurried = check("--timeout=0.001").stderr
    assert built(hurried) == {"main.cl"} and not recalled(hurried)
    assert recalled(check().stderr) == {"main.cl"}


def test_it_can_be_passed_by(builds, workspace, cache, start):
    workspace.write(GOOD)
    editor = start(command=[*OCLSP, "--no-cache"])
    editor.open()
    assert editor.diagnostics() == [] and editor.shut_down() == 0
    assert builds("--no-cache") and builds(env={"OCLSP_NO_CACHE": 1}) and not cache.exists()
    assert builds() and builds("--no-cache") and builds(env={"OCLSP_NO_CACHE": 1}) and not builds()


def test_the_doctor_does_not_use_it(oclsp, cache):
    assert oclsp("doctor").status == 0 and not cache.exists()


def test_a_damaged_entry_is_replaced(check, workspace, cache):
    workspace.write(MISTYPED)
    expected = check("--no-link").stdout
    [entry] = entries(cache)
    whole = entry.read_bytes()
    check("--no-link", "-Dgain=1")
    [other] = set(entries(cache)) - {entry}
    for damaged in [b"", whole[:-1], whole.replace(b"gain", b"gaim"), other.read_bytes()]:
        entry.write_bytes(damaged)
        outcome = check("--no-link")
        assert (outcome.stdout, built(outcome.stderr)) == (expected, {"main.cl"})
    assert not built(check("--no-link").stderr)


@pytest.mark.not_under_wine("the folders of Linux")
def test_a_cache_that_cannot_be_used_says_nothing(oclsp, workspace, tmp_path):
    workspace.write(MISTYPED)
    expected = oclsp("check", "--no-cache")
    (tmp_path / "file").touch()
    for env in [{"XDG_CACHE_HOME": tmp_path / "file/below"}, {"XDG_CACHE_HOME": "relative", "HOME": ""}]:
        assert oclsp("check", env=env) == expected
    assert os.listdir(workspace.root) == ["main.cl"]


@pytest.mark.not_under_wine("the modes of files")
def test_it_is_private(builds, workspace, tmp_path):
    workspace.write(GOOD)
    env = {"XDG_CACHE_HOME": ""}
    assert builds(env=env) and not builds(env=env)
    cache = tmp_path / "home/.cache/oclsp"
    assert {path.stat().st_mode & 0o777 for path in [cache, *cache.rglob("*")]} == {0o700, 0o600}
    cache.chmod(0o777)
    assert builds(env=env)


def test_several_processes_fill_it_at_once(check, workspace, cache, make_env):
    workspace.write(PROJECT)
    expected = check("--no-cache").stdout
    env = make_env()
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(run_oclsp, "check", env=env, cwd=workspace.root) for _ in range(3)]
    assert [run.result().stdout for run in runs] == [expected] * 3
    assert not built(check().stderr) and all(len(entry.name) == 32 for entry in entries(cache))


def test_the_least_recently_used_entries_make_room(builds, workspace, cache):
    workspace.write(GOOD)
    assert builds("--no-link")
    [entry] = entries(cache)
    os.utime(entry, (1, 1))
    assert not builds("--no-link") and entry.stat().st_mtime > 1
    entry.unlink()
    older = [entry.with_name(f"{number:032x}") for number in range(5)]
    for number, path in enumerate([*older, entry.with_name("notes.txt")]):
        path.write_bytes(b"x")
        os.utime(path, (1000 - number, 1000 - number))
    # Each of the 256 subfolders then has room for three blocks.
    assert builds("--no-link", env={"OCLSP_CACHE_MIB": 3})
    assert set(entries(cache)) == {entry, *older[:2], entry.with_name("notes.txt")}


def test_the_editor_shares_it_until_the_drivers_are_restarted(edit, builds):
    def session():
        editor = edit(GOOD, env=TRACE)
        assert editor.diagnostics() == []
        return editor
    first = session()
    assert built(first.stderr()) and first.shut_down() == 0
    assert not builds()
    second = session()
    assert recalled(second.stderr()) and not built(second.stderr())
    second.execute("oclsp.restartWorkers")
    assert second.diagnostics() == [] and built(second.stderr())
