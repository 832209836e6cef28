"""The lint step rejects an include that crosses the layers, which the architecture page lists."""

import re
import sys
from pathlib import Path

import pytest

from support.drivers import CHECKOUT

sys.path.insert(0, str(CHECKOUT / "tools"))
import layers  # noqa: E402


@pytest.fixture(autouse=True)
def real_list(monkeypatch):
    monkeypatch.setattr(layers, "LIST", CHECKOUT / layers.LIST)


@pytest.mark.parametrize("file, include, complaint", [
    ("lsp/ide/a.cpp", '"lsp/check/link.hpp"', None),
    ("base/os/a.cpp", "<unistd.h>", None),
    ("lsp/ide/a.cpp", '"protocol/basics.hpp"', "lsp/ide may not include protocol"),
    ("lsp/analysis/search/a.hpp", '"lsp/check/link.hpp"', "lsp/analysis may not include lsp/check"),
    ("base/a.cpp", '"base/os/path.hpp"', "base may not include base/os"),
    ("lsp/syntax/a.cpp", '"../check/link.hpp"', "not the path of a header"),
    ("driver/worker/a.cpp", "<sys/wait.h>", "calls the operating system"),
    ("lsp/other/a.cpp", "<string>", "in no layer"),
])
def test_includes_are_judged_by_layer(tmp_path, monkeypatch, file, include, complaint):
    monkeypatch.chdir(tmp_path)
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text(f"#include {include}\n")
    assert [complaint in message for message in layers.crossings([Path(file)])] == [True] * bool(complaint)


def test_the_architecture_page_has_the_layers_of_the_build():
    page = (CHECKOUT / "docs/architecture.md").read_text()
    documented = {}
    for folder, uses in re.findall(r"^\| `([a-z/]+)/` \|[^|]*\|([^|]*)\|$", page, re.M):
        named = {above for above in documented if f"`{Path(above).name}`" in uses}
        documented[folder] = set(documented) - named if "The above but" in uses else named
    assert documented == {folder: set(uses) - {folder} for folder, uses in layers.read_layers().items()}
