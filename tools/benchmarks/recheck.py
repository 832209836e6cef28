"""`oclsp check` of darktable with its links: with an empty cache, again, and after one file has changed."""

from tests.e2e.support.cli import run_oclsp

from .bench import Bench, print_head, print_row, seconds_for


def run(bench: Bench) -> None:
    folder = bench.copy_of("darktable")
    env = {name: value for name, value in bench.env.items() if name != "OCLSP_NO_CACHE"}

    def check() -> None:
        outcome = run_oclsp("check", env=env, cwd=folder, timeout=3600)
        if outcome.status == 2:
            raise SystemExit(outcome.stdout + outcome.stderr)

    first, second = seconds_for(check), seconds_for(check)
    with open(folder / "sharpen.cl", "a") as file:
        file.write("__constant int added = 1;\n")
    changed = seconds_for(check)
    print("Seconds for `oclsp check` of darktable.\n")
    print_head("First", "Second", "First ÷ second", "After a change of `sharpen.cl`")
    print_row(f"{first:.2f}", f"{second:.2f}", f"{first / second:.0f}", f"{changed:.2f}")
