"""With no settings, a kernel file is built as its host's code says. All samples are model-written."""

import json

import pytest
from support.findings import expect_marked, findings

NEEDS_TILE = """//@ k/blur.cl
kernel void blur(global float *v) {
  local float tile[TILE];
  tile[0] = v[0];
  v[1] = tile[0] * @{gian@};
}
"""
BUILD = "clBuildProgram(clCreateProgramWithSource(c, 1, &text, 0, 0), 0, 0, options, 0, 0);"

#: Each passes -DTILE=8 for k/blur.cl.
LITERAL_HOSTS = {
    "c literal": f"""//@ main.c
void f() {{ char *text = load("k/blur.cl"); const char *options = "-DTILE=8"; {BUILD} }}""",
    "c format and constant": f"""//@ main.c
#define SIDE 8
void f() {{ char options[99], *text; read_file("blur.cl", &text);
sprintf(options, "-I . -D TILE=%d", SIDE); {BUILD} }}""",
    "c appended": """//@ main.c
void f() { char flags[99]; strcpy(flags, "-w"); strcat(flags, " -DTILE=8"); make("k/blur.cl", flags); }""",
    "c++ stream": """//@ main.cpp
void f() { std::ostringstream o; o << "-DTILE=" << 8;
cl::Program p(c, read("k/blur.cl")); p.build(o.str()); }""",
    "c++ embedded": """//@ main.cpp
void f() { std::string text =
#include "blur.cl.h"
; build(text, "-DTILE=8"); }""",
    "variable of a build step": '//@ main.cpp\nvoid f() { compile(blur_cl_src, {"-D TILE=8"}); }',
    "variable with a prefix": '//@ main.c\nvoid f() { compile(my_source_blur_cl, "-DTILE=8"); }',
    "member of a class of sources": '//@ main.cpp\nvoid f() { compile(AllSources::blur, "-DTILE=8"); }',
    "variable in camel case": '//@ main.cpp\nvoid f() { compile(kBlurSource, "-DTILE=8"); }',
    "macro that makes options": """//@ util/options.hpp
#define Option(key, value) \\
  " -D " #key "=" + text(value)
//@ main.cpp
void f() { compile(blur_cl, {Option(TILE, 8)}); }""",
    "helper in another file": """//@ util.cpp
std::string flag(std::string key, int value) { return " -D" + key + "=" + std::to_string(value); }
//@ main.cpp
void f() { compile("blur.cl", flag("TILE", 8)); }""",
    "define in a string": """//@ main.py
import pyopencl as cl
cl.Program(c, "#define TILE 8\\n" + open("k/blur.cl").read()).build()""",
    "python list": """//@ main.py
with open(HERE / "k" / "blur.cl") as file:
    text = file.read()
cl.Program(c, text).build(options=["-D", f"TILE={2 * 4}"])""",
    "python dictionary": """//@ main.py
values = {"TILE": 8}
make("blur.cl", ["-D%s=%s" % pair for pair in values.items()])""",
    "default of a parameter": """//@ main.py
def make(name, options=("-DTILE=8",)):
    return cl.Program(c, read(name)).build(options)
make("blur.cl")""",
    "stem": '//@ main.py\nload_program("blur", "-DTILE=8")',
    "java": """//@ Main.java
class Main { static final int SIDE = 8;
void f() { String text = read(getClass().getResourceAsStream("/k/blur.cl"));
clBuildProgram(clCreateProgramWithSource(c, 1, new String[] {text}, null, null), 0, null,
String.format("-DTILE=%d", SIDE), null, null); } }""",
    "c#": """//@ Main.cs
class Main { void F() { var p = new ComputeProgram(c, Resources.Blur);
p.Build(null, $"-D TILE={8}", null, IntPtr.Zero); } }""",
    "rust": """//@ main.rs
fn f() { Program::builder().src(include_str!("k/blur.cl")).cmplr_def("TILE", 8).build(&c); }""",
    "options of all builds": f"""//@ cl.c
void build(const char *text) {{ const char *options = "-DTILE=8"; {BUILD} }}
//@ main.c
void f() {{ build(load("k/blur.cl")); }}""",
    "functions that are loaded at run time": """//@ cl.c
void start(cl_program p) { my_clBuildProgram (p, 0, 0, "-DTILE=8", 0, 0); }
//@ main.c
void f() { start(load("k/blur.cl")); }""",
    "make": "//@ Makefile\nCLFLAGS = -O2\nCLFLAGS += -DTILE=8\n%.spv: %.cl\n\tclang $(CLFLAGS) -c $< -o $@",
    "cmake": """//@ CMakeLists.txt
set(FLAGS -DTILE=8)
add_custom_command(OUTPUT blur.spv
  COMMAND clang ${FLAGS} ${CMAKE_SOURCE_DIR}/k/blur.cl)""",
    "cmake hands them to the host": """//@ CMakeLists.txt
target_compile_definitions(app PRIVATE KERNEL_OPTIONS="-DTILE=8")
//@ main.c
void f() { make("k/blur.cl", KERNEL_OPTIONS); }""",
}

