"""Compares what `oclsp check --format json` finds with the marks in a workspace."""

from .cli import Outcome
from .client import Json
from .workspace import Workspace


def findings(outcome: Outcome, severity: str = "error") -> list[Json]:
    return [found for found in outcome.json()["diagnostics"] if found["severity"] == severity]


def expect_marked(outcome: Outcome, workspace: Workspace, severity: str = "error") -> list[Json]:
    """Asserts that diagnostics stand on the marked ranges and nowhere else, and returns them in order."""
    def place(found: Json) -> Json:
        return (found["file"], found["line"], found["column"], found["endLine"], found["endColumn"])

    marked = [(name, *(span[end][part] + 1 for end in ("start", "end") for part in ("line", "character")))
              for name, file in workspace.files.items() for span in file.ranges("utf-32")]
    found = sorted(findings(outcome, severity), key=place)
    assert [place(each) for each in found] == sorted(marked)
    return found
