"""What the server gives an editor to show beside the diagnostics."""

import re

KERNEL = "kernel void k(global int *v) { v[0] = 1; }\n"


def test_the_build_log_has_no_part_of_an_older_build(edit):
    editor = edit("int missing(void);\nkernel void k(global int *v) { v[0] = missing(); }\n")

    def log():
        editor.settle()
        return editor.execute("oclsp.showBuildLog", editor.uri("main.cl"))["text"]

    assert "Link log" in log()
    editor.replace("main.cl", "missing();", "gian;")
    assert "gian" in log() and "Link log" not in log()
    editor.replace("main.cl", "gian;", "missing();")
    assert "Link log" in log()


def test_a_diagnostic_names_its_device_as_the_status_does(edit):
    editor = edit("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                  "kernel void k(global float *a) { half h = a[0]; a[0] = h * h; }",
                  drivers=["intel", "pocl"], settings={"devices": ["all"]})
    [error] = editor.errors()
    [label] = [device["label"] for device in editor.status()["devices"] if "PoCL" in device["label"]]
    assert f"[only on {label}]" in error["message"] and "pthread" not in error["message"]
    assert label in [device["shortLabel"] for device in editor.execute("oclsp.listDevices")["devices"]]


def test_the_figures_behind_a_lens_can_be_had_as_text(edit):
    editor = edit(KERNEL)
    editor.settle()
    [lens] = editor.request("textDocument/codeLens", editor.document())
    text = editor.execute("oclsp.describeKernel", *lens["command"]["arguments"])["text"]
    assert "Local memory" in text and editor.notices() == []
    editor.execute(lens["command"]["command"], *lens["command"]["arguments"])
    assert editor.notices() == [text]


def test_the_mark_for_a_device_that_is_missing_names_the_setting(edit):
    editor = edit(KERNEL)
    editor.settle()
    editor.configure({"devices": ["abacus"]})
    [mark] = editor.diagnostics()
    assert re.search('No device matches "abacus".*Change "devices" in oclsp.json', mark["message"])


def test_settings_that_are_open_alone_are_checked_and_fixed(edit):
    editor = edit('//@ oclsp.json\n{@{"optons"@}: "-w"}', open=[])
    editor.open("oclsp.json", language="jsonc")
    [mistake] = editor.diagnostics("oclsp.json")
    [fix] = editor.request("textDocument/codeAction",
                           {**editor.document("oclsp.json"), "range": mistake["range"]})
    assert "options" in fix["title"]


def test_no_snippet_has_a_return_before_a_barrier_or_an_error(edit):
    editor = edit("@^\nvoid f(void) { @^ }")

    def snippets(cursor):
        found = editor.request("textDocument/completion", editor.at(cursor=cursor))["items"]
        texts = [item.get("textEdit", {}).get("newText") or item["insertText"] for item in found
                 if item["kind"] == 15]
        return [re.sub(r"\$\{\d+:([^}]*)\}|\$0", r"\1", text) for text in texts]

    assert snippets(1) and not any("barrier" in text for text in snippets(1))
    [reduction] = [text for text in snippets(0) if "barrier" in text]
    assert "return" not in reduction
    editor.change("main.cl", reduction)
    assert editor.diagnostics() == []
