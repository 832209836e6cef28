"""Hovers, lenses and commands that tell the editor about devices."""

import re

import pytest

from support.client import ResponseError
from support.editor import PUBLISH

BOTH = ["pocl", "intel"]
TILE = """
    kernel void ti@^le(global const float *restrict in, local int *scratch, global float *a) {
      local float t[256];
      t[get_local_id(0)] = in[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      a[1] = t[(int)a[2]];
    }
    """

#: Each word in WORDS, and what its hover says on Intel's runtime.
WORDS = """
    #ifdef cl_khr_fp16
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    #endif
    #if defined(__opencl_c_images) && __OPENCL_C_VERSION__ && __ENDIAN_LITTLE__ && !__NV_CL_C_VERSION
    #endif
    __attribute__((reqd_work_group_size(8, 1, 1)))
    __kernel void k(global double *a, local float4 *b, constant half *c, read_only image2d_t d) {
      atomic_add((global int *)a, get_local_id(0) + get_sub_group_size());
    }
    """
SAID = {
    "__kernel": r"CPU: \d+ compute units.*Driver: Intel.*OpenCL C 1\.2 in use.*iB global.*Work-group: up to",
    "global": r"Global memory: [\d.\\]+ GiB, up to .* in one buffer",
    "local": r"Local memory: \d+ KiB",
    "constant": r"Constant memory: .* \d+ constant arguments",
    "get_local_id": r"up to \d+ work-items, and \d+ × \d+ × \d+",
    "reqd_work_group_size": r"up to \d+ work-items",
    "double": r"Supported \(`cl_khr_fp64`\).*preferred \d",
    "half": r"Supported \(`cl_khr_fp16`\)",
    "float4": r"Vector width for `float`: preferred \d",
    "image2d_t": r"up to \d+ × \d+ in 2D",
    "get_sub_group_size": r"Sub-group sizes: \d",
    "atomic_add": r"on 64 bits: yes",
    "cl_khr_fp64": r"Supported",
    "__opencl_c_images": r"Supported",
    "__OPENCL_C_VERSION__": r"`__OPENCL_C_VERSION__` = `120`",
    "__ENDIAN_LITTLE__": r"= `1`",
    "__NV_CL_C_VERSION": r"is not defined",
}


def hover_on(editor, word):
    """A compiler that is slow to tell a macro is not waited for, so this asks until it has."""
    text = editor.text()
    index = re.search(rf"\b{word}\b", text).start()
    position = {"line": text.count("\n", 0, index), "character": index - text.rfind("\n", 0, index) - 1}
    for _ in range(100):
        shown = editor.request("textDocument/hover", {**editor.document(), "position": position})
        if not shown or "Hover again" not in shown["contents"]["value"]:
            break
    return shown["contents"]["value"] if shown else ""


def test_each_kind_of_word_gets_its_answer(edit):
    editor = edit(WORDS, drivers="intel")
    editor.settle()
    for word, pattern in SAID.items():
        shown = hover_on(editor, word)
        assert re.search(r"Intel[^\n]*\*\*\n.*" + pattern, shown, re.DOTALL), word


def test_a_macro_follows_the_options(edit):
    editor = edit(WORDS, drivers="intel", settings={"options": "-cl-std=CL3.0"})
    editor.settle()
    assert "= `300`" in hover_on(editor, "__OPENCL_C_VERSION__")


def test_a_hover_names_each_device_in_use_and_others_that_have_an_extension(edit):
    editor = edit(WORDS, drivers=BOTH, settings={"devices": ["portable"]})
    editor.settle()
    assert re.search(r"PoCL.*Not supported.*not in use: .*Intel", hover_on(editor, "cl_khr_fp16"), re.DOTALL)
    editor.execute("oclsp.selectDevices", "all")
    editor.settle()
    shown = hover_on(editor, "half")
    assert re.search(r"PoCL.*\n- Not supported", shown) and re.search(r"Intel.*\n- Supported", shown)


def test_comments_and_plain_names_get_no_device_hover(edit):
    editor = edit("// glo@^bal\nkernel void k(global int *ima@^ge) {}", drivers="intel")
    editor.settle()
    assert "Intel" not in editor.hover(cursor=0) + editor.hover(cursor=1)


def lenses(editor):
    editor.settle()
    return editor.request("textDocument/codeLens", editor.document())


def test_a_kernel_shows_its_figures(edit, driver):
    editor = edit(TILE, drivers=driver)
    [lens] = lenses(editor)
    assert editor.text_in("main.cl", lens["range"]) == "tile"
    local = "2 KiB" if "counts each array twice" in editor.hover() else "1 KiB"
    assert f"{local} local" in lens["command"]["title"]
    assert editor.received("workspace/codeLens/refresh")
    shown = editor.hover()
    assert re.search(rf"Local memory: {local} of .*Private memory: .*allows \d+; preferred multiple \d+",
                     shown, re.DOTALL)
    assert "`global const float* restrict in`, `local int* scratch`" in shown
    editor.execute(lens["command"]["command"], *lens["command"]["arguments"])
    assert f"Local memory: {local}" in editor.notices()[-1]


