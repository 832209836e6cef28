"""`oclsp devices` and `oclsp doctor`."""

import re
import shutil
import subprocess

import pytest

from support.drivers import BIN, DRIVERS

#: It depends on the processor's load at the moment of asking.
UNSTEADY = {"CL_DEVICE_MAX_CLOCK_FREQUENCY"}


def clinfo(env):
    printed = subprocess.run(["clinfo", "--raw"], env=env, capture_output=True, text=True, check=True).stdout
    return dict(re.findall(r"^\[[^/\n]*/0\] +(CL_\w+) *(.*?) *$", printed, re.MULTILINE))


def decoded_version(match):
    packed = int(match[1], 16)
    return f":{packed >> 22}.{packed >> 12 & 0x3FF}.{packed & 0xFFF}"


def agrees(ours, theirs):
    if isinstance(ours, bool):
        return theirs == ("CL_TRUE" if ours else "CL_FALSE")
    if isinstance(ours, int):
        return ours == int(theirs, 0)
    if isinstance(ours, list):
        words = re.split(r"[ |;]+", re.sub(r":(0x\w+|0\b)", decoded_version, theirs.replace("CL_NONE", "")))
        return sorted(" ".join(map(str, ours)).split()) == sorted(filter(None, words))
    return ours == theirs


def test_the_properties_agree_with_clinfo(oclsp, make_env, driver):
    [device] = oclsp("devices", "--format", "json", drivers=driver).json()["devices"]
    theirs = clinfo(make_env(driver))
    info = device["info"]
    # clinfo decodes this bit for `float` alone.
    info["CL_DEVICE_DOUBLE_FP_CONFIG"] = [flag for flag in info.get("CL_DEVICE_DOUBLE_FP_CONFIG", [])
                                          if flag != "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"]
    # A driver that has no LUID leaves the buffer as it was, and clinfo prints that.
    if info.get("CL_DEVICE_LUID_VALID_KHR") is False:
        del theirs["CL_DEVICE_LUID_KHR"]
    keys = {key for key in theirs if key.startswith("CL_DEVICE_")}
    assert len(keys) > 60 and len(keys & info.keys()) >= 0.75 * len(keys)
    differing = {key: (info[key], theirs[key]) for key in theirs.keys() & info.keys() - UNSTEADY
                 if not agrees(info[key], theirs[key])}
    assert not differing, str(differing)
    assert (device["name"], device["platform"]) == (theirs["CL_DEVICE_NAME"], info["CL_PLATFORM_NAME"])


def test_the_table_has_a_line_for_each_device(oclsp):
    outcome = oclsp("devices", drivers=["pocl", "intel"])
    heading, *rows = outcome.stdout.splitlines()
    assert (outcome.status, outcome.stderr) == (0, "") and heading.split()[:2] == ["DEVICE", "PLATFORM"]
    assert len(rows) == 2 and all(re.search(r" CPU .* [GM]iB ", row) for row in rows)


def test_verbose_decodes_values_and_gives_units(oclsp):
    shown = oclsp("devices", "--verbose", drivers="intel").stdout
    for line in (r"CL_PLATFORM_NAME +Intel", r"CL_DEVICE_TYPE +CL_DEVICE_TYPE_CPU",
                 r"CL_DEVICE_LOCAL_MEM_SIZE +\d+ KiB", r"CL_DEVICE_SINGLE_FP_CONFIG .*CL_FP_INF_NAN"):
        assert re.search(line, shown)
    assert "CL_DEVICE_WARP_SIZE_NV" not in shown


@pytest.fixture
def registered(tmp_path):
    """registered(NAME=LIBRARY, ...) gives the variables under which just these are registered."""
    def make(**libraries):
        folder = tmp_path / "registered"
        folder.mkdir()
        for name, library in libraries.items():
            (folder / f"{name}.icd").write_text(f"{library}\n")
        return {"OCL_ICD_VENDORS": folder}
    return make


def test_a_broken_driver_does_not_hide_the_others(oclsp, registered, quick_driver, tmp_path):
    env = registered(a=tmp_path / "gone.so", b=quick_driver.library)
    listed = oclsp("devices", "--format", "json", env=env)
    assert listed.status == 0 and len(listed.json()["devices"]) == 1 and "gone.so" in listed.stderr
    examined = oclsp("doctor", env=env)
    assert examined.status == 0 and re.search(r"^warning +drivers .*gone\.so", examined.stdout, re.MULTILINE)


def test_no_device_is_said_with_what_to_do(oclsp):
    outcome = oclsp("devices", "--format", "json", drivers=[])
    assert outcome.status == 2 and outcome.json()["devices"] == [] and "pocl-opencl-icd" in outcome.stderr


def steps_in(report):
    return list(dict.fromkeys(line[9:27].strip() for line in report.splitlines() if line.startswith("ok")))


def seen_by_hosts(env):
    """With the libstdc++ that oclsp finds. A build with sanitizers has its own."""
    libraries = ":".join(filter(None, [str(BIN.parent / "runtime"), env.get("LD_LIBRARY_PATH")]))
    env = {**env, "LD_PRELOAD": "libstdc++.so.6", "LD_LIBRARY_PATH": libraries}
    listed = subprocess.run(["clinfo", "--list"], env=env, text=True, capture_output=True)
    return "Device" in listed.stdout


