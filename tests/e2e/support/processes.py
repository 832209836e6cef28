"""The processes that a server has started, as Linux shows them."""

from pathlib import Path


def _read(path: Path) -> str:
    """Empty once the process has gone."""
    try:
        return path.read_text()
    except OSError:
        return ""


def _status(pid: int, field: str) -> str:
    lines = _read(Path(f"/proc/{pid}/status")).splitlines()
    return next((line.split()[1] for line in lines if line.startswith(field + ":")), "")


def is_running(pid: int) -> bool:
    return _status(pid, "State") not in ("", "Z", "X")


def descendants(pid: int) -> list[int]:
    """Those that are running, parents first."""
    parents = {int(entry.name): _status(int(entry.name), "PPid") for entry in Path("/proc").glob("[0-9]*")}
    found = [pid]
    for ancestor in found:
        found.extend(child for child, parent in parents.items() if parent == str(ancestor))
    return [process for process in found[1:] if is_running(process)]


def resident_bytes(pid: int, peak: bool = False) -> int:
    return int(_status(pid, "VmHWM" if peak else "VmRSS") or 0) * 1024
