"""The six real drivers, and environments in which oclsp sees only the chosen ones."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from .wine import BUILD, CHECKOUT, UNDER_WINE, under_wine

__all__ = ["BIN", "BUILD", "CACHE", "CHECKOUT", "DRIVERS", "OCLSP", "Driver", "environment"]

BIN = BUILD / "bin"
OCLSP = ["wine", BIN / "oclsp.exe"] if UNDER_WINE else [BIN / "oclsp"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "oclsp-dev"


@dataclass(frozen=True)
class Driver:
    name: str
    #: The library that its .icd file names. Empty if it is not installed.
    library: str
    #: A device selector that matches its platform.
    selector: str
    #: The variables that it needs, as pairs.
    variables: tuple[tuple[str, str], ...] = ()


def _registered(folder: Path, pattern: str = "*.icd") -> str:
    return next((icd.read_text().strip() for icd in sorted(folder.glob(pattern))), "")


_SYSTEM = Path("/etc/OpenCL/vendors")
_OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
_INTEL_GPU = next(CACHE.glob("intel-gpu/usr/lib/*/intel-opencl/libigdrcl.so"), None)
#: With these, Intel's GPU runtime builds for a Tiger Lake that is not there. Keep the receiver at 1, which
#: writes to a file: other values open a network connection.
_NO_GPU = {"NEOReadDebugKeys": "1", "SetCommandStreamReceiver": "1", "ProductFamilyOverride": "tgllp",
           "UseAubStream": "0", "AUBDumpCaptureFileName": "/dev/null",
           "LD_LIBRARY_PATH": str(_INTEL_GPU.parents[1]) if _INTEL_GPU else ""}

#: The quickest come first.
DRIVERS = {
    driver.name: driver
    for driver in [
        Driver("intel", _registered(CACHE / "intel/etc/OpenCL/vendors"), "intel"),
        Driver("oclgrind", str(_OCLGRIND) if _OCLGRIND.exists() else "", "oclgrind"),
        Driver("pocl", _registered(_SYSTEM, "pocl.icd"), "portable"),
        Driver("pocl7", _registered(CACHE / "pocl7/etc/OpenCL/vendors"), "portable"),
        Driver("rusticl", _registered(_SYSTEM, "rusticl.icd"), "rusticl"),
        Driver("intel-gpu", str(_INTEL_GPU or ""), "graphics", tuple(_NO_GPU.items())),
    ]
}

if UNDER_WINE:
    DRIVERS = {"pocl": DRIVERS["pocl"]}

# Any further driver, such as a GPU's. It becomes the one that tests use when they name none.
if _other := os.environ.get("OCLSP_OTHER_DRIVER"):
    DRIVERS = {"other": Driver("other", _other, "auto"), **DRIVERS}


def environment(scratch: Path, drivers: Iterable[Driver]) -> dict[str, str]:
    """Registers just `drivers`, and puts the home, cache, settings and temporary folders in `scratch`."""
    drivers = list(drivers)
    vendors = scratch / "-".join(["vendors", *(driver.name for driver in drivers)])
    folders = {
        "HOME": scratch / "home",
        "XDG_CONFIG_HOME": scratch / "config",
        "XDG_CACHE_HOME": scratch / "cache",
        "XDG_DATA_HOME": scratch / "data",
        "XDG_STATE_HOME": scratch / "state",
        "TMPDIR": scratch / "tmp",
        "OCL_ICD_VENDORS": vendors,
    }
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    for driver in drivers:
        (vendors / f"{driver.name}.icd").write_text(driver.library + "\n")
    steering = ("OCL_ICD_", "OPENCL_", "POCL_", "NO_COLOR", "OCLSP_NO_CACHE", "OCLSP_CACHE_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    needed = {name: value for driver in drivers for name, value in driver.variables}
    env = {**inherited, **{name: str(path) for name, path in folders.items()}, "RUSTICL_ENABLE": "llvmpipe",
           **needed}
    return under_wine(env) if UNDER_WINE else env
