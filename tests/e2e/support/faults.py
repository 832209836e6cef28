"""Drivers that misbehave, through the layer in tests/faults, and a look at the server's helper processes."""

import os
import signal
import threading
import time
from pathlib import Path
from typing import Callable, Iterable, Optional, TypeVar

from .client import PATIENCE
from .drivers import BUILD

T = TypeVar("T")

LAYER = BUILD / "tests/faults/liboclsp-faults.so"


class Faults:
    def __init__(self, scratch: Path):
        self._journal = scratch / "journal"
        self._journal.touch()

    def env(self, fault: str = "", pretend: str = "", platform: str = "",
            **more: object) -> dict[str, object]:
        """tests/faults/layer.cpp lists the values. The cache is off, so that the layer sees every build."""
        writable = f"{self._journal}:{os.environ.get('OCLSP_WRITABLE', '')}"
        return {"OPENCL_LAYERS": LAYER, "FAULT": fault, "PRETEND": pretend, "FAULT_PLATFORM": platform,
                "FAULT_JOURNAL": self._journal, "OCLSP_WRITABLE": writable, "OCLSP_NO_CACHE": 1, **more}

    def events(self, start: str = "") -> list[str]:
        return [event for _, event in self._entries() if event.startswith(start)]

    def processes(self, event: str) -> list[int]:
        """The process that noted it, for each time that it happened."""
        return [process for process, noted in self._entries() if noted == event]

    def _entries(self) -> list[tuple[int, str]]:
        lines = (line.partition(" ") for line in self._journal.read_text().split("\n")[:-1])
        return [(int(process), event) for process, _, event in lines]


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


def children(parent: int, name: str = "") -> list[int]:
    statuses = ((int(entry), _status(int(entry))) for entry in os.listdir("/proc") if entry.isdigit())
    return [process for process, status in statuses
            if status.get("PPid") == str(parent) and name in ("", status["Name"]) and is_running(process)]


def descendants(parent: int) -> list[int]:
    return [process for child in children(parent) for process in [child, *descendants(child)]]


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
