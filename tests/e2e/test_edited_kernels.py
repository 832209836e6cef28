"""After a save, the edited kernel is linked by itself before the whole program."""

import re

import pytest

from support.editor import ERROR
from support.offline import AMD
from support.processes import eventually

PADDING = "_" * 12000
#: The word that the layer of faults looks for can be put in place of SPOT. No part has that body.
SOURCE = f"""\
#define PASTE(a, b) a##b
int lost(int x);
int twice(int x) {{ return 2 * x; }}
int helper(int x) {{ return x + 1; }}
void unused(void) {{ // SPOT
}}
kernel void other(global int *v) {{ v[0] = twice(1); /* {PADDING} */ }}
kernel void run(global int *v) {{
  local int tile[256];
  tile[get_local_id(0)] = helper(v[0]);
  barrier(CLK_LOCAL_MEM_FENCE);
  v[0] = tile[v[1]];
}}
"""


def links(editor):
    """The size of each link that has ended."""
    return [int(size) for size in re.findall(r"oclsp: \w+ link of .* \((\d+) bytes\)", editor.stderr())]


def titles(editor):
    lenses = editor.request("textDocument/codeLens", editor.document())
    return {editor.text_in("main.cl", lens["range"]): lens["command"]["title"] for lens in lenses}


@pytest.fixture
def save_while_the_whole_hangs(edit, faults):
    def save(old, new):
        editor = edit(SOURCE, env=faults.env("link:hang"), settings={"timeoutSeconds": 3600},
                      drivers="intel")
        editor.settle()
        editor.change("main.cl", SOURCE.replace(old, new).replace("// SPOT", "// faulty"))
        editor.save()
        eventually(lambda: faults.events("struck"), "the link of the whole program")
        editor.barrier()
        return editor
    return save


@pytest.mark.parametrize("old, new", [("tile[v[1]]", "lost(v[1])"), ("x + 1", "lost(x)")])
def test_its_link_error_does_not_wait_for_the_rest(save_while_the_whole_hangs, old, new):
    editor = save_while_the_whole_hangs(old, new)
    shown = editor.publications()[-1]["diagnostics"]
    errors = [found["range"] for found in shown if found["severity"] == ERROR]
    assert [editor.text_in("main.cl", error) for error in errors] == ["lost"]


def test_its_figures_do_not_wait_for_the_rest(save_while_the_whole_hangs):
    shown = titles(save_while_the_whole_hangs("tile[256]", "tile[1024]"))
    assert "4 KiB local" in shown["run"] and "older build" not in shown["run"]
    assert "older build" in shown["other"]


def test_the_whole_link_has_the_last_word(edit, driver):
    editor = edit(SOURCE, drivers=driver, env={"OCLSP_TRACE": "1"})
    editor.settle()
    assert len(links(editor)) == 1
    editor.replace("main.cl", "tile[v[1]]", "lost(v[1])")
    editor.save()
    assert editor.error_texts() == ["lost"]
    part, whole = links(editor)[1], links(editor)[-1]
    assert part < len(PADDING) < whole
    editor.replace("main.cl", "lost(v[1])", "tile[v[2]]")
    editor.save()
    assert editor.errors() == [] and not any("older" in title for title in titles(editor).values())


def test_a_call_that_a_macro_spells_gives_no_false_error(edit, quick_driver):
    editor = edit(SOURCE, drivers=quick_driver)
    editor.settle()
    editor.replace("main.cl", "tile[v[1]]", "PASTE(tw, ice)(tile[v[1]])")
    editor.save()
    editor.settle()
    assert [found for each in editor.publications() for found in each["diagnostics"]] == []
    assert set(titles(editor)) == {"run", "other"}


def test_nor_does_it_where_a_link_of_several_units_has_no_log(edit, faults):
    own = "#define LOCAL static\nLOCAL int same(int x) { return x + 1; }\n"
    editor = edit(f"//@ main.cl\n{own}{SOURCE}//@ more.cl\n{own}//@ oclsp.json\n"
                  '{"programs": [{"files": ["more.cl", "main.cl"], "link": true}]}', open=["main.cl"],
                  env=faults.env("link:hang"), settings={"timeoutSeconds": 3600}, drivers="pocl")
    editor.settle()
    editor.replace("main.cl", "tile[v[1]]", "PASTE(tw, ice)(same(1))")
    editor.replace("main.cl", "// SPOT", "// faulty")
    editor.save("main.cl")
    eventually(lambda: faults.events("struck"), "the link of the whole program")
    editor.barrier()
    shown = [found for each in editor.publications() for found in each["diagnostics"]]
    assert [found for found in shown if found["severity"] == ERROR] == []


def test_its_code_can_be_had_before_that_of_the_whole(edit, offline):
    editor = edit(SOURCE)

    def ask(**params):
        question = {**editor.document(), "device": AMD, "kernel": "run", **params}
        return editor.request("oclsp/generatedCode", question)

    part, whole = ask(quick=True), ask()
    assert (part["partial"], part["kernels"]) == (True, ["run"])
    assert (whole["partial"], whole["kernels"]) == (False, ["other", "run"])
    assert part["lines"] == whole["lines"] and any(line.get("line") == 3 for line in part["lines"])
    assert ask(quick=True) == whole
