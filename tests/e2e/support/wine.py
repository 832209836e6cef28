"""Runs the tests on the Windows build under Wine, if that is what the build folder holds."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("OCLSP_BUILD_DIR") or CHECKOUT / "build").resolve()
UNDER_WINE = (BUILD / "bin/oclsp.exe").exists()
#: A driver for Windows that leads to the first of this machine's, and a host that uses it.
BRIDGED_DRIVER = BUILD / "tests/windows/bridged-driver.dll"
BRIDGED_HOST = BUILD / "tests/windows/bridged-host.exe"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def uri_of(path: Path) -> str:
    """As the server that is being tested writes it."""
    return path.as_uri().replace("file://", "file:///Z:", 1) if UNDER_WINE else path.as_uri()


def under_wine(env: dict[str, str]) -> dict[str, str]:
    # Debian's Wine finds its server by TMPDIR. A driver's own variables are read on the Linux side.
    kept = {name: value for name, value in env.items() if name != "TMPDIR"}
    return {**kept, "OCL_ICD_FILENAMES": windows_path(BRIDGED_DRIVER), "POCL_KERNEL_CACHE": "0"}


def wine(*command: str | Path) -> str:
    return subprocess.run(["wine", *command], check=True, capture_output=True, text=True).stdout
