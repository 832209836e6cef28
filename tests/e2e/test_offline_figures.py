"""The figures of the offline targets equal those of the vendors' own commands."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.offline import AMD, INTEL, OCLOC, REDUCTION, hungry_kernel
from support.skipping import unavailable

REMARKS = {"VGPRs": "registers", "SGPRs": "scalarRegisters", "ScratchSize [bytes/lane]": "scratchBytes",
           "VGPRs Spill": "spilledRegisters", "SGPRs Spill": "spilledScalarRegisters",
           "LDS Size [bytes/block]": "localBytes", "Occupancy [waves/SIMD]": "occupancy"}


def figures_of_clang(source, options, compiler, scratch):
    clang = shutil.which("clang-" + re.search(r"LLVM (\d+)", compiler)[1])
    libraries = next(Path("/usr/lib").glob("**/amdgcn/bitcode"), None)
    if not clang or not libraries:
        unavailable(f"rocm-device-libs, or the Clang of {compiler}, is not installed")
    log = subprocess.run(
        [clang, "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-O3", *options,
         f"--rocm-device-lib-path={libraries}", "-Rpass-analysis=kernel-resource-usage", "-c", source,
         "-o", scratch / "out.o"], check=True, capture_output=True, text=True).stderr
    figures = {}
    for function in log.split("remark: Function Name: ")[1:]:
        said = dict(re.findall(r"remark: +(.*): (\d+) \[-Rpass", function))
        # Only a kernel has local memory.
        if "LDS Size [bytes/block]" in said:
            figures[function.split()[0]] = {key: int(said[title]) for title, key in REMARKS.items()}
    return figures


def figures_of_ocloc(source, options, compiler, scratch):
    log = subprocess.run(
        [OCLOC.parents[2] / "bin/ocloc", "compile", "-file", source, "-device", "dg2", "--format", "zebin",
         "-options", " ".join([f"-I{source.parent}", *options]), "-output", "out", "-output_no_suffix"],
        cwd=scratch, env={"LD_LIBRARY_PATH": OCLOC.parent}, check=True, capture_output=True, text=True).stdout
    spills = dict(re.findall(r"kernel (\w+) +compiled .* spilled around (\d+)", log))
    info = re.search(r"\nkernels:(\n .*)*", (scratch / "out").read_text("latin-1"))[0]
    figures = {}
    for kernel in info.split("\n  - name:")[1:]:
        def number(pattern):
            return sum(map(int, re.findall(pattern + r": +(\d+)", kernel)))
        name = kernel.split()[0]
        figures[name] = {"registers": number("grf_count"), "simdWidth": number("simd_size"),
                         "localBytes": number("slm_size"), "spillBytes": 32 * int(spills.get(name, 0)),
                         "scratchBytes": number(r"scratch\n.*\n +size")}
    # It holds the program's functions and variables, and is no kernel of the source.
    figures.pop("Intel_Symbol_Table_Void_Program", None)
    return figures


@pytest.fixture
def compare(oclsp, target, tmp_path):
    def run(source, *options):
        outcome = oclsp("check", source, "--device", target, f"--options={' '.join(options)}", "--resources",
                        "--format=json", drivers=[], timeout=600)
        ours = {kernel["name"]: {**kernel, "occupancy": kernel.get("occupancy", {}).get("held")}
                for kernel in outcome.json()["kernels"]}
        [compiler] = {kernel["offlineCompiler"] for kernel in ours.values()}
        theirs = {AMD: figures_of_clang, INTEL: figures_of_ocloc}[target](source, options, compiler, tmp_path)
        assert {name: {key: ours[name].get(key, 0) for key in theirs[name]} for name in ours} == theirs
        return ours
    return run


def test_a_few_kernels(compare, workspace):
    workspace.write(REDUCTION)
    waves = "kernel void waves(global float *v) { v[get_global_id(0)] = pow(sin(v[0]), v[1]) / v[2]; }\n"
    source = workspace.write_file("main.cl", workspace["main.cl"].text + waves + hungry_kernel(80))
    ours = compare(source, "-cl-fast-relaxed-math")
    assert len(ours) == 4 and ours["hungry"].get("spilledRegisters", ours["hungry"].get("spillBytes")) > 0
    assert ours["reduce"]["localBytes"] == 1024


@pytest.mark.full
def test_every_kernel_of_darktables_largest_file(compare, corpus):
    assert len(compare(corpus / "darktable/basic.cl", "-cl-std=CL1.2")) > 50
