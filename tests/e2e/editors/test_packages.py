"""The packages, each made from the build as it is and used with the checkout and the build hidden."""

import re
import shutil

import pytest
from rigs import BROKEN_KERNEL, install, package, program, run, unshare, first_on_path
from support.drivers import BUILD, CHECKOUT

COMMANDS = ["check", "code", "devices", "doctor", "explain", "record"]
HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


@pytest.fixture
def expect_to_work(workspace, make_env):
    def expect(oclsp):
        workspace.write_file("main.cl", BROKEN_KERNEL)
        alone = [*unshare("--mount"), "sh", "-c", HIDE, "sh", BUILD, CHECKOUT, oclsp]
        options = {"env": make_env("pocl"), "cwd": workspace.root}
        assert "main.cl:1:41: error: use of undeclared" in run(*alone, "check", status=1, **options)
        # The doctor looks for each of the helpers.
        run(*alone, "doctor", **options)
    return expect


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed") / "a prefix")


def libraries_of(path):
    needed = re.findall(r"NEEDED.*\[([^.]+)", run("readelf", "--dynamic", path))
    return {name for name in needed if not re.match(r"ld-linux|lib(c|m|dl|rt|pthread)$", name)}


def test_cmake_install_works_alone(prefix, expect_to_work):
    expect_to_work(prefix / "bin/oclsp")


def test_the_tarball_works_anywhere_and_through_a_link(tmp_path, expect_to_work):
    folder = tmp_path / "somewhere else"
    shutil.unpack_archive(package("tarball", tmp_path / "dist"), folder)
    [top] = folder.iterdir()
    assert libraries_of(top / "bin/oclsp") == set()
    assert libraries_of(top / "bin/oclsp-driver") <= {"libOpenCL", "libseccomp"}
    (tmp_path / "oclsp").symlink_to(top / "bin/oclsp")
    expect_to_work(tmp_path / "oclsp")


def test_the_deb_works_and_names_what_it_needs(tmp_path, expect_to_work):
    program("dpkg-shlibdeps")
    deb = package("deb", tmp_path / "dist")
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ["libc6", "libopencl1", "libclang1"]), depends
    assert "opencl-icd" in run("dpkg-deb", "--field", deb, "Recommends")
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert (tmp_path / "root/usr/share/man/man1/oclsp.1").exists()
    expect_to_work(tmp_path / "root/usr/bin/oclsp")


def test_the_licences_are_installed(prefix):
    licenses = prefix / "share/doc/oclsp/licenses"
    for name, words in [("boost", "Boost Software License"), ("cli11", "Redistribution"),
                        ("fmt", "Zverovich"), ("gcc", "RUNTIME LIBRARY EXCEPTION"),
                        ("nlohmann-json", "Lohmann"), ("utf8cpp", "Trifunovic"),
                        ("common-licenses/Apache-2.0", "TERMS AND CONDITIONS")]:
        assert words in (licenses / name).read_text(), name


@pytest.mark.parametrize("flags, glibc, complaint", [
    ([], "99.0", None),
    ([], "2.9", "which is later than 2.9"),
    (["-Wl,-rpath,/opt/lib"], "99.0", "PATH /opt/lib"),
    (["-Wl,--no-as-needed", "-lstdc++"], "99.0", "needs libstdc++.so.6, which is not part of glibc"),
])
def test_packing_refuses_a_program_that_would_not_start_elsewhere(workspace, flags, glibc, complaint):
    source = workspace.write_file("a.c", "#include <time.h>\nint main() { struct timespec t; "
                                         "return clock_gettime(0, &t); }")
    run("cc", source, "-o", workspace.path("my program"), *flags)
    said = run(CHECKOUT / "tools/check-linkage", workspace.root, glibc, status=1 if complaint else 0)
    assert (complaint or "or later") in said


def test_neovim_on_windows_runs_no_program_of_the_project(prefix, workspace, tmp_path, make_env):
    workspace.write_file("oclsp.exe", "")
    on_path = workspace.write_file("my tools/oclsp.exe", "")
    script = tmp_path / "windows.lua"
    script.write_text(r"""
        local system = require("oclsp.system")
        system.is_windows = true
        for _, path in ipairs(arg) do
          vim.env.PATH = path
          io.write(system.default_program(), "\n")
        end
        for _, file in ipairs({ "D:/a.cl", [[D:\a.cl]], [[\\box\share\a.cl]], "sub/a.cl" }) do
          io.write(system.resolve("C:/project", file), "\n")
        end""")
    said = run(program("nvim", "nvim"), "--headless", "--cmd", "packadd! oclsp", "-l", script, ".",
               f'.;"{on_path.parent}"', cwd=workspace.root,
               env={**make_env([]), "XDG_DATA_DIRS": str(prefix / "share")})
    assert said.splitlines() == [f"{prefix}/bin/oclsp.exe", str(on_path), "D:/a.cl", r"D:\a.cl",
                                 r"\\box\share\a.cl", "C:/project/sub/a.cl"]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_and_the_completions_know_every_option(prefix, command):
    usage = run(prefix / "bin/oclsp", command, "--help")
    options = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", usage.split("Examples:")[0], re.MULTILINE))
    for file, spelling in [("man/man1/oclsp.1", "--"), ("bash-completion/completions/oclsp", "--"),
                           ("zsh/vendor-completions/_oclsp", "--"),
                           ("fish/vendor_completions.d/oclsp.fish", "-l ")]:
        text = (prefix / "share" / file).read_text().replace("\\-", "-")
        assert command in text and not [name for name in options if spelling + name not in text], file


def test_bash_completes_commands_and_values(prefix):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _oclsp; echo "${COMPREPLY[*]}"'
    complete = ["bash", "-c", script, prefix / "share/bash-completion/completions/oclsp", "oclsp"]
    assert run(*complete, "d") == "devices diagnose doctor\n"
    assert run(*complete, "check", "--format", "s") == "sarif\n"


def test_neovim_finds_the_installed_plugin_by_itself(prefix, make_env):
    env = {**first_on_path(make_env([]), prefix / "bin"), "XDG_DATA_DIRS": str(prefix / "share")}
    assert run(program("nvim", "nvim"), "--headless", "+echo exists(':Oclsp')", "+quit", env=env) == "2"


def test_the_help_has_examples(prefix):
    assert "oclsp check kernels/" in run(prefix / "bin/oclsp", "--help")


def test_every_part_has_the_same_version(prefix):
    version = run(prefix / "bin/oclsp", "--version").split()[1]
    assert f'"version": "{version}"' in (CHECKOUT / "editors/vscode/package.json").read_text()
