"""Fixtures for tests that run the real oclsp on real drivers.

    def test_a_mistyped_name_is_marked(edit, driver):
        editor = edit("kernel void run(global int *v) { v[0] = @{gain@}; }", drivers=driver)
        editor.expect_marked()

    def test_a_clean_file_passes(oclsp, workspace):
        workspace.write("kernel void run(global int *v) { v[0] = 1; }")
        assert oclsp("check", "main.cl").status == 0

`drivers=` takes a driver, a name, or a list of either, which may be empty. Left out, it is the quickest one
that is installed. `env=` adds environment variables.
"""

import json
import subprocess

import pytest

pytest.register_assert_rewrite("support")

from support.cli import run_oclsp  # noqa: E402
from support.drivers import CACHE, CHECKOUT, DRIVERS, Driver, environment  # noqa: E402
from support.editor import Editor  # noqa: E402
from support.offline import AMD, HAS_COMGR, INTEL, OCLOC  # noqa: E402
from support.skipping import SANITIZED, unavailable  # noqa: E402
from support.faults import LAYER, Faults  # noqa: E402
from support.wine import UNDER_WINE  # noqa: E402
from support.workspace import Workspace  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long tests")
    parser.addoption("--one-driver", action="store_true",
                     help="run each test of all drivers on just one of them, which they take in turns")
    parser.addoption("--libclang", metavar="FILE", help="have oclsp load this libclang")


def repeats_on_other_drivers(items):
    repeats = {}
    for item in items:
        if hasattr(item, "callspec") and (name := item.callspec.params.get("driver")) in DRIVERS:
            others = [index for key, index in item.callspec.indices.items() if key != "driver"]
            repeats.setdefault((item.function, *others), {})[name] = item
    usable = [name for name, driver in DRIVERS.items() if driver.library and not refused_by_sanitizer(driver)]
    for turn, by_driver in enumerate(repeats.values()):
        if usable and by_driver.pop(usable[turn % len(usable)], None):
            yield from by_driver.values()


