"""Seeded random edits. What settles must equal a fresh whole compile, and nothing shown earlier may be an
error that the whole compile lacks, with the cache or without. OCLSP_SEED picks other edits."""

import os
import random
import re
import shutil
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from typing import Optional

import pytest
from support.drivers import CHECKOUT
from support.editor import ERROR, PUBLISH

SEED = int(os.environ.get("OCLSP_SEED", "1"))
ECHO = r"in \S+: |where \S+ uses this macro|a bracket is still open|not checked"

PRELUDE = """\
#pragma once
#define SCALE(x) ((x) * 2.0f)
#define EACH(i, n) for (int i = 0; i < (n); i++) {
typedef struct { float4 colour; int count; } Cell;
constant float gain = 1.5f;
float later(float x);
"""
#: The comment makes the bodies so large that a quick pass leaves some of them out, after any edit.
BLEND = """
static float blend{n}(global const Cell *cells, int at, float bias) {{
  const Cell cell = cells[at + {n}];
  float sum = bias; // {padding}
  for (int i = 0; i < cell.count; i++) {{
    sum += dot(cell.colour, (float4)(gain)) * SCALE(i);
  }}
  if (sum > {n}.0f) return later(sum) * gain;
  return sum;
}}
"""
RUN = """
kernel void run{n}(global Cell *cells, global float *out) {{
  const int at = get_global_id(0);
#ifdef NEVER
  out[at] = 0;
#endif
  out[at] = blend{n}(cells, at, 0.5f) + blend1{n}(cells, at, gain);
}}
"""
PADDING = "_" * 5000
PROJECT = {
    "main.cl": '#include "cells.h"\n' + "".join((BLEND + RUN).format(n=n, padding=PADDING) for n in range(6))
               + "\nfloat later(float x) { return sqrt(x); }\n",
    "cells.h": PRELUDE + "".join(BLEND.format(n=n, padding=PADDING) for n in range(10, 16)),
}

STATEMENTS = [
    "int unused_local;", "undeclared = 1;", "1 == 2;", "return;", "return 1;", "break;", "goto nowhere;",
    "no_such_function(1);", "float later(int);", "local int scratch[4];", "int at = 0;", "{ }", "/* é */",
    "(float4)(1.0f).q;", "typedef int Cell;", "\n#define gain 2\n", "\n#if 0\n", "\n#endif\n", "/*", "*/",
    "{", "}", "(", '"', "EACH(j, 2)", "struct Fresh { int a; } fresh;", "//", "\n", "\\\n", "sun = 1;",
]
DECLARATIONS = [
    "constant int fresh = 1;", "constant int unset;", "constant int wrong = undeclared;", "typedef int Cell;",
    "int helper(int x) { return x; }", "int helper(int x) { return y; }", "int later(int x);", "static",
    "float", "int open(int x) {", "struct Fresh { int a; }", "#define gain 2", "#define sum", "#undef SCALE",
    "#if 0", "#define int float", "#define get_global_id(n) missing", "#define return", '#include "absent.h"',
    "/*", "}", "#error stop", '#pragma clang diagnostic error "-Weverything"', "kernel void empty(void) {}",
]


def random_edit(text, dice):
    tokens = list(re.finditer(r"\w+|\S", text))
    # A line that is not indented is likely to be outside of functions.
    outside = [each for each in tokens if not text[text.rfind("\n", 0, each.start()) + 1].isspace()]
    token = dice.choice(dice.choice([tokens, outside]))
    kind = dice.random()
    if kind < 0.3:
        at = dice.choice([each.end() for each in tokens if each.group() == ";"])
        return text[:at] + " " + dice.choice(STATEMENTS) + text[at:]
    if kind < 0.6:
        at = dice.choice([0, *(each.end() for each in re.finditer(r"(?m)^(}|#|\w.*;).*\n", text))])
        return text[:at] + dice.choice(DECLARATIONS) + "\n" + text[at:]
    if kind < 0.7:
        return text[:token.start()] + text[token.end():]
    if kind < 0.85:
        return text[:token.start()] + dice.choice(tokens).group() + text[token.end():]
    return text[:token.end()] + "x" + text[token.end():]


def gist(diagnostic):
    """Each version is checked in a folder of its own, which some messages hold."""
    return re.sub(r"[\w/.-]+(\.cl\b|\.h\b|/)", "", diagnostic["message"].split("\n")[0])


def from_check(diagnostic):
    return (diagnostic["severity"] == "error", diagnostic["line"] - 1, diagnostic["column"] - 1,
            gist(diagnostic))


def from_editor(diagnostics, whole):
    """Without the pointers to errors in other files, which `check` does not give. For a missing token,
    `check` points behind the token that the editor marks."""
    found = set()
    for each in diagnostics:
        start, end = ((each["severity"] == ERROR, at["line"], at["character"], gist(each))
                      for at in (each["range"]["start"], each["range"]["end"]))
        if not re.match(ECHO, each["message"]):
            found |= ({start, end} & whole) or {start}
    return found


@dataclass
class Step:
    texts: dict
    #: The editor's messages from `sent` on may be about this step, and those from `taken` on are.
    sent: int
    taken: int
    settled: Optional[dict] = None


