"""Kernels in the strings of host code are found and checked. All samples are model-written."""

import json

import pytest
from support.findings import expect_marked, findings

HEAD = "kernel void run(global float *v)"
BAD = "v[0] = @{gian@};"

LITERALS = {
    "python triple": ("a.py", f'SOURCE = """\n{HEAD} {{\n  {BAD}\n}}"""\n'),
    "python adjacent": ("a.py", f"SOURCE = ('{HEAD} {{\\n'  # é\n  \"\\t{BAD}\" '}}')\n"),
    "python raw bytes": ("a.py", f"SOURCE = rb'''{HEAD} {{ printf(\"\\n\"); {BAD} }}'''\n"),
    "python escapes": ("a.py", f'SOURCE = "{HEAD} {{ printf(\\"\\u00e9\\x41\\101\\\\n\\"); \\\n{BAD} }}"\n'),
    "python lines": ("a.py", f'SOURCE = "\\n".join(["#define N 4", "{HEAD} {{", "v[N] = 1; {BAD}", "}}"])\n'),
    "python appended": ("a.py", f'def f():\n  s = "{HEAD} {{"\n  s += "{BAD}"\n  s += "}}"\n  return s\n'),
    "python prefix": ("a.py", f'P = "typedef float real;\\n"\nA = P + "{HEAD} {{ real x; {BAD} }}"\n'),
    "python dictionary": ("a.py", f'ALL = {{"run": "{HEAD} {{ {BAD} }}"}}\n'),
    "c adjacent": ("a.c", f'const char *s = "{HEAD} {{\\n" \\\n/* é */ "{BAD}\\n"\n"}}";\nint main() {{}}\n'),
    "c continued": ("a.c", f'int main() {{ const char *s = "{HEAD} {{ \\\n {BAD} \\\n}}"; }}\n'),
    "c lines": ("a.c", f'const char *s[] = {{"{HEAD}", "{{", "{BAD}", "}}", NULL}};\nint main() {{}}\n'),
    "c define": ("a.c", f'#define S "{HEAD} {{" \\\n "{BAD} }}" // The kernel.\nint main() {{}}\n'),
    "c macro between": ("a.c", f'#define T "float"\nconst char *s = "{HEAD} {{" T " x; {BAD} }}";\n'),
    "c stringify": ("a.c",
                    f"#define Q(...) #__VA_ARGS__\nint main() {{ char *s = Q({HEAD} {{\n{BAD} }}); }}\n"),
    "c strcat": ("a.c",
                 f'void f() {{ char s[99]; strcpy(s, "{HEAD} {{"); strcat(s, "{BAD} }}"); use(s); }}\n'),
    "cpp raw": ("a.cpp", f'auto s = R"cl({HEAD} {{ printf(")"); {BAD} }})cl";\nint main() {{}}\n'),
    "cpp header's macro": ("a.cpp", f'#include "q.h"\nstring f() {{ return Q(int g() {{ return 1; }})'
                                    f"+Q({HEAD} {{ g(); {BAD} }}); }}\n"),
    "cpp stream": ("a.cpp", f'void f() {{ std::ostringstream s; s << "{HEAD} {{" << std::endl;\n'
                            f's << "v[" << 3 << "] = 1; {BAD} }}"; use(s.str()); }}\n'),
    "cpp stream used again": ("a.cpp", f'void f() {{ std::stringstream s; s << "int run;"; s.str("");\n'
                                       f's << "{HEAD} {{ {BAD} }}"; use(s.str()); }}\n'),
    "cpp header": ("a.hpp", f'#ifndef A\n#define A\nnamespace a {{ static const std::string s("{HEAD} {{"\n'
                            f'"{BAD} }}"); }}\n#endif\n'),
    "rust raw": ("a.rs", f'static S: &str = r#"{HEAD} {{ printf("é"); {BAD} }}"#;\n'),
    "rust continued": ("a.rs", f'fn f() {{ let s = "{HEAD} {{ \\\n    {BAD} }}"; }}\n'),
    "rust concat": ("a.rs", f'const S: &str = concat!("{HEAD} {{", "{BAD}", "}}");\n'),
    "rust pushed": ("a.rs", f'fn f() -> String {{ let mut s = String::new(); s.push_str("{HEAD} {{");\n'
                            f's.push_str("{BAD} }}"); s }}\n'),
    "java joined": ("A.java", f'class A {{ static String s = "{HEAD}" +\n "{{" + "{BAD}" + "}}"; }}\n'),
    "java block": ("A.java", f'class A {{ String s = """\n  {HEAD} {{\n    {BAD}\n  }}\n  """; }}\n'),
    "java builder": ("A.java", f'class A {{ String f() {{ StringBuilder s = new StringBuilder();\n'
                               f's.append("{HEAD} {{").append("{BAD}"); s.append("}}"); return s.toString(); '
                               f'}} }}\n'),
    "c# verbatim": ("A.cs", f'class A {{ string s = @"{HEAD} {{ printf(""\\n"");\n{BAD} }}"; }}\n'),
    "c# raw": ("A.cs", f'class A {{ string S => """\n  {HEAD} {{ printf("a"); {BAD} }}\n  """; }}\n'),
    "forced": ("a.py", '# language=OpenCL\nHELPER = "float twice(float x) { return 2 * @{gian@}; }"\n'),
    "built with no kernel": ("a.py", 'import pyopencl as cl\n'
                                     'cl.Program(c, "int f() { return @{gian@}; }").build()\n'),
}

