"""Which drivers are found, and which devices a selector means."""

import shutil
import subprocess

import pytest

from support.drivers import BIN, DRIVERS

MISTYPED = "kernel void run(global int *v) { v[0] = gain; }\n"
TWO = ["oclgrind", "pocl"]


@pytest.fixture
def used(oclsp, workspace):
    """The platforms that check a file, of Oclgrind and PoCL."""
    def check(*selectors, options=(), **arguments):
        workspace.write(MISTYPED)
        flags = [word for selector in selectors for word in ("--device", selector)]
        outcome = oclsp("check", "--no-link", "--format", "json", *flags, *options, drivers=TWO, **arguments)
        [diagnostic] = [d for d in outcome.json()["diagnostics"] if d["severity"] == "error"]
        assert "gain" in diagnostic["message"]
        return sorted("oclgrind" if "Oclgrind" in name else "pocl" for name in diagnostic["devices"])
    return check


@pytest.mark.parametrize("selectors, expected", [
    ([], ["pocl"]), (["all"], TWO), (["PoCL"], ["pocl"]), (["simulator"], ["oclgrind"]),
    (["cpu", "portable", "oclgrind"], TWO),
])
def test_a_selector_picks_its_devices(used, selectors, expected):
    assert used(*selectors) == expected


def test_auto_prefers_a_gpu(used, faults):
    assert used(env=faults.env(pretend="gpu", platform="Oclgrind")) == ["oclgrind"]


@pytest.mark.parametrize("pretend", ["no-compiler", "broken-compiler"])
def test_auto_skips_a_device_that_cannot_build(used, oclsp, faults, pretend):
    env = faults.env(pretend=pretend, platform="Portable")
    assert used(env=env) == ["oclgrind"]
    named = oclsp("check", "--device", "pocl", drivers=TWO, env=env)
    assert named.status == 2 and "cannot build an empty kernel" in named.stdout + named.stderr
    assert faults.events("forbidden") == []


def test_auto_prefers_a_device_that_has_the_language(used, faults):
    env = faults.env(pretend="gpu", platform="Oclgrind")
    assert used(options=["--options=-cl-std=CL3.0"], env=env) == ["pocl"]


@pytest.mark.parametrize("selector", ["gpu", "voodoo", "box:auto"])
def test_a_selector_without_a_match_lists_the_choices(oclsp, workspace, selector):
    workspace.write(MISTYPED)
    outcome = oclsp("check", "--device", "oclgrind", "--device", selector, drivers=TWO)
    assert outcome.status == 2
    assert all(f'"{word}"' in outcome.stdout + outcome.stderr for word in [selector, *TWO])


def test_in_settings_a_missing_device_is_only_a_warning(oclsp, workspace):
    workspace.write(MISTYPED)
    workspace.write_file("oclsp.json", '{"devices": ["voodoo", "oclgrind"]}')
    outcome = oclsp("check", drivers="oclgrind")
    assert outcome.status == 1 and "voodoo" in outcome.stdout + outcome.stderr


def test_each_listed_selector_means_its_device_alone(oclsp, workspace):
    workspace.write(MISTYPED)
    drivers = ["pocl", "pocl7", "oclgrind"]
    devices = oclsp("devices", "--format", "json", drivers=drivers).json()["devices"]
    assert len(devices) == 3
    for device in devices:
        found = oclsp("check", "--no-link", "--format", "json", "--device", device["selector"],
                      drivers=drivers)
        [name] = found.json()["diagnostics"][0]["devices"]
        assert name.startswith(device["name"])


def platforms(oclsp, **arguments):
    listing = oclsp("devices", "--format", "json", **arguments).json()
    return [device["platform"] for device in listing["devices"]]


def test_the_variables_of_both_loaders_are_respected(oclsp, workspace, make_env):
    make_env(TWO)
    library = DRIVERS["oclgrind"].library
    workspace.write_file("my drivers/one.icd", f"{library}\r\n")
    for vendors in ["my drivers", "my drivers/one.icd", library]:
        assert platforms(oclsp, env={"OCL_ICD_VENDORS": vendors}) == ["Oclgrind"]
    assert platforms(oclsp, drivers="pocl", env={"OCL_ICD_FILENAMES": library}) == [
        "Oclgrind", "Portable Computing Language"]
    assert platforms(oclsp, drivers="oclgrind", env={"OCL_ICD_FILENAMES": library}) == ["Oclgrind"]


def test_a_driver_that_is_registered_under_two_names_is_listed_once(oclsp, make_env, tmp_path):
    make_env("oclgrind")
    (tmp_path / "libalias.so").symlink_to(DRIVERS["oclgrind"].library)
    env = {"OCL_ICD_FILENAMES": "libalias.so", "LD_LIBRARY_PATH": tmp_path}
    assert platforms(oclsp, drivers=[], env=env) == ["Oclgrind"]
    assert platforms(oclsp, drivers="oclgrind", env=env) == ["Oclgrind"]


def test_each_broken_registration_is_explained(oclsp, workspace, quick_driver):
    broken = {"missing": ("/nowhere/libgone.so", "No such file"), "empty": ("", "is empty"),
              "other": ("libm.so.6", "not an OpenCL driver")}
    for name, (library, _) in {**broken, "good": (quick_driver.library, "")}.items():
        workspace.write_file(f"vendors/{name}.icd", library)
    listing = oclsp("devices", "--format", "json", env={"OCL_ICD_VENDORS": "vendors"}).json()
    assert len(listing["devices"]) == 1
    for name, (_, cause) in broken.items():
        assert any(f"{name}.icd" in problem and cause in problem for problem in listing["problems"])


def test_no_driver_is_a_state_that_says_what_to_install(oclsp, edit):
    editor = edit(MISTYPED, drivers=[])
    status = editor.settle()
    assert status["state"] == "unavailable" and "pocl-opencl-icd" in status["message"]
    outcome = oclsp("check", drivers=[])
    assert outcome.status == 2 and "pocl-opencl-icd" in outcome.stdout + outcome.stderr


def test_a_missing_worker_is_named(workspace, make_env, tmp_path):
    workspace.write(MISTYPED)
    copy = shutil.copy(BIN / "oclsp", tmp_path)
    ended = subprocess.run([copy, "check"], cwd=workspace.root, env=make_env(),
                           capture_output=True, text=True)
    assert ended.returncode == 2 and "install oclsp again" in ended.stdout + ended.stderr


@pytest.fixture
def without_loader(workspace, make_env, tmp_path):
    """Runs a copy of oclsp whose worker looks for the loader under a name that no file has."""
    copy = shutil.copy(BIN / "oclsp", tmp_path)
    worker = tmp_path / "oclsp-driver"
    worker.write_bytes((BIN / worker.name).read_bytes().replace(b"libOpenCL.so", b"libAbsent.so"))
    worker.chmod(0o755)
    return lambda *arguments, drivers: subprocess.run(
        [copy, *arguments], cwd=workspace.root, env=make_env(drivers), capture_output=True, text=True)


def test_a_driver_is_called_directly_where_there_is_no_loader(without_loader, workspace, driver):
    workspace.write(MISTYPED)
    ended = without_loader("check", drivers=driver)
    assert ended.returncode == 1 and "main.cl:1:41: error" in ended.stdout


def test_the_doctor_says_that_programs_need_the_loader(without_loader):
    said = without_loader("doctor", drivers="oclgrind").stdout
    assert "your programs need it" in said and "sudo apt install ocl-icd-libopencl1" in said
