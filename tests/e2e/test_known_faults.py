"""Each folder in tests/data/faults gives the result that its expected.json describes."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.findings import findings

FAULTS = Path(__file__).parents[1] / "data/faults"


@pytest.mark.parametrize("case", sorted(path.name for path in FAULTS.iterdir() if path.is_dir()))
def test_a_known_fault(oclsp, workspace, case):
    expected = json.loads((FAULTS / case / "expected.json").read_text())
    shutil.copytree(FAULTS / case, workspace.root, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("expected.json"))
    arguments = expected["run"].split()
    drivers = [] if arguments[0] == "explain" else expected.get("driver", "intel")

    outcome = oclsp(*arguments, drivers=drivers)
    text = outcome.stdout + outcome.stderr
    assert outcome.status in ((0, 1, 2) if expected["exit"] is None else (expected["exit"],))
    assert [pattern for pattern in expected.get("says", []) if not re.search(pattern, text)] == []
    assert [pattern for pattern in expected.get("never", []) if re.search(pattern, text)] == []
    if "errors" in expected:
        errors = findings(oclsp(*arguments, "--format", "json", drivers=drivers))
        assert [f"{error['file']}:{error['line']}" for error in errors] == expected["errors"]
