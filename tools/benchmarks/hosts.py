"""What a keystroke in a host's string costs, beside the same one in a kernel file."""

import json

from .bench import Bench, print_head, print_row, summary
from .edits import summaries, time_server
from .inputs import SMALL_KERNEL, Edit

HOST_LINES = 5000
ANCHOR = "get_global_id(1)"


def padded(text: str, function: str) -> str:
    count = (HOST_LINES - text.count("\n")) // function.count("\n")
    return text + "".join(function.replace("@", str(number)) for number in range(count))


def hosts() -> dict[str, str]:
    in_f_string = SMALL_KERNEL.replace("{", "{{").replace("}", "}}").replace("2.0f * sigma",
                                                                             "{spread} * sigma")
    in_literals = "\n".join(json.dumps(line + "\n") for line in SMALL_KERNEL.splitlines())
    return {
        "blur.cl": SMALL_KERNEL,
        "host.py": padded(f'import pyopencl as cl\n'
                          f'program = cl.Program(context, f"""{in_f_string}""").build()\n'
                          "program.blur(queue, size, None, a, b, width, radius)\n",
                          'def step@(values, name):\n    total = sum(value * @ for value in values)\n'
                          '    if total > 10:\n        print(f"{name}: {total}")\n    return total\n'),
        "host.cpp": padded(f"const char *source = {in_literals};\n",
                           "int step@(const std::vector<int> &values) {\n  int total = 0;\n"
                           "  for (int value : values) total += value * @;\n  return total;\n}\n"),
    }


def run(bench: Bench) -> None:
    print("Milliseconds for an error to appear, and to clear: median (95th percentile).\n")
    print_head("File", "Lines", "oclsp", "Own share")
    for name, text in hosts().items():
        folder = bench.scratch / f"in-{name}"
        folder.mkdir()
        (folder / name).write_text(text)
        [waits] = time_server(bench.start_oclsp(folder), [Edit(name, ANCHOR)], bench)
        print_row(name, str(text.count("\n")), summaries(waits),
                  summary([wait.own for wait in waits[True] + waits[False]]))
