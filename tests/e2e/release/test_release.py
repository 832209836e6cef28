"""The packages of a release, on systems other than the one that built them."""

import re
import shutil
import subprocess
import zipfile

import pytest
from support.client import PATIENCE
from support.drivers import CACHE

pytestmark = pytest.mark.full

SYSTEMS = {"linux-x64": ("linux-x86_64.tar.gz", "ELF.*x86-64"),
           "linux-arm64": ("linux-aarch64.tar.gz", "ELF.*aarch64"),
           "win32-x64": ("windows-x86_64.zip", r"PE32\+.*x86-64")}
GOOD = "kernel void run(global float4 *v) { v[0] = 1; }\n"
BROKEN = "kernel void run(global float4 *v) { v[0] = gian; }\n"
ERROR = "main.cl:1:44: error: use of undeclared identifier 'gian'"
EDITED = "kernel void run(global float4 *v) { float4 sum = v[0]; v[1] = @^sum * @{gain@}; }"


def run(*command, status=0, **options):
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                           stderr=subprocess.STDOUT, timeout=5 * PATIENCE, **options)
    assert ended.returncode == status, ended.stdout
    return ended.stdout


def expect_checks(workspace, *check, **options):
    workspace.write_file("main.cl", BROKEN)
    assert ERROR in run(*check, status=1, **options)
    workspace.write_file("main.cl", GOOD)
    run(*check, **options)


def expect_editing(edit, command):
    editor = edit(EDITED, drivers=[], command=command)
    editor.expect_marked()
    assert "float4 sum" in editor.hover()


def test_every_package_is_there_with_its_checksum(packages, unpack):
    version = run(unpack("linux-x86_64.tar.gz") / "bin/oclsp", "--version").split()[1]
    names = {f"oclsp_{version}_amd64.deb", f"oclsp_{version}_arm64.deb",
             *(f"oclsp-{version}-{ending}" for ending, _ in SYSTEMS.values()),
             *(f"oclsp-{target}-{version}.vsix" for target in SYSTEMS)}
    assert {path.name for path in packages.iterdir()} == names | {"SHA256SUMS"}
    assert set(run("sha256sum", "--check", "SHA256SUMS", cwd=packages).splitlines()) == {
        f"{name}: OK" for name in names}


@pytest.mark.parametrize("target", SYSTEMS)
def test_a_vsix_has_the_programs_and_licences_of_its_systems_archive(packages, unpack, target):
    ending, kind = SYSTEMS[target]
    top = unpack(ending)
    [vsix] = packages.glob(f"oclsp-{target}-*.vsix")
    with zipfile.ZipFile(vsix) as archive:
        assert f'TargetPlatform="{target}"' in archive.read("extension.vsixmanifest").decode()
        for folder, packed in [("bin", "server/bin"), ("lib", "server/lib"),
                               ("share/doc/oclsp/licenses", "licenses")]:
            files = [file for file in (top / folder).rglob("*") if file.is_file()]
            assert len(files) >= 2, folder
            for file in files:
                packed_file = archive.getinfo(f"extension/{packed}/{file.relative_to(top / folder)}")
                assert packed_file.file_size == file.stat().st_size
    for program in (top / "bin").iterdir():
        assert re.search(kind, run("file", "--brief", program))


def test_the_tarball_works_in_debian_13(unpack, inside, workspace, edit):
    oclsp = [*inside(CACHE / "roots/trixie"), unpack("linux-x86_64.tar.gz") / "bin/oclsp"]
    expect_checks(workspace, *oclsp, "check")
    expect_editing(edit, oclsp)


def test_the_tarball_works_on_glibc_2_28(unpack, inside, workspace):
    top, pocl = unpack("linux-x86_64.tar.gz"), CACHE / "pocl7"
    root = CACHE / "gcc-x86_64/x86_64-conda-linux-gnu/sysroot"
    assert "version 2.28" in run(*inside(root), "/lib64/libc.so.6")
    assert run(*inside(root), top / "bin/oclsp", "--version").startswith("oclsp ")
    for file in [*(top / "bin").iterdir(), top / "lib/oclsp/liboclsp-record.so"]:
        # This fails if a library or a version of a symbol is missing.
        run(*inside(root), "/lib64/ld-linux-x86-64.so.2", "--list", file)
    with_pocl = inside(root, shared=[pocl], OCL_ICD_VENDORS=pocl / "etc/OpenCL/vendors",
                       LD_LIBRARY_PATH=pocl / "lib")
    expect_checks(workspace, *with_pocl, top / "bin/oclsp", "check", "--no-link")


def test_the_deb_needs_nothing_but_apt(packages, bare_debian, inside, workspace, edit, tmp_path):
    [deb] = packages.glob("oclsp_*_amd64.deb")
    debian = inside(bare_debian, DEBIAN_FRONTEND="noninteractive")
    run(*debian, "apt-get", "update")
    run(*debian, "apt-get", "install", "--yes", shutil.copy(deb, tmp_path))
    expect_editing(edit, [*debian, "oclsp"])
    run(*debian, "oclsp", "doctor")


def test_the_arm64_tarball_works_under_qemu(unpack, inside, workspace, edit):
    oclsp = [*inside(CACHE / "roots/arm64", arm64=True), unpack("linux-aarch64.tar.gz") / "bin/oclsp"]
    expect_checks(workspace, *oclsp, "check")
    expect_editing(edit, oclsp)


def test_arm64_serves_as_a_remote_for_x86_64(unpack, inside, workspace, own_settings, make_env):
    worker = unpack("linux-aarch64.tar.gz") / "bin/oclsp-driver"
    own_settings(remotes={"board": [*inside(CACHE / "roots/arm64", arm64=True), str(worker)]})
    expect_checks(workspace, unpack("linux-x86_64.tar.gz") / "bin/oclsp", "check", "--device", "board:auto",
                  env=make_env([]), cwd=workspace.root)
