"""`oclsp check --no-link` on darktable beside a bare loop of clCompileProgram, with start-up in both."""

import json
from statistics import median

from bare_driver import BareDriver, example_options
from tests.e2e.support.cli import run_oclsp

from .bench import Bench, print_head, print_row, seconds_for


def run(bench: Bench) -> None:
    folder = bench.copy_of("darktable")
    options = f"-I {folder} {example_options('darktable', folder)}"
    files = sorted(folder.glob("*.cl"))
    # Each file is built by itself on both sides, also one that another includes.
    (folder / "oclsp.json").write_text(json.dumps({"programs": [{"files": [path.name for path in files]}]}))

    def bare() -> None:
        with BareDriver(folder, bench.env) as driver:
            for path in files:
                driver.compile(path.read_bytes(), options)

    def check(jobs: int) -> None:
        outcome = run_oclsp("check", "--no-link", f"--jobs={jobs}", f"--options={options}",
                            env=bench.env, cwd=folder)
        if outcome.status == 2:
            raise SystemExit(outcome.stdout + outcome.stderr)

    rounds = [(seconds_for(bare), seconds_for(lambda: check(1)), seconds_for(lambda: check(2)))
              for _ in range(bench.options.bare_rounds)]
    loop, one, two = (median(times[column] for times in rounds) for column in range(3))
    print(f"Median seconds for {len(files)} files.\n")
    print_head("Bare loop", "One job", "Two jobs", "One job ÷ bare", "One job ÷ two")
    print_row(f"{loop:.2f}", f"{one:.2f}", f"{two:.2f}", f"{one / loop:.2f}", f"{one / two:.2f}")
