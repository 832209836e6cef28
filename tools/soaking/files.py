"""The model-written project that the soak edits.

A file is a template in which some lines end in a tag, such as `// body`. An edit gives one such line a new
text, which may have a mistake. Each new text has a number of its own, so that no two builds are alike.
"""

import json
import random
import re

HEADERS = [f"include/part{number}.h" for number in range(10)]
PLAIN = [f"kernels/run{number}.cl" for number in range(28)]
#: Only a host says how to build these, and only the settings give the others their variants.
INFERRED = [f"inferred/tiled{number}.cl" for number in range(4)]
VARIED = [f"varied/sized{number}.cl" for number in range(2)]
VARIANTS = ["TILE=4", "TILE=8"]
KERNELS = PLAIN + INFERRED + VARIED

_LOADS = "".join(f'  compile(context, load("{name}"), options);\n' for name in INFERRED)
#: They stay as they are, and are never opened.
FIXED = {
    "varied/oclsp.json": json.dumps({"programs": [{"files": "*.cl", "matrix": {"TILE": [4, 8]}}]}),
    "inferred/main.c": "void build(cl_context context, int side) {\n  char options[32];\n"
                       '  sprintf(options, "-DTILE=%d", side);\n' + _LOADS + "}\n",
}

_HEADER = """\
#pragma once
// macro
// scope
static int part(int x) {
// result
}
"""

_KERNEL = """\
// scope
int missing(void);
// function
kernel void run(global int *v) {
  int me = part(SIZE);
// body
// lint
}
"""

_STRING = "static int part(int x) { return x; }\n" + _KERNEL.replace("SIZE", "1")
_QUOTED = "".join(f'"{line}\\n"\n' for line in _STRING.splitlines())

_C_CALLS = """\
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 0, 0, "", 0, 0);
  cl_kernel kernel = clCreateKernel(program, "run", 0);
// call
}
"""

HOSTS = {
    "hosts/quoted.c": f"void start(void) {{\nconst char *source =\n{_QUOTED};\n{_C_CALLS}",
    "hosts/raw.cpp": f'void start() {{\nconst char *source = R"(\n{_STRING})";\n{_C_CALLS}',
    "hosts/main.py": f'import pyopencl as cl\nprogram = cl.Program(context, """\n{_STRING}""").build()\n'
                     "# launch\n",
    "hosts/main.rs": f'fn main() {{\nlet queue = ProQue::builder().src(r#"\n{_STRING}"#).build();\n'
                     'queue.kernel_builder("run").arg(&buffer).build();\n}\n',
    "hosts/Main.java": f'class Main {{ void start() {{\nString source = """\n{_STRING}""";\n'
                       + _C_CALLS.replace("&source", "new String[] {source}") + "}\n",
    "hosts/Main.cs": 'class Main { void Start() {\nvar program = new ComputeProgram(context, @"\n'
                     f'{_STRING}");\nprogram.CreateKernel("run");\n}} }}\n',
}

FILES = HEADERS + KERNELS + list(HOSTS)

#: For each tag, the right lines and the wrong ones. `@` stands for the number.
_LINES = {
    "macro": (["#define PART_@ 1"], ["#error stop @"]),
    "scope": (["constant int limit@ = 1;", "typedef struct { int a; float4 b; } Pair@;"],
              ["constant unknown@ limit = 1;"]),
    "result": (["  return x + @;"], ["  return x + unknown@;"]),
    "function": (["int twice@(int x) { return part(x) * 2; }", "kernel void other@(global int *v) {}"],
                 ["int twice@(int x) { return x * unknown; }"]),
    "body": (["  v[get_global_id(0)] = min(me, @);"],
             ["  v[me] = unknown@;", "  v[me] = @ / 0;", "  v[me] = missing() + @;", "  v[em] = @;"]),
    "lint": (["  barrier(CLK_GLOBAL_MEM_FENCE); me = @;"],
             ["  if (get_local_id(0) < 3) barrier(CLK_GLOBAL_MEM_FENCE); me = @;"]),
    "call": (["  clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer@);"],
             ["  clSetKernelArg(kernel, 3, 4, value@);", '  clCreateKernel(program, "rnu", status@);']),
    "launch": (["program.run(queue, (@,), None, buffer)"],
               ["program.run(queue, (@,), None, buffer, buffer)", "program.rnu(queue, (@,), None, buffer)"]),
}
_TAGGED = re.compile(r'^("?)(.*?)((?://|#) (' + "|".join(_LINES) + r"))\b", re.MULTILINE)


def _template(name: str) -> str:
    if name not in KERNELS:
        return HOSTS.get(name, _HEADER)
    header = HEADERS[KERNELS.index(name) % len(HEADERS)]
    return f'#include "../{header}"\n' + _KERNEL.replace("SIZE", "1" if name in PLAIN else "TILE")


def _new_line(tagged: re.Match[str], dice: random.Random) -> str:
    right, wrong = _LINES[tagged[4]]
    code = dice.choice(wrong if dice.random() < 0.15 else right).replace("@", str(dice.randrange(1_000_000)))
    return f"{tagged[1]}{code} {tagged[3]}"


def new_text(name: str, dice: random.Random) -> str:
    return _TAGGED.sub(lambda tagged: _new_line(tagged, dice), _template(name))


def new_edit(text: str, dice: random.Random) -> tuple[str, str]:
    """A line of the text, and what replaces it."""
    tagged = dice.choice(list(_TAGGED.finditer(text)))
    return tagged[0], _new_line(tagged, dice)
