"""`oclsp record` on hosts that fill in placeholders."""

import pytest
from support.findings import expect_marked
from support.recording import recorded, recorder

record = pytest.fixture(recorder, name="record")


def test_a_host_may_substitute_words(record, oclsp, workspace):
    workspace.write("kernel void run(global FLOAT_T *v) {\n  FLOAT_T sum = 0;\n  v[COUNT] = sum + v[1];\n}\n")
    record('program(read("main.cl").replace("FLOAT_T", "unsigned int").replace("COUNT", "16")).build()')
    assert recorded(workspace)[0]["units"][0]["replace"] == {"COUNT": "16", "FLOAT_T": "unsigned int"}
    workspace.write("kernel void run(global FLOAT_T *v) { v[COUNT] = @{gain@}; }")
    expect_marked(oclsp("check", "--format", "json"), workspace)


def test_a_percent_template_may_hold_percent_signs(record, oclsp, workspace):
    workspace.write('kernel void run(global %(t)s *v) { v[0] %%= v[1] %% 3; printf("%%d", v[0]); }')
    record('program(read("main.cl") % {"t": "int"}).build()')
    assert recorded(workspace)[0]["units"][0]["replace"] == {"%%": "%", "%(t)s": "int"}
    workspace.write("kernel void run(global %(t)s *v) { v[0] = v[1] %% @{gain@}; }")
    expect_marked(oclsp("check", "--format", "json"), workspace)


TEMPLATES = {
    "named": ("kernel void run(global {T} *v) {{ v[{n}] = ({T})v[1] + v[9]; }}",
              '.format(T="unsigned int", n=2)'),
    "in-words": ("kernel void run_{T}(global {T}{n} *v) {{ {T} t[] = {{{n}}}; *v = *t * {x:.1f}f + v[9]; }}",
                 '.format(T="float", n=4, x=-2)'),
    "positional": ("kernel void run(global {} *v) {{ {} t[2] = {{0}}; if (v[{}]) {{}} v[0] = *t + v[9]; }}",
                   '.format("int", "char", 3)'),
    "numbered": ("kernel void run(global {0} *v) {{ {0} t[{1}] = {{1}}; v[0] = t[0] + v[9]; }}",
                 '.format("int", 3)'),
    "replaced": ("kernel void run(global {T} *v) { int t[2] = {0}, n = 1, u[] = {n}; v[*u] = *t + v[9]; }",
                 '.replace("{T}", "int")'),
    "one-number": ("#define W %d\nkernel void run(global int *v) { v[0] = v[W] + v[9]; }", " % 16"),
    "several": ("// %s\nkernel void run(global %s4 *v) { %s t[%d]; v[%d %% 2] = (uint)sizeof t + v[9];\n"
                'printf("%%d %d", 1); }', ' % ("Notes", "uint", "char", 8, 0, 5)'),
    "dollar": ("kernel void run_${T}(global ${T}4 *v) { v[0] = v[1] + v[9]; }", '.replace("${T}", "int")'),
}


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_built_as_its_host_fills_it_in(record, oclsp, start, workspace, name):
    template, filling = TEMPLATES[name]
    workspace.write_file("main.cl", template)
    assert record(f"""
        source = read("main.cl"){filling}
        open("filled.txt", "w").write(source)
        program(source).build()
        """).status == 0
    assert oclsp("check").status == 0
    editor = start()
    editor.open()
    editor.settle()
    got = editor.execute("oclsp.showDriverSource", editor.uri("main.cl"))["text"]
    filled = workspace.path("filled.txt").read_text().splitlines()
    assert all(line in got for line in filled if not line.startswith("//"))
    editor.replace("main.cl", "v[9]", "@{gain@}")
    editor.expect_marked()


def test_a_templates_marks_mean_nothing_in_other_files(record, oclsp, workspace):
    workspace.write("""
        //@ table.h
        constant int table[2][2] = {{1, 2}, {3, 4}};
        int wrap(int i, int d) { return i%d; }
        //@ a.cl
        #include "table.h"
        kernel void a(global int *v) {{ v[{}] = table[0][1]; }}
        //@ b.cl
        #include "table.h"
        kernel void b(global int *v) { v[%d] = wrap(v[0], 2); }
        """)
    record("""
        program(read("a.cl").format(1)).build("-I .")
        program(read("b.cl") % 2).build("-I .")
        """)
    assert len(recorded(workspace)) == 2
    assert oclsp("check", "--format", "json").json()["diagnostics"] == []


def test_a_template_may_be_filled_in_twice(record, oclsp, workspace):
    workspace.write("kernel void clear_{T}(global {T} *v) {{ v[0] = v[1] = 0; }}\n")
    record('program("".join(read("main.cl").format(T=t) for t in ("int", "float"))).build()')
    assert oclsp("check").status == 0