USES_UTIL = """//@ types.cl
typedef float real;
//@ util.cl
real twice(real x) { return 2 * x; }
//@ main.cl
kernel void run(global real *v) { v[0] = twice(@{gian@}); }
"""
JOINING_HOSTS = {
    "includes": '//@ a.cpp\nauto text =\n#include "types.cl"\n#include "util.cl"\n#include "main.cl"\n;',
    "concatenation": '//@ a.py\nbuild(read("types.cl") + read("util.cl") + read("main.cl"))',
    "variables": '//@ a.py\nc = read("main.cl")\nb = read("util.cl")\na = read("types.cl")\nbuild(a + b + c)',
    "appending": """//@ A.java
class A { void f() { StringBuilder s = new StringBuilder();
s.append(read("types.cl")).append(read("util.cl")); s.append(read("main.cl")); } }""",
    "list": '//@ a.c\nconst char *sources[] = {types_cl, util_cl, main_cl};',
    "in the function that builds": """//@ cl.py
def make(text): return cl.Program(c, read("types.cl") + read("util.cl") + text).build()  # pyopencl
//@ a.py
make(read("main.cl"))""",
    "glob": """//@ a.py
import pyopencl as cl
text = ""
for name in glob("*.cl"):
    text += open(name).read()
cl.Program(c, text).build()""",
    "includes in a string": """//@ a.c
const char *text = "#include <types.cl>\\n#include \\"util.cl\\"\\n#include <main.cl>";""",
    "text from elsewhere": '//@ a.py\nfrom parts import head\nbuild(head + read("main.cl"))',
    "make": "//@ Makefile\nall.txt: types.cl util.cl main.cl\n\tcat $^ > $@",
    "make with a glob": "//@ Makefile\nall.txt: $(wildcard *.cl)\n\tcat $^ > $@",
}


def check(oclsp, *arguments, **options):
    return oclsp("check", "--format", "json", *arguments, **options)


def programs(outcome, name):
    return [program for program in outcome.json()["programs"] if program["file"] == name]


def warnings(outcome):
    return [each["message"] for each in findings(outcome, "warning")]


def test_options_of_the_host_are_used_and_shown(oclsp, workspace, driver):
    workspace.write(NEEDS_TILE + """//@ main.c
void f(int side) {
  char options[99];
  sprintf(options, "-DTILE=%d -DFAST", side);
  make("k/blur.cl", options);
}""")
    outcome = check(oclsp, drivers=driver)
    expect_marked(outcome, workspace)
    assert programs(outcome, "k/blur.cl") == [{
        "file": "k/blur.cl", "variant": "", "from": "host", "options": ["-DFAST=1", "-DTILE=16"],
        "evidence": [{"file": "main.c", "line": 4}, {"file": "main.c", "line": 3}], "assumed": ["TILE"]}]
    assert (outcome.status, warnings(outcome)) == (1, [])


@pytest.mark.parametrize("host", LITERAL_HOSTS.values(), ids=LITERAL_HOSTS)
def test_each_way_to_name_a_file_and_pass_a_macro(oclsp, workspace, host):
    workspace.write(NEEDS_TILE + host + "\n")
    outcome = check(oclsp, "k")
    expect_marked(outcome, workspace)
    program, = programs(outcome, "k/blur.cl")
    assert (program["from"], program["options"]) == ("host", ["-DTILE=8"])