#: Each has `v[N]` with a type and a size that the host gives.
CONSTANTS = {
    "f-string": ("a.py", 'T = "int"\nN = 2 * 8\ns = f"kernel void run() {{ {T} v[{N}]; BODY }}"'),
    "percent": ("a.py", 's = "kernel void run() { %s v[%d]; v[0] %%= 2; BODY }" % ("int", 16)'),
    "percent by name": ("a.py", 's = "kernel void run() { %(t)s v[%(n)d]; BODY }" % dict(t="int", n=16)'),
    "format": ("a.py", 'P = "kernel void run() {{ {t} v[{0}]; BODY }}"\ns = P.format(16, t="int")'),
    "template": ("a.py", 's = Template("kernel void run() { $t v[${n}]; BODY }").substitute(t="int", n=16)'),
    "replace": ("a.py", 's = "kernel void run() { TYPE v[16]; BODY }".replace("TYPE", "int")'),
    "argument": ("a.py",
                 'def f(t, n):\n  return f"kernel void run() {{ {t} v[{n}]; BODY }}"\ns = f("int", 16)'),
    "sprintf": ("a.c", '#define N 16\nvoid f() { char s[99];\n'
                       'snprintf(s, 99, "kernel void run() { %s v[%d]; BODY }", "int", N); }'),
    "format!": ("a.rs", 'fn f() { let n = 16; let s = format!("kernel void run() {{ {t} v[{n}]; '
                        'BODY }}", t = "int"); }'),
    "String.format": ("A.java", 'class A { String s = String.format("kernel void run() { %s v[%d]; '
                                'BODY }", "int", 16); }'),
    "interpolated": ("A.cs",
                     'class A { const int N = 16; string s = $"kernel void run() {{ int v[{N}]; BODY }}"; }'),
}

NO_PROGRAMS = {
    "docstring": ("a.py", f'def f():\n  """{HEAD} {{ broken }}"""\n'),
    "comment": ("a.c", f'/* "{HEAD} {{ broken }}" */\n// "{HEAD} {{ broken }}"\nint main() {{}}\n'),
    "usage": ("a.py", f'USAGE = """Give a file such as this one:\n{HEAD} {{ ... }}"""\n'),
    "printed": ("a.c", f'int main() {{ printf("{HEAD} {{ %s }}", body); }}\n'),
    "cuda": ("a.py", 'S = "__global__ void kernel(float *v) { v[threadIdx.x] = 1; }"\n'),
    "metal": ("a.cpp", 'auto s = R"(kernel void run(device float *v [[buffer(0)]]) { v[0] = 1; })";\n'),
    "disabled": ("a.c", f'#if 0\nconst char *s = "{HEAD} {{ broken }}";\n#endif\n'),
    "glsl": ("A.java",
             'class A { /* OpenCL */ void f() { gl.createProgram("void main() { gl_Position = p; }"); } }\n'),
}


