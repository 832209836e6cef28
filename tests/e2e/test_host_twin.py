"""A struct's twin for the host must have the layout that the device gives the struct itself."""

import subprocess
import sys

import pytest

#: Each defines `Item`, and gives the fields whose offsets are compared.
STRUCTS = {
    "padding": ("typedef struct { char kind; float3 at; short a[3]; double d; bo@^ol b; } Item;",
                "kind at a d b"),
    "tag": ("struct It@^em { uchar padding0; long n; half2 h; enum { A } e; };\ntypedef struct Item Item;",
            "padding0 n h e"),
    "nested": ("""typedef struct { char c; int2 v; } Part;
        typedef struct { char c; Part parts[2][3]; union { char x[5]; int y; } u; size_t n; } It@^em;""",
               "c parts u n"),
    "packed": ("@^typedef struct __attribute__((packed)) { char c; float4 v; short s; } Item;", "c v s"),
    "aligned": ("typedef struct { char c; @^int i __attribute__((aligned(32))); } Item;", "c i"),
    "union": ("typedef union { char c[17]; @^int4 v; } Item;", "c v"),
}
HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def twins(editor, name="main.cl"):
    at = editor.at(name)
    found = editor.request("textDocument/codeAction", {
        **editor.document(name), "range": {"start": at["position"], "end": at["position"]},
        "context": {"diagnostics": []}})
    return {action["title"]: action["command"]["arguments"][0] for action in found
            if action["kind"] == "refactor"}


@pytest.mark.parametrize("source, fields", STRUCTS.values(), ids=STRUCTS)
def test_the_twins_have_the_devices_layout(edit, tmp_path, source, fields):
    editor = edit(HALF + source + "\nkernel void run(global Item *v) {}\n", drivers="oclgrind")
    found = twins(editor)
    fields = fields.split()

    (tmp_path / "twin.c").write_text("""#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stddef.h>
#include <stdio.h>
""" + found["Copy 'Item' for the host as a C struct"] + 'int main(void) { printf("%zu", sizeof(Item));'
        + "".join(f'printf(" %zu", offsetof(Item, {field}));' for field in fields) + "}\n")
    subprocess.run(["cc", "-Wall", "-Werror", "twin.c", "-o", "twin"], cwd=tmp_path, check=True)
    in_c = subprocess.run([tmp_path / "twin"], capture_output=True, text=True, check=True).stdout.split()

    script = ("import numpy as np\n" + found["Copy 'Item' for the host as a NumPy dtype"]
              + f"print(Item_dtype.itemsize, *(Item_dtype.fields[name][1] for name in {fields}))")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == in_c

    # The device's own compiler refuses an array of negative length.
    claims = zip(["sizeof(Item)", *(f"__builtin_offsetof(Item, {field})" for field in fields)], in_c)
    editor.change("main.cl", editor.text() + "".join(
        f"typedef char same{index}[{what} == {number} ? 1 : -1];\n"
        for index, (what, number) in enumerate(claims)))
    assert editor.errors() == []


def test_the_text_of_a_twin(edit):
    editor = edit("typedef struct { char kind; @^float3 at; } Body;")
    assert list(twins(editor).values()) == ["""typedef struct {
  cl_char kind;
  cl_uchar padding0[15];
  cl_float3 at;
} Body; /* 32 bytes */
""", """Body_dtype = np.dtype({
    "names": ["kind", "at"],
    "formats": [np.int8, (np.float32, (4,))],
    "offsets": [0, 16],
    "itemsize": 32,
})
"""]


def test_a_struct_in_a_hosts_string(edit):
    editor = edit('''
        //@ host.py
        import pyopencl as cl
        cl.Program(context, """typedef struct { int @^n; } Count;
            kernel void run(global Count *v) {}""").build()
    ''', open=["host.py"])
    assert "np.int32" in twins(editor, "host.py")["Copy 'Count' for the host as a NumPy dtype"]


@pytest.mark.parametrize("source", [
    "struct A { int a; };\nstruct A make(void) { struct A @^a; return a; }",
    "struct A { int a; };\n@^\nstruct B { int b; };",
    "struct A { int a; };\nconstant struct A one = { @^1 };",
    "struct A { @^flaot a; };",
])
def test_no_twin_elsewhere(edit, source):
    assert twins(edit(source)) == {}


def test_an_editor_with_no_clipboard_command_is_shown_the_text(edit):
    editor = edit("")
    editor.execute("oclsp.copyText", "typedef int a;")
    assert editor.notices() == ["typedef int a;"]
