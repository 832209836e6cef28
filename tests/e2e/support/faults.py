"""Drivers that misbehave, through the layer in tests/faults."""

import os
from pathlib import Path

from .drivers import BUILD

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