def test_the_doctor_walks_the_steps_in_order(oclsp, driver, make_env):
    outcome = oclsp("doctor", drivers=driver)
    assert outcome.status == 0 and ("oclsp is ready" in outcome.stdout) == seen_by_hosts(make_env(driver))
    assert steps_in(outcome.stdout)[:9] == ["loader", "drivers", "platforms", "devices", "empty kernel",
                                            "embedded headers", "link", "offline targets", "settings"]


def test_the_doctor_says_that_hosts_cannot_load_a_driver(oclsp, make_env):
    if seen_by_hosts(make_env("intel")):
        pytest.skip("the system's libstdc++ is new enough for Intel's CPU runtime")
    outcome = oclsp("doctor", drivers="intel")
    assert outcome.status == 0 and re.search(r"^warning +drivers .*libstdc\+\+", outcome.stdout, re.MULTILINE)
    assert "LD_PRELOAD" in outcome.stdout and "hosts in C++ or Python" in outcome.stdout.splitlines()[-1]


@pytest.mark.parametrize("other, loss", [("oclsp-host", "lints, navigation and completion do not"),
                                         ("oclsp-clang", "kernels in host code are not checked")])
def test_the_doctor_is_not_ready_without_a_helper(make_env, tmp_path, other, loss):
    for name in ("oclsp", "oclsp-driver", other):
        shutil.copy(BIN / name, tmp_path)
    ended = subprocess.run([tmp_path / "oclsp", "doctor"], env=make_env("oclgrind"), cwd=tmp_path, text=True,
                           capture_output=True)
    assert ended.returncode == 0 and "oclsp is ready" not in ended.stdout
    assert ended.stdout.splitlines()[-1] == f"1 device works, but {loss}."


@pytest.mark.parametrize("others", [[], ["pocl", "rusticl"]], ids=["alone", "beside registered drivers"])
def test_a_driver_that_is_the_opencl_library_itself_is_listed_once(oclsp, workspace, make_env, others):
    make_env("oclgrind")
    folder = workspace.write_file("lib/.keep", "").parent
    (folder / "libOpenCL.so.1").symlink_to(DRIVERS["oclgrind"].library.replace("-icd", ""))
    options = {"drivers": others, "env": {"LD_LIBRARY_PATH": folder}}
    [device] = oclsp("devices", "--format", "json", **options).json()["devices"]
    assert device["platform"] == "Oclgrind"
    workspace.write("kernel void run(global int *v) { v[0] = gain; }")
    assert oclsp("check", **options).status == 1


def expect_failure(outcome, step, *words):
    assert outcome.status == 2 and f'The step "{step}" failed' in outcome.stdout
    assert [word for word in words if word not in outcome.stdout] == []


def test_the_doctor_names_a_missing_library(oclsp, registered, tmp_path):
    outcome = oclsp("doctor", env=registered(mine=tmp_path / "gone.so"))
    expect_failure(outcome, "drivers", "mine.icd", "gone.so", "The library is missing")


def test_the_doctor_says_why_a_driver_does_not_load(oclsp, registered, workspace):
    library = workspace.write_file("text.so", "This is not a library. " * 9)
    expect_failure(oclsp("doctor", env=registered(mine=library)), "drivers", "invalid ELF header")


@pytest.mark.parametrize("line, cause", [("{}\r", "CRLF"), ("{} ", "white space"), ("\n{}", "white space")])
def test_the_doctor_warns_of_a_file_that_the_loader_rejects(oclsp, registered, quick_driver, line, cause):
    outcome = oclsp("doctor", env=registered(mine=line.format(quick_driver.library)))
    assert outcome.status == 0 and re.search("^warning +drivers .*mine.icd", outcome.stdout, re.MULTILINE)
    assert cause in outcome.stdout and "(LF)" in outcome.stdout


def test_the_doctor_says_how_to_enable_rusticl(oclsp):
    outcome = oclsp("doctor", drivers="rusticl", env={"RUSTICL_ENABLE": ""})
    expect_failure(outcome, "devices", "RUSTICL_ENABLE")


def test_the_doctor_finds_a_gpu_driver_that_is_not_registered(oclsp, workspace):
    library = workspace.write_file("lib/libnvidia-opencl.so.1", "")
    outcome = oclsp("doctor", drivers=[], env={"LD_LIBRARY_PATH": library.parent})
    expect_failure(outcome, "drivers", "NVIDIA GPU driver is installed but not registered", str(library))


@pytest.mark.parametrize("settings, words", [
    ('{\n  "defines": [}', "oclsp.json:2:"),
    ('{"devices": ["abacus"]}', "abacus"),
    ('{"options": "-cl-std=CL9.9"}', "CL9.9"),
])
def test_the_doctor_finds_mistakes_in_the_settings(oclsp, workspace, settings, words):
    workspace.write_file("oclsp.json", settings)
    expect_failure(oclsp("doctor"), "settings", words)


@pytest.mark.parametrize("pretend, step", [("broken-headers", "embedded headers"), ("no-linker", "link")])
def test_the_doctor_warns_of_what_oclsp_works_around(oclsp, faults, pretend, step):
    outcome = oclsp("doctor", env=faults.env(pretend=pretend))
    assert outcome.status == 0 and re.search(f"^warning +{step} ", outcome.stdout, re.MULTILINE)


def test_the_doctor_names_a_compiler_that_builds_nothing(oclsp, faults):
    outcome = oclsp("doctor", env=faults.env(pretend="broken-compiler"))
    expect_failure(outcome, "empty kernel", "Install it again")
