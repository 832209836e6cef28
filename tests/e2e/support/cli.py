"""Runs the command line."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .client import PATIENCE, Json
from .drivers import OCLSP


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    def json(self) -> Json:
        return json.loads(self.stdout)


def run_oclsp(*arguments: str | Path, env: dict[str, str], cwd: Path, stdin: str | bytes = b"",
              timeout: float = PATIENCE) -> Outcome:
    """The output must be valid UTF-8."""
    ended = subprocess.run([*OCLSP, *arguments], env=env, cwd=cwd, capture_output=True,
                           timeout=timeout, input=stdin.encode() if isinstance(stdin, str) else stdin)
    return Outcome(ended.returncode, ended.stdout.decode(), ended.stderr.decode())