@pytest.mark.parametrize("name", ["my blur.cl", "blür[1].cl"])
def test_a_file_name_may_have_any_sign(oclsp, workspace, name):
    workspace.write(NEEDS_TILE.replace("blur.cl", name) + f'//@ a.py\nmake("{name}", "-DTILE=8")\n')
    expect_marked(check(oclsp), workspace)


def test_a_file_that_no_host_names_is_built_like_the_others(oclsp, workspace):
    workspace.write(NEEDS_TILE + '//@ b.cl\nkernel void b(void) {}\n//@ a.py\nmake("b.cl", "-DTILE=8")\n')
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert programs(outcome, "k/blur.cl")[0]["assumed"] == ["TILE"]


def test_a_file_is_found_by_the_names_of_its_kernels(oclsp, workspace):
    workspace.write(NEEDS_TILE.replace("void blur", "void smooth") + """//@ a.py
import pyopencl as cl
cl.Kernel(cl.Program(c, text).build("-DTILE=8"), "smooth")
//@ b.py
import pyopencl as cl
cl.Kernel(cl.Program(c, text).build("-DTILE=2"), "other")
""")
    program, = programs(check(oclsp, "k"), "k/blur.cl")
    assert (program["options"], program["assumed"]) == (["-DTILE=8"], [])


@pytest.mark.parametrize("host", JOINING_HOSTS.values(), ids=JOINING_HOSTS)
def test_each_way_to_join_files(oclsp, workspace, host):
    workspace.write(USES_UTIL + host + "\n")
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_a_fragment_is_checked_with_what_it_is_joined_to(oclsp, workspace):
    workspace.write(USES_UTIL.replace("2 * x", "2 * @{y@}") + JOINING_HOSTS["concatenation"])
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert [program["file"] for program in outcome.json()["programs"]] == ["main.cl"]


def test_code_in_a_string_goes_before_the_file(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global real *v) { v[0] = half_of(@{gian@}); }
        //@ a.py
        helpers = "float half_of(float x) { return x / 2; }"
        build("typedef %s real;" % kind + helpers + read("main.cl"))
    """)
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_a_header_that_is_joined_ahead_of_a_glob(oclsp, workspace):
    workspace.write(USES_UTIL.replace("types.cl", "types.h")
                    + "//@ Makefile\nall.txt: types.h $(wildcard $(TOP)/*.cl)\n\tcat $^ > $@\n")
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_declarations_that_the_host_prints_go_before_the_file(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global float *v) { v[steps] = gain * weights[1] * @{gian@}; }
        //@ a.c
        void f(float x, int n, float *w) {
          Buffer head;
          buffer_printf(&head, "constant float gain = %.3ff;\\n", x);
          buffer_printf(&head, "constant int steps = %d;", n);
          print_array(&head, "weights", w);
          const char *parts[] = {head.text, main_cl};
        }
    """)
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []
    assert oclsp("init").status == 0
    assert r"gain = /* assumed */ 0.5f;\n" in (workspace.root / "oclsp.json").read_text()


@pytest.mark.parametrize("util", ["util.cl", "lib/util.cl"])
def test_a_function_may_be_defined_in_a_file_that_is_joined_later(oclsp, workspace, util):
    workspace.write("""
        //@ main.cl
        float twice(float x);
        kernel void run(global float *v) { v[0] = twice(v[1]); }
        //@ util.cl
        float twice(float x) { return 2 * x; }
        //@ a.py
        build(read("main.cl") + read("util.cl"))
    """.replace("util.cl", util))
    outcome = check(oclsp, "main.cl")
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


@pytest.mark.parametrize("joined", ['read("main.cl") + tail', 'read("main.cl").append(tail)'])
def test_a_function_may_be_defined_in_a_string_that_is_joined_later(oclsp, workspace, joined):
    workspace.write("""
        //@ main.cl
        int fold(int x);
        kernel void run(global int *v) { v[0] = fold(v[1]); }
        //@ a.cpp
        void f() { std::string tail = "int fold(int x) { return x; }"; build(JOINED); }
    """.replace("JOINED", joined))
    outcome = check(oclsp, "main.cl")
    assert (outcome.status, outcome.json()["diagnostics"]) == (0, [])


