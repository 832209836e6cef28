"""Hosts are tied to the kernels that they name. All samples are model-written."""

import pytest
from support.findings import expect_marked, findings
from support.symbols import ask, marks, references, renamed, settled
from support.workspace import apply_edits

KERNEL = "//@ add.cl\nkernel void add(global float *v, local float *tile, int count) { v[0] = count; }\n"


def c_host(body, name="add"):
    return f"""//@ host.c
int main(void) {{
  const char *source = read_file("add.cl");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "{name}", NULL);
  {body}
}}
"""


def python_host(body):
    return ('//@ host.py\nimport pyopencl as cl\n'
            f'program = cl.Program(c, open("add.cl").read()).build()\n{body}\n')


FIRST_TWO = "clSetKernelArg(kernel, 0, sizeof(cl_mem), &v); clSetKernelArg(kernel, 1, 64, NULL);"
LAUNCH = "clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0);"

WRONG = {
    "unset": c_host(FIRST_TWO + "@{clEnqueueNDRangeKernel@}(queue, kernel, 1, 0, &size, 0, 0, 0, 0);"),
    "index": c_host("int a = 3; clSetKernelArg(kernel, @{a++, sizeof(int)@}, &n);"),
    "size": c_host("size_t n; clSetKernelArg(kernel, @{2, sizeof(n)@}, &n);"),
    "pointer": c_host("clSetKernelArg(kernel, @{0, sizeof(float)@}, &v);"),
    "python call": python_host("program.@{add@}(queue, (4,), None, v, tile)"),
    "python size": python_host("k = cl.Kernel(program, 'add')\n"
                               "k(queue, (4,), None, v, tile, @{np.int64(1)@})"),
    "python types": python_host("program.add.set_scalar_arg_dtypes(@{[None, None]@})"),
    "python all": python_host("k = program.add\nk.@{set_args@}(v, tile, n, more)"),
    "functor": '//@ a.cpp\n'
               'void f() { @{cl::KernelFunctor<cl::Buffer, std::pair<int, int>>@} k(program, "add"); }\n',
    "c++ index": '//@ a.cpp\nvoid f() { cl::Kernel k(program, "add"); k.setArg(@{3@}, n); }\n',
    "java": '//@ A.java\n'
            'class A { void f() { cl_kernel k = clCreateKernel(program, "add", null); int a = 2;\n'
            "clSetKernelArg(k, @{a++, Sizeof.cl_long@}, p); } }\n",
    "c#": '//@ A.cs\nclass A { void F() { var p = new ComputeProgram(c, File.ReadAllText("add.cl"));\n'
          'var k = p.CreateKernel("add"); k.SetValueArgument(@{3@}, 1); } }\n',
    "c++ pointer": '//@ a.cpp\nvoid f() { auto k = std::make_unique<cl::Kernel>(p, "add"); '
                   'k->setArg<int>(@{3@}, n); }\n',
    "c++ field": '//@ a.cpp\nstruct A { cl::Kernel k; A() : k(program, "add") { k.setArg(@{3@}, n); } };\n',
    "opencl3": '//@ a.rs\nuse opencl3;\n'
               'fn f() { let p = Program::create_from_source(&c, include_str!("add.cl"))?;\n'
               'let k = Kernel::create(&p, "add")?; '
               'ExecuteKernel::new(&k).set_arg(&v).@{enqueue_nd_range@}(&q)?; }\n',
    "rust": '//@ a.rs\nuse ocl::ProQue;\n'
            'fn f() { let k = q.kernel_builder("add").arg(&v).arg(1).@{build@}()?; }\n',
}

