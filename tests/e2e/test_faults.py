"""Whatever a driver does, the user learns the cause, and the next edit works."""

import pytest

from support.processes import eventually

GOOD = "kernel void run(global int *v) { v[0] = 1; }\n"
FAULTY = "kernel void faulty(global int *v) { v[0] = 1; }\n"
MISTYPED = "kernel void run(global int *v) { v[0] = @{gain@}; }\n"

CAUSES = {
    "crash": "SIGSEGV",
    "exit": "exited with status 3",
    "hang": "timed out after 2 s",
    "memory": "used more than 700 MiB of memory",
    "status": "-9999",
    "empty-log": "_PROGRAM_FAILURE",
    "binary-log": "the backend gave up",
    "huge-log": "the backend gave up",
}
FATAL = ["crash", "exit", "hang", "memory"]


def limits(kind):
    return {"OCLSP_WORKER_MEMORY_MIB": 700} if kind == "memory" else {}


def cases(stages, kinds):
    """The slow kinds are everyday tests at one stage only."""
    slow = ["hang", "memory", "huge-log"]
    return [pytest.param(stage, kind, marks=[pytest.mark.full] * (kind in slow and stage != "compile"))
            for stage in stages for kind in kinds]


def said(diagnostics):
    return " ".join(part["message"] for d in diagnostics for part in [d, *d.get("relatedInformation", [])])


@pytest.mark.parametrize("stage, kind", cases(["compile", "link"], CAUSES) + cases(["query"], FATAL))
def test_a_fault_is_named_and_the_next_edit_works(edit, faults, stage, kind):
    editor = edit(FAULTY, env=faults.env(f"{stage}:{kind}", **limits(kind)),
                  settings={"timeoutSeconds": 2} if kind == "hang" else None)
    shown = said(editor.errors())
    assert CAUSES[kind] in shown
    assert "\x1b" not in shown and len(shown) < 10_000
    editor.change("main.cl", MISTYPED)
    editor.expect_marked()
    editor.change("main.cl", GOOD)
    editor.save()
    assert editor.diagnostics() == []


@pytest.mark.parametrize("stage", ["list", "compile", "link", "query"])
def test_noise_reaches_nobody(edit, faults, stage):
    editor = edit(FAULTY, env=faults.env(f"{stage}:noise"))
    assert editor.diagnostics() == []
    editor.change("main.cl", FAULTY + MISTYPED)
    editor.expect_marked()
    assert faults.events("struck") and "Content-Length" not in editor.stderr()


def test_a_kernel_query_that_fails_gives_no_false_error(oclsp, workspace, faults):
    workspace.write("__attribute__((reqd_work_group_size(4, 1, 1))) " + FAULTY)
    outcome = oclsp("check", "--resources", "--format", "json", env=faults.env("query:status"))
    assert faults.events("struck")
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


def test_a_crash_is_not_a_verdict_on_the_source(oclsp, workspace, faults):
    workspace.write(f"//@ a.cl\n{FAULTY}//@ b.cl\n{MISTYPED}")
    outcome = oclsp("check", "--jobs", "1", env=faults.env("compile:crash"))
    assert outcome.status == 2
    assert "last words of the driver" in outcome.stdout and "'gain'" in outcome.stdout


def test_a_log_past_the_limit_names_it(oclsp, workspace, faults):
    workspace.write(FAULTY)
    outcome = oclsp("check", env=faults.env("compile:huge-log"))
    assert outcome.status == 1 and "8 MiB" in outcome.stdout


@pytest.mark.full
def test_a_real_compiler_crash_is_survived(edit, driver):
    editor = edit("#pragma clang __debug crash\n" + GOOD, drivers=driver)
    assert "crashed" in said(editor.errors())
    editor.change("main.cl", MISTYPED)
    editor.expect_marked()


def test_a_source_that_killed_the_compiler_is_not_retried_until_a_restart(edit, faults):
    editor = edit(FAULTY, env=faults.env("compile:crash"))
    assert ["SIGSEGV" in error["message"] for error in editor.errors()] == [True]
    crashes = len(faults.events("struck"))
    editor.save()
    editor.close()
    editor.open()
    assert "SIGSEGV" in said(editor.errors())
    assert len(faults.events("struck")) == crashes
    editor.execute("oclsp.restartWorkers")
    assert "SIGSEGV" in said(editor.errors())
    assert len(faults.events("struck")) > crashes


@pytest.mark.parametrize("kind, cause", [
    ("crash", "SIGSEGV"), ("exit", "exited with status 3"), ("status", "-9999"),
    pytest.param("hang", "did not answer within 10 s", marks=pytest.mark.full),
    pytest.param("memory", CAUSES["memory"], marks=pytest.mark.full),
])
def test_a_driver_that_fails_to_list_hides_no_other(oclsp, faults, kind, cause):
    env = faults.env(f"list:{kind}", platform="Oclgrind", OCLSP_START_SECONDS=10, **limits(kind))
    listing = oclsp("devices", "--format", "json", drivers=["oclgrind", "pocl"], env=env).json()
    assert [device["platform"] for device in listing["devices"]] == ["Portable Computing Language"]
    assert any("oclgrind.icd" in problem and cause in problem for problem in listing["problems"])


@pytest.mark.parametrize("kind, cause", [("crash", "SIGSEGV"), ("status", "creating a context failed")])
def test_a_driver_without_a_context_is_not_blamed_on_the_source(oclsp, workspace, faults, kind, cause):
    workspace.write(GOOD)
    outcome = oclsp("check", env=faults.env(f"context:{kind}"))
    assert outcome.status == 2 and cause in outcome.stdout + outcome.stderr
    assert len(faults.events("struck")) <= 3


def test_a_keystroke_waits_for_no_link(edit, faults):
    editor = edit(FAULTY, env=faults.env("link:hang"), settings={"timeoutSeconds": 3600})
    eventually(lambda: faults.events("struck"), "the link")
    editor.change("main.cl", FAULTY + MISTYPED)
    assert "'gain'" in said(editor.wait_for_diagnostics())


def test_a_keystroke_gets_past_one_that_hangs_in_another_file(edit, faults):
    editor = edit(FAULTY, env=faults.env("compile:hang"), settings={"timeoutSeconds": 3600})
    eventually(lambda: faults.events("struck"), "the compile")
    editor.open("other.cl", MISTYPED)
    assert "'gain'" in said(editor.wait_for_diagnostics("other.cl"))


def test_a_device_that_allows_one_context_still_links(edit, faults):
    editor = edit("int lost(void);\nkernel void run(global int *v) { v[0] = lost(); }\n",
                  drivers="pocl", env=faults.env(pretend="one-context"))
    assert "lost" in said(editor.errors())
    editor.change("main.cl", MISTYPED)
    editor.expect_marked()