@pytest.mark.parametrize("code, host", [
    ("kernel void run(global int *v MORE) {", 'build(read("main.cl").replace("MORE", more));'),
    ("kernel void run(global int *v) {\nSTEPS\nconst int i = 0;",
     'build(regex_replace(read("main.cl"), regex("STEPS"), steps));'),
    ("kernel void run(global int *v) {\n#pragma unroll TIMES\nfor (int i = 0; i < 4; ++i) v[i] = 0;",
     'make("main.cl", "-DTIMES=" + std::to_string(n));'),
    ("kernel void run(global int *v) {\nWRAP(v[1])\nCLIP(v[2], 1)",
     'defines["WRAP(x)"] = code; defines["CLIP(x, n)"] = more; make("main.cl", defines);'),
    ("#if SIDE != 8\n#error SIDE\n#endif\nkernel void run(global int *v) {",
     'if (name == "-DSIDE") check(value); make("main.cl", tuned);'),
], ids=["parameters", "statements", "pragma", "macro with parameters", "compared option"])
def test_a_word_of_the_hosts_gets_a_value_wherever_it_stands(oclsp, workspace, code, host):
    workspace.write(f"//@ main.cl\n{code}\nv[0] = @{{gian@}}; }}\n//@ a.cpp\nvoid f() {{ {host} }}\n")
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


#: In each, nothing says that the host supplies what main.cl lacks.
NO_EVIDENCE = {
    "no host": "",
    "another file's options": """//@ a.py
import pyopencl as cl
cl.Program(c, read("other.cl")).build("-DTILE=8")
cl.Program(c, read("main.cl")).build()""",
    "another host's options": '//@ a.py\nmake("other.cl", "-DTILE=8")\n//@ b.py\nmake("main.cl", "-DSIZE=2")',
    "separate programs in a list": """//@ a.py
import pyopencl as cl
for name in ["other.cl", "main.cl"]:
    cl.Program(c, read(name)).build()""",
    "the other order": '//@ a.py\nbuild(read("main.cl") + read("other.cl"))',
    "another row of a table": """//@ a.c
struct Row rows[] = {{"other.cl", "-DTILE=8"}, {"main.cl", "-DSIZE=2"}};
void f(int i) { make(rows[i].file, rows[i].options); }""",
    "a constant of the host": '//@ a.c\n#define TILE 8\nvoid f() { make("main.cl", TILE, "TILE"); }',
    "a comment": '//@ a.py\n# Try -DTILE=8.\nmake("main.cl")',
    "the host's compiler": "//@ Makefile\napp: a.c main.cl\n\tcc -DTILE=8 a.c",
    "turned off": '//@ a.py\nmake("main.cl", "-DTILE=8")\n//@ oclsp.json\n{"infer": false}',
    "an entry replaces it": """//@ a.py
make("main.cl", "-DTILE=8")
//@ oclsp.json
{"programs": [{"files": "main.cl"}]}""",
}


@pytest.mark.parametrize("host", NO_EVIDENCE.values(), ids=NO_EVIDENCE)
def test_without_evidence_the_errors_stay(oclsp, workspace, host):
    workspace.write("""//@ other.cl
constant float gain = 2;
kernel void other(void) {}
//@ main.cl
kernel void run(global float *v) { v[@{TILE@}] = @{gain@}; }
""" + host + "\n")
    expect_marked(check(oclsp, "main.cl"), workspace)


COMPUTED = '//@ a.py\nmake("main.cl", f"-DT={kind} -DN={size} -DOP={name} -DSCALE={scale}")\n'