def test_figures_are_pending_then_fresh_then_older(edit):
    editor = edit(TILE, drivers="intel", settings={"linkOn": "save"})
    assert lenses(editor) == [] and re.search(r"Intel.*pending", editor.hover(), re.DOTALL)
    editor.save()
    assert "older" not in lenses(editor)[0]["command"]["title"] + editor.hover()
    editor.change("main.cl", "\n" + TILE.replace("256", "512"))
    [lens] = lenses(editor)
    assert editor.text_in("main.cl", lens["range"]) == "tile"
    assert "older build" in lens["command"]["title"] and "older build" in editor.hover()
    editor.save()
    assert "2 KiB local" in lenses(editor)[0]["command"]["title"]


def test_a_limit_shows_on_the_kernel_until_it_is_mended(edit, quick_driver):
    editor = edit(TILE.replace("ti@^le", "@{tile@}").replace("256", "1 << 24"))
    # NVIDIA refuses the kernel itself, and counts four bytes of its own. The others leave it to oclsp.
    wording = "too much shared data (0x4000004 bytes" if "nvidia" in quick_driver.library else "64 MiB"
    assert wording in editor.expect_marked()[0]["message"]
    editor.change("main.cl", TILE)
    editor.save()
    editor.expect_marked()


def test_devices_are_listed_and_picked(edit):
    editor = edit("""
        //@ oclsp.json
        {"devices": ["intel"]}
        //@ main.cl
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float *a) { half h = a[0]; a[0] = h * h; }
        """, drivers=BOTH)
    assert editor.errors() == []
    listed = {device["inUse"]: device for device in editor.execute("oclsp.listDevices")["devices"]}
    assert "Intel" in listed[True]["label"] and "PoCL" in listed[False]["label"]
    editor.execute("oclsp.selectDevices", listed[False]["selector"])
    assert len(editor.errors()) == 1
    with pytest.raises(ResponseError, match="abacus.*(\n.*)*PoCL"):
        editor.execute("oclsp.selectDevices", "abacus")
    [shown] = editor.settle()["devices"]
    assert shown["label"].endswith("(PoCL)") and not re.search(r"pthread|\(R\)|GHz", shown["label"])
    editor.execute("oclsp.selectDevices", "all")
    [error] = editor.errors()
    assert re.search("only on .*PoCL", error["message"]) and len(lenses(editor)) == 1
    editor.execute("oclsp.selectDevices")
    assert editor.errors() == []


def test_variants_are_listed_and_picked(edit):
    editor = edit("""
        //@ oclsp.json
        {"programs": [{"name": "good", "files": ["main.cl"], "defines": {"N": 1}},
                      {"name": "bad", "files": ["main.cl"]}]}
        //@ main.cl
        kernel void k(global int *a) { *a = N; }
        """)
    assert "variant bad" in editor.errors()[0]["message"]
    editor.execute("oclsp.selectVariant", "good")
    assert editor.errors() == []
    assert editor.execute("oclsp.listVariants", editor.uri("main.cl")) == {
        "variants": ["good", "bad"], "selected": "good"}
    with pytest.raises(ResponseError, match="good, bad"):
        editor.execute("oclsp.selectVariant", "ugly")
    editor.execute("oclsp.selectVariant")
    assert len(editor.errors()) == 1


def test_the_log_and_the_source_are_shown_and_workers_restart(edit):
    editor = edit("""
        //@ util.h
        int f(void) { return nope; }
        //@ main.cl
        #include @{"util.h"@}
        """, settings={"defines": {"TILE": 16}})
    builds = editor.settle()["builds"]
    log = editor.execute("oclsp.showBuildLog", editor.uri("main.cl"))["text"]
    assert "oclsp_1.h:1:22" in log and "TILE=16" in log
    source = editor.execute("oclsp.showDriverSource", editor.uri("main.cl"))["text"]
    assert '#include "oclsp_1.h"' in source and "for util.h\nint f(void) { return nope; }" in source
    editor.execute("oclsp.restartWorkers")
    assert editor.settle()["builds"] > builds
    editor.expect_marked()


def test_a_slow_device_does_not_hold_back_a_quick_one(edit, faults):
    editor = edit("kernel void faulty(global int *a) { *a = gian; }", drivers=BOTH,
                  env=faults.env("compile:hang", platform="Portable"),
                  settings={"devices": ["all"], "timeoutSeconds": 3600})
    shown = editor.wait_for(PUBLISH, lambda params: params["diagnostics"])
    assert "'gian'" in shown["diagnostics"][0]["message"]
    assert "Global memory" in hover_on(editor, "global") and "pending" in hover_on(editor, "faulty")
