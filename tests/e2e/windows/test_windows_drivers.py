"""Finding drivers in the registry. The keys are model-written, after those that the Khronos loader reads."""

import pytest

from support.wine import BRIDGED_DRIVER, windows_path, wine

MISTYPED = "kernel void run(global int *v) { v[0] = gain; }\n"
VENDORS = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"
SYSTEM = r"HKLM\SYSTEM\CurrentControlSet"
NO_VARIABLE = {"OCL_ICD_FILENAMES": ""}


@pytest.fixture
def registry():
    """registry(KEY, NAME, TYPE, VALUE) adds a value, whose key is deleted after the test."""
    keys = set()

    def add(key, name, kind, value):
        keys.add(key)
        wine("reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")
    yield add
    for key in keys:
        wine("reg", "delete", key, "/f")


def test_the_doctor_names_each_entry_of_the_vendors_key_that_is_not_turned_off(oclsp, registry):
    registry(VENDORS, r"C:\gone\old.dll", "REG_DWORD", "0")
    registry(VENDORS, r"C:\gone\off.dll", "REG_DWORD", "1")
    registry(VENDORS, windows_path(BRIDGED_DRIVER), "REG_DWORD", "0")
    said = oclsp("doctor", env=NO_VARIABLE).stdout
    assert f"{VENDORS} names {windows_path(BRIDGED_DRIVER)}" in said and "1 device works" in said
    assert "old.dll" in said and "regedit" in said
    assert [word for word in ["off.dll", "the OpenCL library", "sudo", ".icd"] if word in said] == []


@pytest.mark.parametrize("kind", [
    "{4D36E968-E325-11CE-BFC1-08002BE10318}", "{5C4C3332-344D-483C-8739-259E934C9CC8}",
], ids=["display adapter", "software component"])
def test_the_driver_of_a_device_is_found(oclsp, registry, kind):
    device, driver = rf"{SYSTEM}\Enum\PCI\VEN_0000\1", rf"{SYSTEM}\Control\Class\{kind}\0042"
    registry(device, "ClassGUID", "REG_SZ", kind)
    registry(device, "Driver", "REG_SZ", rf"{kind}\0042")
    registry(driver, "DriverDesc", "REG_SZ", "Made-up GPU")
    registry(driver, "OpenCLDriverName", "REG_MULTI_SZ", windows_path(BRIDGED_DRIVER))
    said = oclsp("doctor", env=NO_VARIABLE).stdout
    assert "the registry key of Made-up GPU names" in said and "1 device works" in said


def test_what_opencl_dll_lists_is_used_if_the_registry_has_nothing(oclsp, workspace):
    """Wine's has no clCompileProgram, so the headers are put into the source."""
    workspace.write_file("gain.h", "int twice(int x) { return x * two; }\n")
    workspace.write_file("main.cl", '#include "gain.h"\n' + MISTYPED)
    outcome = oclsp("check", env=NO_VARIABLE)
    assert outcome.status == 1
    assert "gain.h:1:31: error" in outcome.stdout and "main.cl:2:41: error" in outcome.stdout


def test_the_advice_for_no_driver_fits_windows(oclsp):
    outcome = oclsp("doctor", drivers=[], env=NO_VARIABLE)
    assert outcome.status == 2 and "Windows Update" in outcome.stdout and "apt" not in outcome.stdout
