"""What a keystroke and an editor's requests cost, as one line grows tenfold."""

from collections.abc import Callable
from pathlib import Path

from tests.e2e.support.editor import Editor
from tests.e2e.support.processes import descendants
from tests.e2e.support.workspace import Workspace

from .bench import Bench, print_head, print_row
from .scaling import processor_milliseconds

ROUNDS = 3
BEFORE = "#define F(x) x\nint g(int first) { return first; }\n"
AFTER = "\nkernel void run(global int *v) { v[0] = 0; }\n"
WHOLE_FILE = ["semanticTokens/full", "documentSymbol", "foldingRange", "documentLink", "codeLens"]
AT_CURSOR = ["hover", "completion", "signatureHelp", "documentHighlight", "definition"]


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.replace("@", str(number)) for number in range(count))


#: Each makes the line from a count of parts, with the cursor near its end.
LINES: list[tuple[str, Callable[[int], str], int]] = [
    ("A table", lambda n: "/* é */ constant int t[] = {" + "F(123456), " * n + "F(@^1)};", 2000),
    ("Unclosed calls", lambda n: "int f(void) { return " + "g(" * n + "@^g", 5000),
    ("Statements", lambda n: "int f(int x) { " + "x = g(x); " * n + "return @^x; }", 2000),
    ("Fields", lambda n: "typedef struct { " + numbered("int f@; ", n) + "int @^last; } Wide;", 1000),
    ("Enumerators", lambda n: "enum { " + numbered("E@, ", n) + "@^LAST };", 2000),
    ("Functions", lambda n: numbered("int f@(int x) { return g(x); } ", n) + "int @^last(void);", 500),
    ("A condition", lambda n: "#if " + "F(1) + " * n + "@^1\n#endif", 1000),
]


def ask_everything(editor: Editor) -> None:
    document, cursor = editor.document(), editor.at()
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}
    requests = [*((method, document) for method in WHOLE_FILE), *((method, cursor) for method in AT_CURSOR),
                ("inlayHint", {**document, "range": whole}),
                ("selectionRange", {**document, "positions": [cursor["position"]]})]
    for begun in [editor.begin("textDocument/" + method, params) for method, params in requests]:
        assert "result" in editor.response(begun), editor.report()
    editor.settle()


def processor_times(editor: Editor) -> list[float]:
    """Of the server, and of its libclang helper."""
    helpers = [pid for pid in descendants(editor.process.pid)
               if Path(f"/proc/{pid}/comm").read_text() == "oclsp-clang\n"]
    return [processor_milliseconds(editor.process.pid), sum(map(processor_milliseconds, helpers))]


def measure(bench: Bench, line: str) -> list[float]:
    """The least of some rounds, each of which types a letter into the line."""
    editor = bench.start_oclsp(Workspace(bench.scratch / "lines").root)
    editor.initialize(options={"linkOn": "never"})
    editor.open("main.cl", BEFORE + line + AFTER)
    ask_everything(editor)
    rounds = []
    for count in range(1, ROUNDS + 1):
        before = processor_times(editor)
        editor.change("main.cl", BEFORE + line.replace("@^", "@^" + "q" * count) + AFTER)
        ask_everything(editor)
        rounds.append([now - then for now, then in zip(processor_times(editor), before)])
    editor.stop()
    return [min(times) for times in zip(*rounds)]


def run(bench: Bench) -> None:
    print_head("Line", "kB", "Server ms", "Ratio", "`oclsp-clang` ms", "Ratio")
    for name, make, count in LINES:
        short, long = make(count), make(10 * count)
        cells = [f"{len(short) / 1000:.0f} → {len(long) / 1000:.0f}"]
        for small, large in zip(measure(bench, short), measure(bench, long)):
            cells += [f"{small:.0f} → {large:.0f}", f"{large / small:.1f}" if small > 0 else ""]
        print_row(name, *cells)