IN_DOUBT = {
    "right": c_host(FIRST_TWO + "clSetKernelArg(kernel, 2, sizeof(cl_uint), &n);" + LAUNCH),
    "set by a helper": c_host(FIRST_TWO + "set_the_rest(kernel);" + LAUNCH),
    "set in a loop": c_host(FIRST_TWO + "for (int i = 2; i < 3; i++) clSetKernelArg(kernel, i, 4, p);"
                            + LAUNCH),
    "set by a macro": c_host("\n#define LAST clSetKernelArg(kernel, 2, 4, p)\n" + FIRST_TWO + "LAST;"
                             + LAUNCH),
    "either branch": c_host("int a = 2;\n#ifdef A\nclSetKernelArg(kernel, a++, 4, p);\n#else\n"
                            "clSetKernelArg(kernel, a++, 4, p);\n#endif\n"),
    "either kernel": c_host('if (other) kernel = clCreateKernel(second, name, NULL);\n'
                            "if (other) clSetKernelArg(kernel, 7, 4, p);"),
    "from a binary": '//@ host.c\nvoid f() { '
                     'clCreateKernel(clCreateProgramWithBinary(c, 1, d, n, b, 0, 0), "sub", 0); }\n',
    "from anywhere": '//@ host.c\nvoid f(char *s) { '
                     'clCreateKernel(clCreateProgramWithSource(c, 1, &s, 0, 0), "sub", 0); }\n',
    "a missing file": c_host("", "sub").replace("add.cl", "generated.cl"),
    "made by a macro": c_host("", "sub_int").replace("add.cl", "more.cl")
    + "//@ more.cl\n#define MAKE(T) kernel void sub_##T(void) {}\nMAKE(int)\nkernel void plain(void) {}\n",
    "in another file": c_host("", "sub") + "//@ other.cl\nkernel void sub(void) {}\n",
    "in a header": c_host("", "sub").replace("add.cl", "more.cl")
    + '//@ more.cl\n#include "sub.h"\nkernel void plain(void) {}\n//@ sub.h\nkernel void sub(void) {}\n',
    "conditional parameters": python_host("program.sub(q, s, None, a)").replace("add.cl", "more.cl")
    + "//@ more.cl\nkernel void sub(int a\n#ifdef B\n, int b\n#endif\n) {}\n",
    "a header's macro": c_host("int i = 0; SET_ARG(v); SET_ARG(t); "
                               "clSetKernelArg(kernel, i++, sizeof(int), &n);" + LAUNCH),
    "through the handle": '//@ a.cpp\n'
                          'void f() { cl::Kernel k(program, "add"); k.setArg(0, v); k.setArg(1, t);\n'
                          "clSetKernelArg(k(), 2, 4, &n); queue.enqueueNDRangeKernel(k, a, b); }\n",
    "probed": python_host('if hasattr(program, "sub"):\n  program.sub(q, s, None)'),
    "the host's attribute": python_host("program.label = 1\nprint(program.label)"),
    "parameters in a field": '//@ a.py\nimport pyopencl as cl\n'
                             'cl.Program(c, f"kernel void sub(int a, int {more}) {{}}").build().sub(q, s, '
                             'None, a, b, c)\n',
    "spread": python_host("program.add(queue, (4,), None, *arguments)\nprint(program.binaries)"),
}


def in_folders(samples):
    return "".join((KERNEL + sample).replace("//@ ", f"//@ {number}/") for number,
                   sample in enumerate(samples))


def test_wrong_arguments_are_marked(oclsp, workspace):
    workspace.write(in_folders(WRONG.values()))
    outcome = oclsp("check", "--no-link", "--format=json")
    warnings = expect_marked(outcome, workspace, "warning")
    assert outcome.status == 0 and {warning["code"] for warning in warnings} == {"kernel-arguments"}
    assert "never sets argument 2, 'int count'" in warnings[0]["message"]
    assert warnings[0]["notes"][0]["file"] == "0/add.cl"


@pytest.mark.parametrize("sample", IN_DOUBT)
def test_there_is_no_warning_in_doubt(oclsp, workspace, sample):
    workspace.write(KERNEL + IN_DOUBT[sample])
    outcome = oclsp("check", "--no-link", "--format=json")
    assert outcome.status == 0 and findings(outcome, "warning") == []


