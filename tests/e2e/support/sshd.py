"""A throwaway OpenSSH server on loopback, which changes nothing on the system."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from .drivers import CACHE
from .processes import descendants, eventually, kill, wait_until_gone

_UNPACKED = CACHE / "sshd"

# Root's sshd needs a user and a folder of its own, which it gets in a private mount namespace.
_AS_ROOT = 'mount -t tmpfs none /run && mkdir /run/sshd && mount --bind "$0" /etc/passwd && exec "$@"'


class CannotServe(Exception):
    pass


def _run(*command: str | Path, cwd: str | None = None) -> None:
    try:
        subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise CannotServe(f"{error} {getattr(error, 'stderr', '')}") from error


def _server_command() -> list[str]:
    """Installing Debian's package would start a service, so it is only unpacked."""
    if installed := shutil.which("sshd", path="/usr/sbin:/usr/bin"):
        return [installed]
    if not _UNPACKED.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            _run("apt-get", "download", "openssh-server", "libwrap0", cwd=scratch)
            for package in Path(scratch).glob("*.deb"):
                _run("dpkg", "-x", package, "root", cwd=scratch)
            if not _UNPACKED.exists():
                Path(scratch, "root").rename(_UNPACKED)
    libraries = ":".join(str(library.parent) for library in _UNPACKED.rglob("libwrap.so.0"))
    # From OpenSSH 9.8 on, the server is several programs.
    parts = {"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"}
    paths = [f"-o{option}={path}" for option, name in parts.items() for path in _UNPACKED.rglob(name)]
    return ["env", f"LD_LIBRARY_PATH={libraries}", str(_UNPACKED / "usr/sbin/sshd"), *paths]


class Sshd:
    def __init__(self, folder: Path):
        self._folder = folder
        folder.mkdir()
        for key in ("host", "user"):
            _run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        (folder / "known").write_text(f"[127.0.0.1]:{self._port} {(folder / 'host.pub').read_text()}")
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n")
        self._command = [*_server_command(), "-D", "-e", "-f", str(folder / "config")]
        if os.geteuid() == 0:
            _run("unshare", "-m", "true")
            (folder / "passwd").write_text(
                f"root:x:0:0::{folder}:/bin/sh\nsshd:x:65533:65534::/run/sshd:/usr/sbin/nologin\n")
            self._command = ["unshare", "-m", "sh", "-c", _AS_ROOT, str(folder / "passwd"), *self._command]
        self.start()

    def start(self) -> None:
        log = self._folder / "log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stderr=output)
        eventually(lambda: "listening" in log.read_text() or self._process.poll() is not None, "sshd")
        if self._process.poll() is not None:
            raise CannotServe(log.read_text())

    def ssh(self, *remote_command: str | Path) -> list[str]:
        options = ["BatchMode=yes", "IdentitiesOnly=yes", "IdentityAgent=none",
                   f"UserKnownHostsFile={self._folder}/known"]
        return ["ssh", "-F", "none", "-T", "-i", str(self._folder / "user"), "-p", str(self._port),
                *(f"-o{option}" for option in options), f"{getpass.getuser()}@127.0.0.1",
                shlex.join(map(str, remote_command))]

    def cut_connections(self) -> None:
        """Returns once all that ran through them has ended, which the workers must see to themselves."""
        served = descendants(self._process.pid)
        kill([process for process in served if self._is_sshd(process)])
        wait_until_gone(served)

    def stop(self) -> None:
        if self._process.poll() is None:
            self.cut_connections()
            self._process.kill()
            self._process.wait()

    @staticmethod
    def _is_sshd(process: int) -> bool:
        try:
            return Path(f"/proc/{process}/comm").read_text().startswith("sshd")
        except OSError:
            return False