def check(oclsp, *arguments):
    return oclsp("check", "--no-link", "--format=json", *arguments)


def write_all(workspace, samples):
    """Each in a folder of its own."""
    workspace.write("".join(f"//@ {number}/{name}\n{text}\n" for number, (name, text) in enumerate(samples)))


def not_checked(outcome):
    return [found for found in findings(outcome, "warning") if found["code"] == "not-checked"]


def test_a_mistake_is_marked_in_every_kind_of_literal(oclsp, workspace):
    write_all(workspace, LITERALS.values())
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert outcome.status == 1 and not_checked(outcome) == []
    assert len(outcome.json()["programs"]) == len(LITERALS)


@pytest.mark.parametrize("ending", ["\r\n", "\r"], ids=["CRLF", "CR"])
def test_line_endings_and_byte_order_marks_give_the_same_places(oclsp, workspace, ending):
    write_all(workspace, LITERALS.values())
    for number, (name, marked) in enumerate(workspace.files.items()):
        encoding = ["utf-8", "utf-8-sig", "utf-16"][number % 3]
        workspace.path(name).write_bytes(marked.text.replace("\n", ending).encode(encoding))
    expect_marked(check(oclsp), workspace)


def test_every_driver_places_the_error_and_links_the_string(oclsp, workspace, driver):
    workspace.write(f'//@ a.py\nimport pyopencl as cl\ncl.Program(c, "{HEAD} {{\\n"\n  "{BAD} }}").build()\n')
    expect_marked(oclsp("check", "--format=json"), workspace)
    workspace.write(f'//@ a.py\nimport pyopencl as cl\ncl.Program(c, "{HEAD} {{ v[0] = 1; }}").build()\n')
    outcome = oclsp("check", "--format=json", "--resources")
    assert outcome.status == 0 and [(it["name"], it["line"])
                                    for it in outcome.json()["kernels"]] == [("run", 2)]


def test_fields_get_the_values_that_the_host_gives(oclsp, workspace):
    body = "int fits[sizeof(v) == 64 ? 1 : -1]; v[0] @{<<=@} 1.5f;"
    write_all(workspace, [(name, text.replace("BODY", body)) for name, text in CONSTANTS.values()])
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert [program["assumed"] for program in outcome.json()["programs"]] == [[]] * len(CONSTANTS)


def test_other_text_is_no_program(oclsp, workspace):
    write_all(workspace, [*NO_PROGRAMS.values(), ("main.cl", HEAD + " {}")])
    report = check(oclsp).json()
    assert report["diagnostics"] == [] and len(report["programs"]) == 1


def test_a_value_of_the_right_kind_is_assumed_and_mistakes_beside_it_stay(oclsp, workspace):
    source = '''
        //@ a.py
        import pyopencl as cl
        def build(t, n, name, op, fn, gain, lane):
            return cl.Program(context, f"""
            typedef {t} real;
            #define WIDTH {n}
            {t} twice_{name}({t}4 x) {{ return 2 * x.{lane}; }}
            kernel void {name}(global {t} *v, const {t} step) {{
              local real tile[WIDTH * {n}];  // For {name}.
              float{n} wide = vload{n}(0, v) * {gain}f;
              v[0] = ({t})1 {op} {fn}(step) + twice_{name}(wide) * {n}u;
              v[1] = tile[0] * {gain} + MISTAKE;
            }}""").build()
        '''
    workspace.write(source.replace("MISTAKE", "1"))
    outcome = check(oclsp)
    assert outcome.json()["diagnostics"] == []
    [program] = outcome.json()["programs"]
    assert program["from"] == "host" and program["evidence"] == [{"file": "a.py", "line": 3}]
    assert sorted(program["assumed"]) == ["fn", "gain", "lane", "n", "name", "op", "t"]
    assert "7 values of the host's assumed" in oclsp("check").stderr
    workspace.write(source.replace("MISTAKE", "@{gian@}"))
    expect_marked(check(oclsp), workspace)


