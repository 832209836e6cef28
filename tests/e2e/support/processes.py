"""The processes that a server has started, as Linux shows them, and waiting for them to change."""

import os
import signal
import threading
import time
from pathlib import Path
from typing import Callable, Iterable, Optional, TypeVar

from .client import PATIENCE

T = TypeVar("T")


def eventually(look: Callable[[], Optional[T]], what: str) -> T:
    """Polls for a change that sends no message."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"timed out while waiting for {what}"
        threading.Event().wait(0.01)
    return found


def _status(process: int) -> dict[str, str]:
    try:
        lines = Path(f"/proc/{process}/status").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def is_running(process: int) -> bool:
    """A process shows as a zombie while its other threads are still ending, and holding its files."""
    status = _status(process)
    return status.get("State", "Z")[0] not in "ZX" or int(status.get("Threads", 0)) > 1


def _parents() -> dict[int, Optional[str]]:
    return {int(entry): _status(int(entry)).get("PPid") for entry in os.listdir("/proc") if entry.isdigit()}


def children(parent: int, name: str = "") -> list[int]:
    return [process for process, its_parent in _parents().items()
            if its_parent == str(parent) and name in ("", _status(process).get("Name"))
            and is_running(process)]


def descendants(parent: int) -> list[int]:
    """Those that are running, parents first."""
    parents = _parents()
    found = [parent]
    for ancestor in found:
        found.extend(child for child in parents if parents[child] == str(ancestor))
    return list(filter(is_running, found[1:]))


def resident_bytes(process: int, peak: bool = False) -> int:
    return int(_status(process).get("VmHWM" if peak else "VmRSS", "0").split()[0]) * 1024


def wakeups(process: int) -> int:
    """How often its main thread has run."""
    return sum(int(count) for name, count in _status(process).items() if name.endswith("ctxt_switches"))


def kill(processes: Iterable[int], how: signal.Signals = signal.SIGKILL) -> None:
    for process in processes:
        try:
            os.kill(process, how)
        except ProcessLookupError:
            pass


def wait_until_gone(processes: list[int]) -> None:
    eventually(lambda: not any(map(is_running, processes)), f"the processes {processes} to end")