def pytest_collection_modifyitems(config, items):
    if config.getoption("--one-driver"):
        repeats = set(repeats_on_other_drivers(items))
        config.hook.pytest_deselected(items=list(repeats))
        items[:] = [item for item in items if item not in repeats]
    for item in items:
        if item.get_closest_marker("full") and not config.getoption("--full"):
            item.add_marker(pytest.mark.skip(reason="a long test: run it with --full"))
        if UNDER_WINE and (mark := item.get_closest_marker("not_under_wine")):
            item.add_marker(pytest.mark.skip(reason=f"it needs {mark.args[0]}"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.failed:
        report.sections += [("oclsp", editor.report()) for editor in getattr(item, "editors", [])]


def refused_by_sanitizer(driver):
    return SANITIZED and driver.name == "intel-gpu"


def installed(driver):
    if isinstance(driver, str):
        if UNDER_WINE and driver not in DRIVERS:
            pytest.skip("under Wine the tests use PoCL alone")
        driver = DRIVERS[driver]
    if not driver.library:
        unavailable(f"the driver {driver.name} is not installed: see docs/development.md")
    if refused_by_sanitizer(driver):
        pytest.skip("Intel's GPU runtime loads a library with RTLD_DEEPBIND, which the sanitizers refuse")
    return driver


@pytest.fixture(params=DRIVERS)
def driver(request):
    """Runs the test on each of the six drivers."""
    return installed(request.param)


@pytest.fixture
def quick_driver():
    return installed(next((driver for driver in DRIVERS.values() if driver.library), "pocl"))


@pytest.fixture
def faults(tmp_path):
    """`env=faults.env(...)` makes a driver misbehave."""
    if UNDER_WINE:
        pytest.skip("the layer of faults is built only for Linux")
    if not LAYER.exists():
        unavailable(f"{LAYER} has not been built")
    return Faults(tmp_path)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / ("Área de trabajo 核" if UNDER_WINE else "workspace"))


@pytest.fixture
def own_settings(tmp_path, pytestconfig):
    """own_settings(KEY=VALUE, ...) writes the user's own config.json."""
    def write(**keys):
        if library := pytestconfig.getoption("--libclang"):
            keys.setdefault("libraries", {"libclang": library})
        (tmp_path / "config/oclsp").mkdir(parents=True, exist_ok=True)
        (tmp_path / "config/oclsp/config.json").write_text(json.dumps(keys))
    return write


@pytest.fixture(autouse=True)
def chosen_libclang(request):
    if request.config.getoption("--libclang"):
        request.getfixturevalue("own_settings")()


@pytest.fixture
def offline(request, own_settings):
    """Makes both offline compilers usable, and gives the keys of the user's own settings that do so."""
    if not HAS_COMGR or not OCLOC:
        unavailable("comgr or ocloc is not installed: see docs/development.md")
    only_amd = hasattr(request.node, "callspec") and AMD in request.node.callspec.params.values()
    if SANITIZED and not only_amd:
        pytest.skip("ocloc loads a library with RTLD_DEEPBIND, which the sanitizers refuse")
    keys = {"libraries": {"ocloc": str(OCLOC)}}
    own_settings(**keys)
    return keys


@pytest.fixture(params=[AMD, INTEL])
def target(request, offline):
    """Runs the test on an offline target of each vendor."""
    return request.param


@pytest.fixture
def make_env(request, tmp_path):
    """make_env(drivers, env) gives the isolated environment that the other fixtures run oclsp in."""
    def make(drivers=None, env=None):
        if drivers is None:
            drivers = request.getfixturevalue("quick_driver")
        chosen = [drivers] if isinstance(drivers, (str, Driver)) else drivers
        added = {name: str(value) for name, value in (env or {}).items()}
        return {**environment(tmp_path, map(installed, chosen)), **added}
    return make


@pytest.fixture
def oclsp(workspace, make_env):
    """oclsp(*arguments, drivers=, env=, cwd=, stdin=, timeout=) runs a command in the workspace."""
    def run(*arguments, drivers=None, env=None, cwd=None, **options):
        outcome = run_oclsp(*arguments, env=make_env(drivers, env), cwd=cwd or workspace.root, **options)
        print(f"oclsp {arguments}: {outcome.status}\n{outcome.stdout[-3000:]}\n{outcome.stderr[-3000:]}")
        return outcome
    return run


@pytest.fixture
def start(request, workspace, make_env):
    """start(drivers=, env=, settings=, root=, command=) gives an Editor on the workspace, or on the folder
    `root`. Other arguments go to `Editor.initialize`, which `initialize=False` leaves to the test."""
    editors = request.node.editors = []

    def make(drivers=None, env=None, settings=None, root=None, command=(), initialize=True, **params):
        editor = Editor(Workspace(root) if root else workspace, make_env(drivers, env), command)
        editors.append(editor)
        editor.settings[None] = settings
        if initialize:
            editor.initialize(**params)
        return editor

    yield make
    # An end that the test has waited for is the test's to judge. Any other must be an orderly one.
    unjudged = [editor for editor in editors if editor.process.returncode is None]
    for editor, status in [(editor, editor.stop()) for editor in unjudged]:
        assert status in (0, 1) and "Sanitizer" not in editor.stderr(), editor.report()


@pytest.fixture
def edit(workspace, start):
    """edit(source, open=, ...) writes a marked source, starts an editor as `start` does, and opens the files
    named in `open`: by default the last one."""
    def make(source, open=None, **options):
        files = workspace.write(source)
        editor = start(**options)
        for name in [list(files)[-1]] if open is None else [open] if isinstance(open, str) else open:
            editor.open(name)
        return editor
    return make


@pytest.fixture(scope="session")
def corpus():
    """The folder of real projects, which tests must not change. Only for tests that are marked `full`."""
    folder = CACHE / "corpus"
    CACHE.mkdir(parents=True, exist_ok=True)
    fetched = subprocess.run([CHECKOUT / "tools/corpus", folder], capture_output=True, text=True)
    if fetched.returncode != 0:
        unavailable(f"tools/corpus failed: {fetched.stderr.strip()}")
    return folder