@pytest.mark.parametrize("body", [
    "@{{t}@} bits = 1; bits <<= 2;", "typedef @{{t}@} word; word w = 1; v[w] = 1;", "v[0] = @{{vector}@}.x;",
    "@{{declarations}@}\\n v[0] = declared;", "v[0] = twice_@{{t}@}(1);",
    "\\n#if @{{n}@} == 16\\nint wide;\\n#endif\\nv[0] = wide;", "\\n#include <@{{header}@}>\\n",
    "\\n#if @{{n}@} != 16\\n#error only for 16\\n#endif\\n",
])
def test_an_error_that_a_field_may_have_caused_is_not_the_users(oclsp, workspace, body):
    workspace.write(f'//@ a.py\nimport pyopencl as cl\ncl.Program(c, f"{HEAD} {{{{ {body} }}}}").build()\n')
    outcome = check(oclsp)
    [warning] = expect_marked(outcome, workspace, "warning")
    assert findings(outcome) == [] and outcome.status == 0
    assert warning["code"] == "not-checked" and '"replace"' in warning["message"] and warning["notes"]
    assert check(oclsp, "--strict").status == 2 and check(oclsp, "a.py").status == 2


def test_the_settings_give_a_field_its_value(oclsp, workspace):
    workspace.write(f"""
        //@ oclsp.json
        {{"programs": [{{"files": "a.py", "replace": {{"{{t}}": "int"}}, "defines": {{"SHIFT": 2}}}}]}}
        //@ a.py
        SOURCE = f"{HEAD} {{{{ {{t}} bits = 1; bits <<= SHIFT; }}}}"
        """)
    report = check(oclsp).json()
    assert report["diagnostics"] == [] and report["programs"][0]["assumed"] == []


@pytest.mark.parametrize("text", [
    f'S = Template("""{HEAD} {{\n% for i in range(n):\n int x = ${{i}};\n% endfor\n}}""").render(n=n)',
    f'S = """{HEAD} {{ {{% if wide %}} int x; {{% else %}} float x; {{% endif %}} }}"""',
    f's = "{HEAD} {{"\nif wide:\n  s += "int x;"\nelse:\n  s += "float x;"\ns += "v[0] = x; }}"',
    f'S = preamble() + "{HEAD} {{ v[0] = 1; }}"',
], ids=["mako", "jinja", "branches", "unknown prefix"])
def test_a_string_that_cannot_be_completed_says_so(oclsp, workspace, text):
    workspace.write_file("a.py", text)
    outcome = check(oclsp)
    assert findings(outcome) == [] and outcome.status == 0 and len(not_checked(outcome)) == 1
    assert outcome.json()["files"][0]["state"] != "checked"


def test_the_options_are_taken_from_the_build_call(oclsp, workspace):
    body = "{ REAL x[N]; int fits[N == 16 ? 1 : -1]; x[0] = @{OTHER@}; }"
    write_all(workspace, [
        ("a.py", f'import pyopencl as cl\n'
                 f'cl.Program(c, "{HEAD} {body}").build(["-D", "N=16", f"-DREAL={{t}}"])'),
        ("a.c", f'void f() {{ const char *s = "{HEAD} {body}"; char o[99]; '
                f'sprintf(o, "-DN=%d -DREAL=%s", 16, t);\n'
                "cl_program p = clCreateProgramWithSource(c, 1, &s, 0, 0); "
                "clBuildProgram(p, 0, 0, o, 0, 0); }"),
        ("a.rs", f'fn f() {{ Program::builder().src("{HEAD} {body}").cmplr_def("N", 16)\n'
                 '.cmplr_opt(format!("-DREAL={}", t)).build(&c); }'),
    ])
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert [(it["options"], it["assumed"]) for it in outcome.json()["programs"]] == \
        [(["-DN=16", "-DREAL=float"], ["REAL"])] * 3


