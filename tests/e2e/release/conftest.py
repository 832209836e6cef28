"""Fixtures for the packages and the roots that `./dev test release` makes."""

import os
import shutil
import subprocess

import pytest
from support.drivers import BUILD, CACHE
from support.skipping import unavailable

# Mounts last only as long as the namespace, and each user namespace has a binfmt_misc of its own from
# Linux 6.7 on. PoCL aborts without /sys.
ENTER = r"""
    root=$1 emulator=$2
    shift 2
    if [ -n "$emulator" ]; then
      mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
      magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
      mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
      printf %s ":arm64:M::$magic:$mask:$emulator:F" >/proc/sys/fs/binfmt_misc/register
    fi
    mkdir -p "$root/tmp"
    mount -t tmpfs none "$root/tmp"
    while [ "$1" != -- ]; do
      mkdir -p "$root$1"
      mount --rbind "$1" "$root$1"
      shift
    done
    exec unshare --root="$root" --wd="$WORKSPACE" "$@"
"""


def existing(path):
    if not path.exists():
        unavailable(f"{path} is missing: ./dev test release makes it")
    return path


@pytest.fixture(scope="session")
def packages():
    return existing(BUILD / "release")


@pytest.fixture
def unpack(packages, tmp_path):
    """unpack("linux-x86_64.tar.gz") gives the top folder of that archive."""
    def unpack(ending):
        [archive] = packages.glob(f"oclsp-*-{ending}")
        shutil.unpack_archive(archive, tmp_path / f"my {ending}")
        [top] = (tmp_path / f"my {ending}").iterdir()
        return top
    return unpack


@pytest.fixture
def inside(tmp_path, workspace):
    """inside(root) is the start of a command line that runs the rest there, in the workspace, with a bare
    environment. The test's folder and those in `shared` have the same paths inside."""
    if os.geteuid() != 0:
        unavailable("only root can enter the roots of other systems")

    def command(root, arm64=False, shared=(), **variables):
        namespaces = ["--map-root-user", "--mount"] if arm64 else ["--mount"]
        emulator = existing(CACHE / "qemu/usr/bin/qemu-aarch64-static") if arm64 else ""
        variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/tmp", "WORKSPACE": workspace.root,
                     "XDG_CACHE_HOME": tmp_path / "cache", **variables}
        words = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()),
                 "unshare", *namespaces, "sh", "-ec", ENTER, "sh", existing(root), emulator,
                 "/proc", "/sys", "/dev", tmp_path, *shared, "--"]
        return [str(word) for word in words]
    return command


@pytest.fixture
def bare_debian(tmp_path_factory):
    """A copy that the test may change."""
    root = tmp_path_factory.mktemp("bare") / "root"
    subprocess.run(["cp", "--archive", existing(CACHE / "roots/bare"), root], check=True)
    yield root
    subprocess.run(["rm", "-rf", "--one-file-system", root], check=True)
