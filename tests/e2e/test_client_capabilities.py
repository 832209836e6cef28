"""Replies hold only what the client has said that it knows."""

import pytest
from support.symbols import ask, semantic_tokens, settled

SOURCE = """
    //@ lib/one.h
    //@ main.cl
    #include "@^lib/one.h"
    #define SIDE 2
    /* Two
       lines */
    enum Mode { FAST };
    struct Cell { int mass; };
    kernel __attribute__((reqd_w@^)) void run(global int *v) {
      const int n = SIDE;
      if (n) {
        v[0] = FAST + @^get_global_id(0);
      }
    }
    """


@pytest.fixture
def client(edit):
    """client(source, feature=capabilities) declares those for text documents."""
    def make(source=SOURCE, workspace=None, **features):
        capabilities = {"textDocument": features, "workspace": workspace or {}}
        return settled(edit(source, drivers=[], capabilities=capabilities))
    return make


@pytest.mark.parametrize("known, cell, fast", [(None, 5, 14), ([12, 13], 13, 13), ([5, 22, 23], 23, 22)])
def test_kinds_of_symbols(client, known, cell, fast):
    declared = {"symbolKind": {"valueSet": known}} if known else {}
    editor = client(documentSymbol=declared, workspace={"symbol": declared})
    kinds = {s["name"]: s["kind"] for s in editor.request("textDocument/documentSymbol", editor.document())}
    assert (kinds["Cell"], kinds["FAST"]) == (cell, fast)
    assert [symbol["kind"] for symbol in editor.request("workspace/symbol", {"query": "Cell"})] == [cell]


@pytest.mark.parametrize("known", [None, [3, 6]])
def test_kinds_of_completions(client, known):
    editor = client(completion={"completionItemKind": {"valueSet": known}} if known else {})
    paths, [attribute], code = (ask(editor, "completion", cursor=cursor)["items"] for cursor in range(3))
    assert paths and {3, 6} <= {item.get("kind") for item in code}
    assert {item["kind"] for item in paths + code if "kind" in item} <= set(known or range(1, 19))
    del attribute["documentation"]
    assert "__attribute__" in editor.request("completionItem/resolve", attribute)["documentation"]["value"]


def test_kinds_and_number_of_folds(client):
    editor = client(foldingRange={"foldingRangeKind": {"valueSet": ["region"]}})
    folds = editor.request("textDocument/foldingRange", editor.document())
    assert [(fold["startLine"], fold.get("kind")) for fold in folds] == [(2, None), (6, None), (8, None)]
    editor = client(foldingRange={"rangeLimit": 1})
    assert editor.request("textDocument/foldingRange", editor.document()) == [folds[1]]


def test_types_and_modifiers_of_tokens(client):
    legend = {"tokenTypes": ["variable", "type"], "tokenModifiers": ["readonly"]}
    editor = client(semanticTokens=legend)
    assert editor.capabilities["semanticTokensProvider"]["legend"] == legend
    tokens = semantic_tokens(editor)
    assert {("Cell", "type"), ("v", "variable"), ("n", "variable", "readonly")} <= set(tokens)
    assert not {"SIDE", "run"} & {token[0] for token in tokens}


def test_the_preferred_format_is_used(client):
    editor = client(hover={"contentFormat": ["plaintext", "markdown"]})
    assert ask(editor, "hover", cursor=2)["contents"]["kind"] == "plaintext"


CALLS = "void run(int x) { x = min(x, x, @^x) + get_work_dim(@^); read_imagef(x, x, x, @^x); }"


def test_the_active_parameter_is_one_of_the_signature(client):
    editor = client(CALLS, signatureHelp={"signatureInformation": {"activeParameterSupport": True}})
    too_many, none, overloaded = (ask(editor, "signatureHelp", cursor=cursor) for cursor in range(3))
    assert too_many["activeParameter"] == 1
    assert "activeParameter" not in none and "activeParameter" not in none["signatures"][0]
    assert overloaded["activeParameter"] == 3
    assert [signature["activeParameter"] for signature in overloaded["signatures"]] == [2, 1, 3, 3, 2]


def test_no_parameter_is_active_for_a_client_that_can_show_that(client):
    editor = client(CALLS, signatureHelp={"signatureInformation": {"noActiveParameterSupport": True}})
    found = ask(editor, "signatureHelp")
    assert found["activeParameter"] is None
    assert not any("activeParameter" in signature for signature in found["signatures"])