@pytest.mark.parametrize("code, missing", [
    ("@{TILE@}", "'TILE'"),
    pytest.param("@{get_global_linear_id@}()", "-cl-std",
                 marks=pytest.mark.not_under_wine("a driver whose default is OpenCL C 1.2, unlike PoCL")),
])
def test_what_an_option_may_cure_is_no_error_where_the_options_are_out_of_sight(oclsp, workspace, code,
                                                                                missing):
    workspace.write(f'//@ a.py\nSOURCE = "{HEAD} {{ v[0] = {code}; }}"\n')
    outcome = check(oclsp)
    [warning] = expect_marked(outcome, workspace, "warning")
    assert findings(outcome) == [] and missing in warning["message"]


USES_N = f'"{HEAD} {{ v[0] = N; }}"'
C_BUILD = f"char *s = {USES_N}; clBuildProgram(clCreateProgramWithSource(c, 1, &s, 0, 0), 0, 0, o, 0, 0);"
PYTHON = "import pyopencl as cl\n"

#: Each defines N in a way that can be followed.
FOLLOWED = [
    ("a.c", f'void add(char *to) {{ strcat(to, " -DN=4"); }}\n'
            f'void f() {{ char o[99] = "-w"; add(o); {C_BUILD} }}'),
    ("a.c", f'void f() {{ char o[99] = "-DN=4"; sprintf(&o[5], " -DM=2"); {C_BUILD} }}'),
    ("a.c", f'void f() {{ const char *s[2]; s[0] = "#define N 4\\n"; s[1] = {USES_N};\n'
            "clBuildProgram(clCreateProgramWithSource(c, 2, s, 0, 0), 0, 0, 0, 0, 0); }"),
    ("a.cpp", f'struct A {{ std::string o; A() : o("-DN=4") {{ cl::Program(c, {USES_N}).build(o.c_str()); '
              f'}} }};'),
    ("a.cpp", f'auto s = QString("#define N (%1)\\n" {USES_N}).arg(4);'),
    ("a.rs", f'fn add(s: &mut String) {{ s.push_str("#define N 4"); s.push(\'\\n\'); }}\n'
             f"fn f() {{ let mut s = String::new(); add(&mut s); s.push_str({USES_N}); "
             f"Program::builder().src(s).build(); }}"),
    ("A.cs", f'class A {{ void F() {{ var s = new StringBuilder({USES_N}); s.Replace("N", "4");\n'
             "new ComputeProgram(c, s.ToString()).Build(null, null, null, z); } }"),
    ("a.py", PYTHON + f'cl.Program(c, {USES_N}).build(["-D", "N=%d" % n])'),
    ("a.py", PYTHON + f'os.environ["PYOPENCL_BUILD_OPTIONS"] = "-DN=4"\ncl.Program(c, {USES_N}).build()'),
    ("a.py", f'S = "constant int N_[] = {{ %s }};\\n#define N N_[2]\\n" % ",".join(values) + {USES_N}'),
]

#: In each, code that cannot be followed may define N.
NOT_FOLLOWED = [
    ("a.c", f'void f() {{ char o[99] = "-w"; add_options(o); {C_BUILD} }}'),
    ("a.cpp", f'void f() {{ std::string s = {USES_N}; replaceAll(s, key, "4"); '
              f'cl::Program(c, s).build(); }}'),
    ("a.rs", f"fn f() {{ let mut s = String::from({USES_N}); s.insert_str(0, p); "
             f"Program::builder().src(s).build(); }}"),
    ("A.java", f'class A {{ void f() {{ CLProgram p = c.createProgram({USES_N}); p.defineMacro("N", 4); '
               f'p.build(); }} }}'),
    ("a.py", PYTHON
     + f'class A:\n  options = ""\n  def f(self):\n    cl.Program(c, {USES_N}).build(self.options)'),
    ("a.py", PYTHON + f's = {USES_N}\nif a:\n  s = s.replace("N", "4")\ncl.Program(c, s).build()'),
    ("a.py", PYTHON + f'options = ["-w"]\nadd_options(options)\ncl.Program(c, {USES_N}).build(options)'),
]