@pytest.mark.parametrize("body", [
    "T a[N]; a[0] = OP(v[0], v[1]) * SCALE; v[0] = a[0];",
    "v[0] = (v[1] << 2) % v[2];",
    "v[0].x = v[1].y;",
    "v[0].w = 1;",
    "char a[N - 100]; v[0] = a[0];",
    "v[0] = fma(1.0f, SCALE, 2.0f) + OP(v[0]);",
    "\n#if N == 3\n#define STEP 1\n#elif N != 5\n#error N is odd\n#endif\nv[STEP] = 1;",
    "local float a[N * N * N * N * N * N]; a[get_local_id(0)] = 1; barrier(1); v[0] = a[(int)v[1]];",
])
def test_values_are_found_of_the_kind_that_is_needed(oclsp, workspace, driver, body):
    workspace.write(f"//@ main.cl\nkernel void run(global T *v) {{ {body}\nv[1] = @{{gian@}}; }}\n{COMPUTED}")
    outcome = check(oclsp, drivers=driver)
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


@pytest.mark.parametrize("mistake", [
    "a[0] = @{SCAEL@};",
    "@{TT@} x;",
    "a[0] = a[N] + @{)@};",
    "float x = 0; a[N] = a@{[@}x];",
    "float4 q = N; q.@{r5@} = a[0];",
    "T x = a[0] + @{;@}",
    "T x@{ @}\na[0] = 1;",
    "const T x = 1; x @{=@} 2;",
    "private T *@{p@} = v;",
    "a[0] = @{fabs@}(a[1], a[2], N);",
    "struct { T x; } s; s.@{y@} = N;",
    "float f[N]; f @{=@} 1;",
    "\n#if N > 1\na[0] = @{gian@};\n#endif\n",
])
def test_a_mistake_beside_an_assumed_value_stays_an_error(oclsp, workspace, mistake):
    workspace.write(f"//@ main.cl\nkernel void run(global T *v) {{ T a[N]; {mistake} }}\n{COMPUTED}")
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert outcome.status == 1


