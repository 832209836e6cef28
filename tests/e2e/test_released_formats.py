"""Settings and recordings as released versions took them still open, and each of their keys still counts."""

import os
import shutil

from support.drivers import BIN, CHECKOUT
from support.findings import expect_marked

RELEASED = CHECKOUT / "tests/data/released-0.1.0"
#: Each program builds up to its one mistake only if all of its settings apply.
PROJECT = """
    //@ include/inner.h
    #define INNER 1
    //@ common.cl
    int twice(int x) { return 2 * x; }
    //@ broken.cl
    kernel void excluded(
    //@ plain.cl
    #include "host_only.h"
    #include <inner.h>
    kernel void plain(global FLOAT_T *v) {
      v[%(n)s] = SQUARE(FROM_OPTIONS + FROM_DEFINES + FROM_USER + INNER + SCOPE::one) + @{mistake@};
    }
    //@ joined.cl
    kernel void joined(global number *v) { v[0] = twice(@{mistake@}); }
    //@ caller.cl
    int callee(void);
    kernel void caller(global int *v) { v[0] = callee(); }
    //@ callee.cl
    int callee(void) { return 1; }
    //@ library.cl
    int elsewhere(void);
    int exported(void) { return elsewhere(); }
    //@ recorded.cl
    #include "dropped.h"
    #include "named.h"
    kernel void recorded(global real *v) { v[${count}] = twice(FACTOR + INNER) + @{mistake@}; }
    """


def test_the_files_of_the_first_release(oclsp, workspace, tmp_path):
    workspace.write(PROJECT)
    for name in ("oclsp.json", "oclsp.recorded.json"):
        shutil.copy(RELEASED / name, workspace.root)
    (tmp_path / "config/oclsp").mkdir(parents=True)
    shutil.copy(RELEASED / "config.json", tmp_path / "config/oclsp")
    options = {"drivers": "oclgrind", "env": {"PATH": f"{BIN}:{os.environ['PATH']}"}}

    outcome = oclsp("check", "--format", "json", **options)
    assert outcome.status == 1
    assert len(expect_marked(outcome, workspace)) == len(outcome.json()["diagnostics"])
    assert "box:" in oclsp("devices", **options).stdout


def test_a_replaced_word_may_end_in_a_colon_and_a_number(oclsp, workspace):
    workspace.write("""
        //@ oclsp.json
        {"replace": {"N": 3, "N:1": "4:1"}}
        //@ main.cl
        kernel void run(global int *v) { v[N] = v[0] ? N:1; }
        """)
    assert oclsp("check").status == 0