def make_edits(editor, names, count):
    dice = random.Random(SEED)
    for name in names:
        editor.open(name)
    editor.settle()
    history = [{name: editor.text(name) for name in names}]
    steps = [Step(history[0], 0, 0)]
    for _ in range(count):
        # Mistakes are undone often enough for most edits to start from text that nearly builds.
        if len(history) > dice.choice([1, 2, 2, 4]):
            del history[-dice.randrange(1, len(history)):]
        edited = dice.choice(names)
        history.append({**history[-1], edited: random_edit(history[-1][edited], dice)})
        for name in sorted(names, key=lambda each: each == edited):
            if name == edited or history[-1][name] != editor.text(name):
                sent = len(editor.messages)
                editor.change(name, history[-1][name])
                editor.barrier()
                steps.append(Step({each: editor.text(each) for each in names}, sent, len(editor.messages)))
        editor.wait_for_diagnostics(edited)
        if dice.random() < 0.25:
            steps[-1].settled = {name: editor.diagnostics(name) for name in names}
    editor.settle()
    return steps


def check_wholly(oclsp, driver, project, steps, folder):
    """For each step, the diagnostics of each file. `project` has the files that the program needs."""
    main = next(iter(steps[0].texts))
    for number, step in enumerate(steps):
        copy = shutil.copytree(project, folder / str(number), copy_function=os.link)
        for name, text in step.texts.items():
            (copy / name).unlink()
            (copy / name).write_text(text)
    programs = [f"{number}/{main}" for number in range(len(steps))]
    fresh, filling, cached = (
        oclsp("check", "--no-link", "--format=json", *flags, *programs, drivers=driver, cwd=folder,
              timeout=3600).json()["diagnostics"] for flags in (["--no-cache"], [], []))
    assert filling == fresh and cached == fresh
    whole = [defaultdict(set) for _ in steps]
    for diagnostic in fresh:
        number, name = diagnostic["file"].split("/", 1)
        if diagnostic.get("code") != "not-checked":
            whole[int(number)][name].add(from_check(diagnostic))
    assert sum(map(bool, whole)) > len(steps) / 4
    return whole


def compare(editor, steps, whole):
    assert any(step.settled for step in steps)
    for number, step in enumerate(steps):
        for name, shown in (step.settled or {}).items():
            expected = whole[number][name]
            assert from_editor(shown, expected) == expected, f"{number}/{name} settled otherwise"
    wrong = []
    for index, message in enumerate(editor.messages):
        if message.get("method") != PUBLISH:
            continue
        name = message["params"]["uri"].rsplit("/", 1)[1]
        number = bisect(steps, index, key=lambda step: step.sent) - 1
        allowed = whole[number][name] | (whole[number - 1][name] if index < steps[number].taken else set())
        extra = from_editor(message["params"]["diagnostics"], allowed) - allowed
        # The editor has one diagnostic in the place of those beyond its limit, and `check` has them all.
        if len(message["params"]["diagnostics"]) == 1000 and any(is_error for is_error, *_ in allowed):
            extra = {each for each in extra if "more problems are not shown" not in each[-1]}
        wrong += [(number, name, *place) for is_error, *place in extra if is_error]
    assert wrong == []


@pytest.fixture
def compare_edits(start, oclsp, tmp_path):
    """With two sessions, the second makes the same edits and finds the builds of the first in the cache."""
    def run(project, names, count, driver, sessions=1):
        whole = None
        for _ in range(sessions):
            editor = start(drivers=driver, root=project, settings={"linkOn": "never"})
            steps = make_edits(editor, names, count)
            editor.stop()
            whole = whole or check_wholly(oclsp, driver, project, steps, tmp_path / "steps")
            compare(editor, steps, whole)
    return run


@pytest.fixture
def small_project(workspace):
    for name, text in PROJECT.items():
        workspace.write_file(name, text)
    return workspace.root


def test_random_edits_settle_on_the_whole_compile(compare_edits, small_project, quick_driver):
    compare_edits(small_project, list(PROJECT), 80, quick_driver)


@pytest.mark.full
def test_random_edits_on_each_driver(compare_edits, small_project, driver):
    compare_edits(small_project, list(PROJECT), 100, driver, sessions=2)


@pytest.mark.full
@pytest.mark.parametrize("project, names, others, count", [
    ("darktable", ["basic.cl", "colorspace.h"], ["*.h", "diffuse.cl"], 300),
    ("hashcat", ["m00000_a0-pure.cl", "inc_types.h"], ["inc_*"], 100)])
def test_random_edits_on_the_corpus(compare_edits, corpus, own_settings, tmp_path, project, names, others,
                                    count):
    # They would take most of the time, and the small project has them.
    own_settings(lints=False)
    folder = tmp_path / project
    folder.mkdir()
    shutil.copy(CHECKOUT / "examples" / project / "oclsp.json", folder)
    for pattern in names + others:
        for path in (corpus / project).glob(pattern):
            shutil.copy(path, folder)
    compare_edits(folder, names, count, "intel", sessions=2)