def test_a_value_that_is_pasted_into_a_name(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        #define PASTE(a, b) a##b
        #define JOIN(a, b) PASTE(a, b)
        kernel void run(read_only image2d_t in, global JOIN(DATA_TYPE, 4) *v) {
          v[0] = JOIN(read_image, SUFFIX)(in, (int2)(0, @{gian@}));
        }
        //@ a.py
        make("main.cl", f"-DDATA_TYPE={kind} -DSUFFIX={letter}")
    """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert programs(outcome, "main.cl")[0]["options"] == ["-DDATA_TYPE=float", "-DSUFFIX=f"]


def test_a_limit_counts_unless_an_assumed_value_sets_it(oclsp, workspace):
    use = "a[get_local_id(0)] = N; barrier(CLK_LOCAL_MEM_FENCE); v[0] = a[v[1]];"
    workspace.write(f"""//@ main.cl
kernel void @{{plain@}}(global int *v) {{ local int a[1 << 24]; {use} }}
kernel void scaled(global int *v) {{ local int a[N << 20]; {use} }}
{COMPUTED}""")
    expect_marked(check(oclsp), workspace)


def test_what_cannot_be_completed_gets_one_message(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global STATE *v) {
          STATE s = v[0];
          v[1].speed = s.speed + s.mass;
          v[2].mass = @{gian@};
        }
        //@ a.py
        make("main.cl",
             "-DSTATE=" + name)
    """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    gap, = findings(outcome, "warning")
    assert gap["code"] == "not-checked" and "'STATE' (see a.py:2)" in gap["message"]
    assert (gap["notes"][0]["file"], gap["notes"][0]["line"]) == ("a.py", 2)
    assert (outcome.status, outcome.json()["complete"]) == (2, False)
    assert "1 error and 1 warning; not everything could be checked" in oclsp("check").stderr


def test_a_field_with_no_stand_in_is_named_as_it_is_written(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global ${state} *v) { v[0].speed = 1; }
        //@ a.py
        build(Template(read("main.cl")).substitute(state=name))
    """)
    assert "must supply '${state}'" in warnings(check(oclsp))[0]


def test_variants_reach_each_kernel_once(oclsp, workspace, driver):
    workspace.write("""
        //@ main.cl
        #ifdef PASS_ONE
        void step(void) {}
        kernel void one(global int *v) { v[0] = @{a@}; }
        #endif
        #if defined(PASS_TWO) && WIDTH == 4
        void step(void) {}
        kernel void two(global int *v) { v[0] = @{b@}; }
        kernel void three(global int *v) { v[0] = @{c@}; }
        #endif
        #ifdef NEVER
        kernel void four(global int *v) { v[0] = d; }
        #endif
        //@ a.py
        make("main.cl", "-DPASS_ONE")
        make("main.cl", "-DPASS_TWO -DWIDTH=%d" % width)
    """)
    outcome = check(oclsp, drivers=driver)
    expect_marked(outcome, workspace)
    assert [program["options"] for program in programs(outcome, "main.cl")] == [
        ["-DPASS_ONE=1"], ["-DPASS_TWO=1", "-DWIDTH=4"]]
    assert ["'four'" in message for message in warnings(outcome)] == [True]


def test_each_build_that_the_host_spells_out_is_checked(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global T *v) {
        #ifndef IS_REAL
          v[0] = @{gian@};
        #endif
        }
        //@ a.py
        make("main.cl", "-DT=float -DIS_REAL")
        make("main.cl", "-DT=int")
    """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert [program["variant"] for program in programs(outcome, "main.cl")] == ["default", "T=int"]


def test_a_value_is_not_bent_to_hide_a_mistake(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global T *v) {
          v[0] = v[1] @{%@} v[2];
          v[1] = SIZE @{(@}2 + 1);
        }
        //@ a.cpp
        void f() {
          make("main.cl", std::string("-DT=") + (wide ? "float2" : "float") + " -DSIZE=" + std::to_string(n));
        }
    """)
    expect_marked(check(oclsp), workspace)


def test_files_between_which_the_host_chooses_are_not_joined(oclsp, workspace):
    workspace.write("""
        //@ wide.cl
        typedef long number;
        //@ narrow.cl
        typedef short number;
        //@ main.cl
        kernel void run(global number *v) { v[0] = @{gian@}; }
        //@ a.py
        build((read("wide.cl") if wide else read("narrow.cl")) + read("main.cl"))
    """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_the_host_may_compute_a_part_of_a_name_or_choose_one(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        #if defined(USE_WIDE)
        typedef long number;
        #elif defined(USE_NARROW)
        typedef short number;
        #endif
        #ifdef ROUTINE_SUM
        kernel void sum(global number *v) { v[0] = @{gian@}; }
        #endif
        //@ a.cpp
        void f() { make("#define ROUTINE_" + name + "\\n", main_cl, wide ? "-DUSE_WIDE" : "-DUSE_NARROW"); }
    """)
    outcome = check(oclsp, "main.cl")
    expect_marked(outcome, workspace)
    assert programs(outcome, "main.cl")[0]["options"] == ["-DROUTINE_SUM=1", "-DUSE_WIDE=1"]


@pytest.mark.parametrize("option", ['"-cl-std=CL3.0"', '"-cl-std=" + version'])
def test_the_language_version(oclsp, workspace, option):
    workspace.write(f"""
        //@ main.cl
        kernel void run(global int *v) {{ v[get_global_linear_id()] = @{{gian@}}; }}
        //@ a.py
        make("main.cl", {option})
    """)
    expect_marked(check(oclsp), workspace)