def test_changes_to_a_string_or_its_options_are_followed(oclsp, workspace):
    write_all(workspace, FOLLOWED)
    report = check(oclsp).json()
    assert report["diagnostics"] == [] and [file["state"]
                                            for file in report["files"]] == ["checked"] * len(FOLLOWED)


def test_a_change_that_cannot_be_followed_gives_no_false_error(oclsp, workspace):
    write_all(workspace, NOT_FOLLOWED)
    outcome = check(oclsp)
    assert findings(outcome) == [] and len({found["file"]
                                            for found in not_checked(outcome)}) == len(NOT_FOLLOWED)


def test_each_program_of_a_file_is_checked_apart_and_a_shared_mistake_is_shown_once(oclsp, workspace):
    workspace.write(f"""
        //@ a.py
        COMMON = "float one() {{ return @{{uno@}}; }}\\n"
        A = COMMON + "{HEAD} {{ v[0] = one(); }}"
        B = COMMON + "{HEAD} {{ {BAD} }}"
        """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert len(outcome.json()["programs"]) == 2 and outcome.json()["files"] == [{"file": "a.py",
                                                                                 "state": "checked"}]


def test_pyopencl_snippets_and_headers(oclsp, workspace):
    workspace.write("""
        //@ a.py
        import numpy as np
        import pyopencl as cl
        from pyopencl.elementwise import ElementwiseKernel
        from pyopencl.reduction import ReductionKernel
        ElementwiseKernel(c, "float k, float *x, const float *y", "x[i] = twice(k) * y[i] + @{z@}[i]", "axpy",
                          preamble="float twice(float x) { return 2 * x; }")
        ElementwiseKernel(c, arguments="cfloat_t *x", operation="x[i] = cfloat_mul(x[i], x[n - 1]);")
        ReductionKernel(c, np.int32, neutral="0", reduce_expr="a ^ @{c@}", map_expr="x[i] * @{y@}[i]",
                        arguments="__global int *x")
        cl.Program(c, '''#include <pyopencl-complex.h>
            kernel void run(global cfloat_t *v) { v[0] = cfloat_conj(@{w@}); }''').build()
        """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert findings(outcome, "warning") == []


def test_the_headers_of_a_virtual_environment_come_first(oclsp, workspace):
    workspace.write("""
        //@ .venv/lib/python3.99/site-packages/pyopencl/cl/pyopencl-complex.h
        #define ONLY_HERE 1
        //@ venv/lib/python3.99/site-packages/pyopencl/broken.py
        SOURCE = "kernel void run() { broken }"
        //@ main.cl
        #include <pyopencl-complex.h>
        kernel void run(global int *v) { v[0] = ONLY_HERE; }
        """)
    assert check(oclsp).json()["diagnostics"] == []


def test_kernel_files_under_other_endings_are_found_by_their_content(oclsp, workspace):
    write_all(workspace, [(f"a.{ending}", f"{HEAD} {{ {BAD} }}") for ending in ["c", "cc", "inc"]])
    expect_marked(check(oclsp), workspace)


def test_explain_places_a_log_in_the_string_that_it_is_about(oclsp, workspace):
    workspace.write(f'''
        //@ run.py
        import pyopencl as cl
        FIRST = """
        {HEAD} {{
          v[0] = 1234;
        }}"""
        SECOND = """
        {HEAD} {{
          {BAD}
        }}"""
        ''')
    log = "<kernel>:3:10: error: use of undeclared identifier 'gian'\n"
    expect_marked(oclsp("explain", "-", "--source", "run.py", "--format=json", stdin=log), workspace)


def test_an_excluded_host_is_left_alone(oclsp, workspace):
    workspace.write_file("oclsp.json", json.dumps({"exclude": ["tests"]}))
    workspace.write(f'//@ tests/a.py\nS = "{HEAD} {{ broken }}"\n//@ main.cl\n{HEAD} {{}}\n')
    assert check(oclsp).json()["diagnostics"] == []
