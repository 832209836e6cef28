"""Helix and Emacs, each in a terminal with just the set-up that the documentation gives."""

import shutil
from pathlib import Path

from rigs import GOOD_KERNEL, program, terminal, first_on_path
from support.drivers import CHECKOUT

COMPLAINT = "undeclared identifier 'gian'"


def test_helix_shows_an_unsaved_mistake_until_it_is_undone(workspace, make_env):
    env = first_on_path(make_env())
    settings = Path(env["XDG_CONFIG_HOME"]) / "helix"
    settings.mkdir()
    shutil.copy(CHECKOUT / "editors/helix/languages.toml", settings)
    workspace.write_file("main.cl", GOOD_KERNEL)

    with terminal([program("hx", "helix"), "main.cl"], workspace.root, env) as helix:
        helix.expect("kernel void run")
        helix.press("f", "1", "\\;", "c", "gian")
        # A key that reaches Helix together with Escape would be read as one key with Alt.
        helix.expect("v[0] = gian;")
        helix.expect("INS")
        helix.press("Escape")
        helix.expect("NOR")
        helix.press("h")
        helix.expect(COMPLAINT)
        helix.press("u")
        helix.expect("v[0] = 1;")
        helix.expect_gone("●")


def test_emacs_shows_an_unsaved_mistake_until_it_is_mended(workspace, make_env):
    workspace.write_file("main.cl", GOOD_KERNEL)
    workspace.write_file(".dir-locals.el", """((nil . ((eglot-workspace-configuration
        . ((:oclsp . (:remotes (:box ["touch" "ran"]) :devices ["box:auto" "auto"])))))))""")
    command = [program("emacs"), "-nw", "-q", "--no-splash", "-f", "package-initialize",
               "-l", CHECKOUT / "editors/emacs/oclsp.el", "main.cl"]

    with terminal(command, workspace.root, first_on_path(make_env())) as emacs:
        emacs.expect("(OpenCL")
        emacs.press("C-e", "M-b", "C-d", "gian")
        emacs.expect("[1 0]")
        emacs.press("M-b")
        emacs.expect(COMPLAINT)
        emacs.press("M-d", "2")
        emacs.expect("[0 0]")
    assert not workspace.path("ran").exists()