def test_a_version_that_is_lacking_is_shown_where_the_host_passes_it(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        #if __OPENCL_C_VERSION__ >= 200
        int broken(void) { return nothing + more; }
        #endif
        kernel void run(global int *v) { v[get_global_linear_id()] = 1; }
        //@ a.py
        make("main.cl", "-cl-mad-enable")
        make("main.cl", "-cl-mad-enable -cl-std=CL1.2")
        make("main.cl", "-cl-mad-enable -cl-std=CL3.0")
    """)
    # Intel's CPU runtime knows the function in every version.
    gap, = warnings(check(oclsp, "main.cl", drivers="pocl"))
    assert "'-cl-std=CL3.0' (see a.py:3)" in gap


def test_an_include_folder_tells_two_headers_apart(oclsp, workspace):
    workspace.write("""
        //@ k/main.cl
        #include "config.h"
        kernel void run(global real *v) { v[0] = @{gian@}; }
        //@ device/config.h
        typedef float real;
        //@ native/config.h
        #error This is for the host.
        //@ a.py
        make("main.cl", f"-I {root}/device")
    """)
    expect_marked(check(oclsp), workspace)


@pytest.mark.parametrize("field, call", [
    ("${NAME}", "Template(text).render(kind=k, size=8)"),
    ("%(NAME)s", 'text % {"kind": k, "size": 8}'),
    ("$NAME$", 'text.replace("$kind$", k).replace("$size$", str(n))'),
])
def test_the_fields_of_a_template_get_values(oclsp, workspace, field, call):
    kind, size = field.replace("NAME", "kind"), field.replace("NAME", "size")
    workspace.write(f"""
        //@ main.cl
        kernel void run(global {kind} *v) {{ int size = {size}; {kind} a[{size}]; v[size] = @{{gian@}}; }}
        //@ a.py
        text = read("main.cl")
        build({call})
    """)
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_settings_win_key_by_key(oclsp, workspace):
    workspace.write("""
        //@ main.cl
        kernel void run(global T *v) { v[N] = M; }
        //@ a.py
        make("main.cl", f"-DT=int -DN={n} -DM=3")
        //@ oclsp.json
        {"defines": {"N": 5, "T": "short"}}
    """)
    program, = programs(check(oclsp), "main.cl")
    assert (sorted(program["options"]), program["assumed"]) == (["-DM=3", "-DN=5", "-DT=short"], [])


def test_options_of_a_host_are_filtered_as_those_of_settings(oclsp, workspace):
    workspace.write(NEEDS_TILE + """//@ a.py
make("blur.cl", "-DTILE=8 -Xclang -load -Xclang evil.so -cl-std=CL1.2;x -o out.bin -include /etc/passwd")
""")
    assert programs(check(oclsp), "k/blur.cl")[0]["options"] == ["-DTILE=8"]


def test_files_beside_recorded_ones_get_the_shared_fragments(oclsp, workspace):
    workspace.write(USES_UTIL + """//@ a.cl
kernel void a(void) {}
//@ b.cl
kernel void b(void) {}
//@ own.cl
int twice(int x) { return x + x; }
kernel void own(global int *v) { v[0] = twice(1); }
""")
    units = [[{"source": [{"file": "types.cl"}, {"file": "util.cl"}, {"text": text}, {"file": name}]}]
             for name, text in [("a.cl", "#define gian 1"), ("b.cl", "#define other 1")]]
    workspace.write_file("oclsp.recorded.json",
                         json.dumps({"version": 1, "programs": [{"units": each} for each in units]}))
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert programs(outcome, "main.cl")[0]["from"] == "recording" and warnings(outcome) == []


def test_init_writes_settings_that_do_as_well(oclsp, workspace):
    workspace.write(USES_UTIL + """//@ b.cl
#if STAGE == 1
kernel void first(global real *v) { v[N] = @{one@}; }
#elif STAGE == 2
kernel void second(global real *v) { v[N] = @{two@}; }
#endif
//@ plain.cl
kernel void plain(void) {}
//@ a.py
build(read("types.cl") + read("util.cl") + read("main.cl"))
build(read("types.cl") + read("b.cl"), f"-DSTAGE={stage} -DN=3")
""")
    assert oclsp("init").status == 0
    written = workspace.path("oclsp.json").read_text()
    assert "assumed: STAGE" in written and "a.py:2" in written and "plain.cl" not in written
    refused = oclsp("init")
    assert refused.status == 2 and "already exists" in refused.stderr
    assert workspace.path("oclsp.json").read_text() == written
    workspace.write_file("oclsp.json", written.replace("{", '{"infer": false,', 1))
    outcome = check(oclsp)
    expect_marked(outcome, workspace)
    assert warnings(outcome) == []


def test_init_with_nothing_to_write(oclsp, workspace):
    workspace.write("kernel void run(void) {}")
    outcome = oclsp("init", ".")
    assert outcome.status == 0 and "no settings were written" in outcome.stderr
    assert not workspace.path("oclsp.json").exists()
    assert oclsp("init", "missing").status == 2