@pytest.mark.parametrize("host", [
    c_host("", "@{ad@}"), python_host("program.@{ad@}(queue, (4,), None, v, tile, n)"),
    '//@ host.c\nconst char *s = "kernel void add(void) {}";\n'
    'void f() { clCreateKernel(clCreateProgramWithSource(c, 1, &s, 0, 0), "@{ad@}", 0); }\n',
    '//@ host.c\n#define NAME "@{ad@}"\nvoid f(cl_program p) { clCreateKernel(p, NAME, 0); }\n'])
def test_an_unknown_name_gets_the_nearest_and_a_fix(edit, host):
    editor = edit(KERNEL + host)
    [name] = editor.buffers
    [warning] = editor.expect_marked(severity=2)
    assert warning["code"] == "unknown-kernel" and "did you mean 'add'?" in warning["message"]
    [action] = editor.request("textDocument/codeAction", {**editor.document(name), "range": warning["range"]})
    editor.change(name, apply_edits(editor.text(name), action["edit"]["changes"][editor.uri(name)]))
    assert editor.diagnostics(name) == []


def test_a_host_whose_launches_were_checked_counts_as_checked(oclsp, workspace):
    workspace.write(KERNEL + IN_DOUBT["right"])
    outcome = oclsp("check", "--format=json", "host.c")
    assert outcome.status == 0 and outcome.json()["files"] == [{"file": "host.c", "state": "checked"}]
    assert "launches in 1 file: no problems" in oclsp("check", "host.c").stderr


def test_an_unsaved_parameter_marks_the_open_hosts(edit):
    editor = edit(KERNEL + IN_DOUBT["right"] + python_host("program.add(queue, (4,), None, v, tile, n)"),
                  open=["add.cl", "host.c", "host.py"])
    assert editor.diagnostics("host.c") == editor.diagnostics("host.py") == []
    editor.replace("add.cl", "int count", "int count, float gain")
    assert "'float gain'" in editor.warnings("host.c")[0]["message"]
    assert "takes 4 arguments, but the host gives it 3" in editor.warnings("host.py")[0]["message"]
    editor.replace("add.cl", ", float gain", "")
    assert editor.diagnostics("host.c") == editor.diagnostics("host.py") == []


def test_a_name_in_the_host_leads_to_its_kernel_and_is_renamed_with_it(edit):
    other = (KERNEL + python_host("program.add")).replace("//@ ", "//@ other/")
    editor = settled(edit(other + KERNEL.replace("add(", "@{@^add@}(") + c_host("", "@{a@^dd@}")
                          + python_host("program.@{a@^dd@}(queue, (4,), None, v, tile, n)"),
                          open=["add.cl", "host.py"]))
    [definition, *_] = marks(editor)
    for name in ["host.py", "host.c"]:
        assert ask(editor, "definition", name) == [definition]
        assert "add(global float *v, local float *tile, int count)" in editor.hover(name)
    assert ask(editor, "prepareRename", "host.py") == editor.ranges("host.py")[0]
    for name in ["add.cl", "host.py"]:
        assert references(editor, name) == marks(editor)
        changed = renamed(editor, "sum", name)
        assert sorted(changed) == ["add.cl", "host.c", "host.py"]
        assert '"sum"' in changed["host.c"] and "program.sum(" in changed["host.py"]


def test_a_kernel_in_a_string_is_renamed_with_its_launch(edit):
    editor = settled(edit("""
        //@ a.py
        import pyopencl as cl
        program = cl.Program(c, "kernel void @^fill(global int *v) { v[0] = 1; }").build()
        program.fill(queue, (4,), None, v)
        """))
    assert renamed(editor, "clear", "a.py") == {"a.py": editor.text("a.py").replace("fill", "clear")}


def test_a_name_that_may_mean_another_kernel_is_not_renamed(edit):
    editor = settled(edit(KERNEL.replace("add.cl", "other.cl")
                          + '//@ host.c\nvoid f(cl_program p) { clCreateKernel(p, "add", 0); }\n'
                          + KERNEL.replace("add(", "@^add(")))
    assert sorted(renamed(editor, "sum", "add.cl")) == ["add.cl"]
    editor.barrier()
    assert any("host.c:1, which was left alone" in notice for notice in editor.notices())
