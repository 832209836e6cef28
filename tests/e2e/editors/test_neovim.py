"""Headless Neovim with nothing but the plugin, driven by keys and commands."""

import os
import shutil
from pathlib import Path

import pynvim
import pytest
from rigs import (BROKEN_KERNEL, GOOD_KERNEL, HOSTS, LINTS, PROJECT, RUNS, TWO_DRIVERS, first_on_path,
                  program, wait_for)
from support.drivers import BIN, CHECKOUT
from support.offline import LARGE_REDUCTION

PLUGIN = CHECKOUT / "editors/nvim"
KEEP_NOTICES = "lua Notices = {}; vim.notify = function(text) table.insert(Notices, text) end"


class Neovim:
    def __init__(self, folder, env):
        variables = [f"{name}={value}" for name, value in env.items()]
        self.api = pynvim.attach("child", argv=[
            "env", "-i", "-C", str(folder), *variables, program("nvim", "nvim"), "--embed", "--headless",
            "--clean", "-n", "--cmd", f"lua vim.opt.runtimepath:prepend([[{PLUGIN}]])",
            "--cmd", KEEP_NOTICES])
        self.command = self.api.command
        self.lua = self.api.exec_lua

    def type(self, keys):
        self.api.feedkeys(self.api.replace_termcodes(keys), "tx")

    def open(self, name):
        self.command(f"edit {name}")
        wait_for(lambda: "oclsp" in self.servers())

    def servers(self):
        return self.lua("""return vim.tbl_map(function(client) return client.name end,
                                              vim.lsp.get_clients({ bufnr = 0 }))""")

    def errors(self, name):
        """The marked text and the message of each error."""
        return self.lua("""
            local buffer = vim.fn.bufnr("^" .. ... .. "$")
            return vim.tbl_map(function(it)
              local line = vim.api.nvim_buf_get_lines(buffer, it.lnum, it.lnum + 1, false)[1] or ""
              return { line:sub(it.col + 1, it.end_col), it.message }
            end, vim.diagnostic.get(buffer, { severity = "ERROR" }))""", name)

    def expect_error(self, name, words):
        """Returns the marked text."""
        errors = wait_for(lambda: self.errors(name), lambda seen: any(words in text for _, text in seen))
        return next(marked for marked, text in errors if words in text)

    def expect_clean(self, name):
        wait_for(lambda: self.errors(name), lambda seen: not seen)

    def expect_status(self, words):
        wait_for(lambda: self.lua("return require('oclsp').status()"), lambda seen: words in seen)

    def expect_shown(self, words):
        """Waits for the words in any window, and returns that window's text."""
        def find():
            texts = ["\n".join(window.buffer[:]) for window in self.api.windows]
            return [text for text in texts if words in text] or texts
        return wait_for(find, lambda texts: words in texts[0])[0]

    def expect_notice(self, words):
        wait_for(lambda: self.lua("return Notices"), lambda seen: any(words in text for text in seen))

    def pick(self, command, words):
        self.lua("""
            local words = ...
            vim.ui.select = function(choices, options, done)
              done(vim.iter(choices):find(function(it) return options.format_item(it):find(words) end))
            end""", words)
        self.command(command)

    def expect_quickfix(self, *names):
        wait_for(lambda: self.api.eval("map(getqflist(), {_, it -> fnamemodify(bufname(it.bufnr), ':t')})"),
                 lambda seen: sorted(seen) == sorted(names))

    def quit(self):
        self.api.quit()
        self.api.close()


@pytest.fixture
def neovim(workspace, make_env):
    started = []

    def start(drivers=None, env=None):
        started.append(Neovim(workspace.root, env or first_on_path(make_env(drivers))))
        return started[-1]

    yield start
    for editor in started:
        editor.quit()


def test_kernels_are_told_from_lisp(neovim, workspace):
    editor = neovim([])
    for number, (text, filetype) in enumerate([
        (GOOD_KERNEL, "opencl"), ("", "opencl"), ("// (a note)\n", "opencl"), ("#pragma once\n", "opencl"),
        ('R"(\n' + GOOD_KERNEL + ')"\n', "opencl"), ("\ufeff" + GOOD_KERNEL, "opencl"),
        ("\n(defun kernel (x) x)\n", "lisp"), (";;; kernel void\n", "lisp"), ("#| note |#\n", "lisp"),
    ]):
        editor.command(f"edit {workspace.write_file(f'{number}.cl', text)}")
        assert editor.api.eval("&filetype") == filetype, text
    assert editor.servers() == []


def test_opencl_is_highlighted_and_the_help_opens(neovim, workspace):
    workspace.write("kernel void run(global float4 *v) { barrier(CLK_LOCAL_MEM_FENCE); return; }")
    editor = neovim([])
    editor.command("edit main.cl")
    line = editor.api.current.line
    for word, group in [("global", "openclQualifier"), ("float4", "openclType"), ("return", "cStatement"),
                        ("barrier", "openclFunction"), ("CLK_", "openclConstant")]:
        assert editor.api.eval(f"synIDattr(synID(1, {line.index(word) + 1}, 1), 'name')") == group
    editor.command("help oclsp")
    editor.expect_shown(":Oclsp device")


def test_typing_hovering_and_saving(neovim, workspace):
    workspace.write(PROJECT)
    editor = neovim(TWO_DRIVERS)
    editor.open("main.cl")
    editor.expect_status("PoCL")
    wait_for(lambda: editor.lua("return #vim.lsp.codelens.get({ bufnr = 0 })"))

    editor.type("3GK")
    editor.expect_shown("PoCL")
    editor.type("4Gov[1] = gian;<Esc>")
    assert editor.expect_error("main.cl", "undeclared identifier") == "gian"
    editor.type("ccv[1] = missing(1);<Esc>")
    editor.expect_clean("main.cl")
    editor.command("write")
    assert editor.expect_error("main.cl", "missing") == "missing"

    editor.command("Oclsp source")
    editor.expect_shown("float scale(float x)")
    editor.type("q")
    editor.command("Oclsp log")
    editor.expect_shown("Cannot find symbol missing")


def test_picking_a_device_or_a_variant_changes_the_diagnostics(neovim, workspace):
    workspace.write(PROJECT)
    editor = neovim(TWO_DRIVERS)
    editor.open("old.cl")
    editor.pick("Oclsp device", "Oclgrind")
    editor.expect_error("old.cl", "too old")
    editor.expect_status("Oclgrind")
    editor.command("Oclsp device portable")
    editor.expect_clean("old.cl")
    editor.command("Oclsp device abacus")
    editor.expect_notice("abacus")

    editor.open("tile.cl")
    editor.expect_error("tile.cl", "too wide")
    editor.pick("Oclsp variant", "narrow")
    editor.expect_clean("tile.cl")
    editor.expect_status("narrow")


def expect_a_header_to_reach_its_includer(editor, kernel):
    editor.open(kernel)
    editor.open("common.h")
    assert editor.api.eval("&filetype") == "cpp"
    editor.type("Goconstant int planted = gian;<Esc>")
    assert editor.expect_error("common.h", "undeclared identifier") == "gian"
    assert "common.h" in editor.expect_error(kernel, "gian")
    editor.type("u")
    editor.expect_clean("common.h")
    editor.expect_clean(kernel)


def test_an_unsaved_header_reaches_its_includer(neovim, workspace):
    workspace.write(PROJECT)
    expect_a_header_to_reach_its_includer(neovim("pocl"), "main.cl")


@pytest.mark.full
def test_an_unsaved_header_of_darktable_reaches_its_includer(neovim, workspace, corpus):
    shutil.copytree(corpus / "darktable", workspace.root, dirs_exist_ok=True)
    expect_a_header_to_reach_its_includer(neovim(), "sharpen.cl")


def test_host_code_is_left_to_clangd(neovim, workspace):
    workspace.write(PROJECT)
    editor = neovim("pocl")
    editor.lua("""vim.lsp.config("clangd", { cmd = { ... }, filetypes = { "cpp" } })
                  vim.lsp.enable("clangd")""", program("clangd-19"))
    editor.command("edit host.cpp")
    assert wait_for(editor.servers) == ["clangd"]

    editor.open("tile.cl")
    editor.expect_error("tile.cl", "too wide")
    editor.open("host.cpp")
    for method in ["hover", "formatting", "completion"]:
        assert editor.lua("""return vim.tbl_map(function(client) return client.name end,
            vim.lsp.get_clients({ bufnr = 0, method = "textDocument/" .. ... }))""", method) == ["clangd"]
    assert editor.errors("host.cpp") == []


@pytest.mark.parametrize("watches", [False, True])
@pytest.mark.parametrize("order", [["host.cpp", "main.cl"], ["main.cl", "host.cpp"]], ids=["before", "after"])
def test_host_code_keeps_its_keys_and_options_without_clangd(neovim, workspace, order, watches):
    workspace.write(PROJECT)
    editor = neovim([])
    editor.lua("""
        vim.lsp.config("oclsp", { capabilities = {
          workspace = { didChangeWatchedFiles = { dynamicRegistration = ... } } } })
        vim.api.nvim_create_autocmd("LspAttach", { callback = function(event)
          local client = vim.lsp.get_client_by_id(event.data.client_id)
          vim.b[event.buf].formats = client:supports_method("textDocument/formatting")
        end })""", watches)
    for name in order:
        editor.command(f"edit {name}")
    editor.open("main.cl")
    editor.expect_status("not checking")

    def taken():
        return editor.api.eval("[&formatexpr, &omnifunc, &tagfunc, string(maparg('K', 'n')), b:formats]")

    assert all("lsp" in value for value in taken()[:3]) and taken()[3] != "''" and taken()[4]
    editor.open("host.cpp")
    assert not any("lsp" in value for value in taken()[:3]) and taken()[3:] == ["''", False]
    editor.command("setlocal textwidth=20")
    editor.type("ggO// <Esc>")
    editor.api.current.line = "// one two three four five six"
    editor.type("gqq")
    assert editor.api.current.buffer[:2] == ["// one two three", "// four five six"]


@pytest.mark.parametrize("name, row", [("run.py", 6), ("run.cpp", 3)])
def test_kernels_in_strings_work_beside_clangd(neovim, workspace, name, row):
    workspace.write(HOSTS)
    editor = neovim()
    editor.lua("""vim.lsp.config("clangd", { cmd = { ... }, filetypes = { "cpp" } })
                  vim.lsp.enable("clangd")""", program("clangd-19"))
    editor.open(name)
    own = ["clangd"] if name == "run.cpp" else []
    wait_for(lambda: sorted(editor.servers()) == [*own, "oclsp"])
    editor.type(f"{row}G0fv")
    wait_for(lambda: "Function" in str(editor.lua("return vim.inspect_pos(0, ... - 1, 10).extmarks", row)))

    def serving(method):
        return sorted(editor.lua("""return vim.tbl_map(function(client) return client.name end,
            vim.lsp.get_clients({ bufnr = 0, method = "textDocument/" .. ... }))""", method))

    assert serving("hover") == [*own, "oclsp"] and serving("formatting") == own
    editor.type("iv[1] = gian; <Esc>")
    assert editor.expect_error(name, "undeclared identifier") == "gian"
    editor.pick("lua vim.lsp.buf.code_action()", "'gain'")
    editor.expect_clean(name)
    editor.type("gg0")
    assert serving("hover") == own
    assert own or editor.api.eval("[&formatexpr, &tagfunc, maparg('K', 'n')]") == ["", "", ""]


def test_other_python_is_left_alone_until_it_has_a_kernel(neovim, workspace):
    editor = neovim()
    workspace.write_file("a.py", "print(1)")
    editor.command("edit a.py")
    assert editor.servers() == []
    editor.api.current.line = f"SOURCE = {BROKEN_KERNEL!r}"
    editor.command("write")
    assert editor.expect_error("a.py", "undeclared identifier") == "gian"


def test_a_fix_works_in_a_header_and_a_lens_shows_the_figures(neovim, workspace):
    workspace.write(PROJECT)
    editor = neovim("pocl")
    editor.open("main.cl")
    wait_for(lambda: "showKernel" in editor.lua("return vim.inspect(vim.lsp.codelens.get({ bufnr = 0 }))"))
    editor.type("3G")
    editor.pick("lua vim.lsp.codelens.run()", "")
    editor.expect_shown("Private memory")

    editor.open("common.h")
    editor.type("Gosize_t last(void) { return get_global_sise(0); }<Esc>")
    editor.expect_error("common.h", "get_global_sise")
    editor.pick("lua vim.lsp.buf.code_action()", "get_global_size")
    editor.expect_clean("common.h")


def test_the_check_uses_the_settings_and_its_list_follows_the_mending(neovim, workspace):
    for name in ["a.cl", "b.cl", "deep/c.cl", "skipped.cl"]:
        workspace.write_file(name, BROKEN_KERNEL)
    editor = neovim()
    editor.lua('vim.lsp.config("oclsp", { settings = { oclsp = { exclude = { "skipped.cl" } } } })')
    editor.command("Oclsp check")
    editor.expect_notice("Checked 3 programs: 3 errors.")
    editor.expect_quickfix("a.cl", "b.cl", "c.cl")
    wait_for(lambda: editor.api.funcs.getqflist({"winid": 0})["winid"])
    editor.command("cclose")

    editor.open("b.cl")
    editor.command("bwipeout")
    editor.open("a.cl")
    editor.command("substitute/gian/1/")
    editor.expect_quickfix("b.cl", "c.cl")
    workspace.write_file("deep/c.cl", GOOD_KERNEL)
    editor.expect_quickfix("b.cl")
    editor.command("Oclsp clear")
    editor.expect_quickfix()


def test_the_check_shows_progress_and_can_be_cancelled(neovim, workspace, make_env, faults):
    workspace.write_file("a.cl", BROKEN_KERNEL)
    workspace.write_file("b.cl", GOOD_KERNEL.replace("run", "faulty"))
    editor = neovim(env=first_on_path(make_env(env=faults.env("compile:hang"))))
    editor.open("a.cl")
    editor.command("Oclsp check")
    editor.expect_status("checked 1 of 2")
    editor.command("Oclsp cancel")
    wait_for(lambda: editor.lua("return require('oclsp.client').status.state") == "idle")
    editor.expect_quickfix("a.cl")


@pytest.mark.parametrize("arguments", ["", "--no-link main.cl"])
def test_the_check_lists_the_place(neovim, workspace, arguments):
    workspace.write("kernel void run(global int *v) { /* é */ v[0] = gian; }")
    editor = neovim()
    editor.command(f"Oclsp check {arguments}")
    [item] = wait_for(editor.api.funcs.getqflist)
    wait_for(lambda: editor.api.funcs.getqflist({"winid": 0})["winid"])
    assert editor.api.eval("&buftype") == "", "the list took the cursor"
    editor.command("cfirst")
    assert "gian" in item["text"] and editor.api.eval("getline('.')[col('.') - 1:]").startswith("gian")


def test_the_doctor_and_health(neovim):
    editor = neovim()
    editor.command("Oclsp doctor")
    editor.expect_shown("oader")
    editor.command("checkhealth oclsp")
    editor.expect_shown("Kernels can be built.")


def test_recording_a_host(neovim, workspace):
    workspace.write(PROJECT)
    neovim("oclgrind").command("Oclsp record /usr/bin/python3 host.py")
    recording = workspace.path("oclsp.recorded.json")
    wait_for(recording.exists)
    assert "RECORDED=1" in recording.read_text()


def test_the_findings_of_a_run_stay_until_their_code_is_edited(neovim, workspace):
    workspace.write(RUNS)
    editor = neovim("oclgrind")
    editor.open("fill.cl")
    editor.command("Oclsp diagnose /usr/bin/python3 run.py 6")
    editor.expect_quickfix("run.py")
    assert editor.expect_error("run.py", "4 does not divide the global size 6").startswith("fill(")

    editor.command("close | Oclsp sanitize /usr/bin/python3 run.py 8")
    editor.expect_quickfix("fill.cl")
    assert editor.errors("run.py") == []
    editor.command("close")
    editor.type("ggO// One.<Esc>yyp")
    wait_for(lambda: [marked for marked, _ in editor.errors("fill.cl")],
             lambda seen: seen == ["values[get_global_id(0)]"])
    assert "run.py:7: the host launches it here" in editor.errors("fill.cl")[0][1]
    editor.type("4GIif (n) <Esc>")
    editor.expect_clean("fill.cl")


def test_a_finding_of_a_run_that_has_no_place_is_told(neovim):
    editor = neovim("oclgrind")
    editor.command("Oclsp diagnose true")
    editor.expect_notice("no OpenCL call was seen")


def test_without_a_device_the_status_says_so(neovim, workspace):
    workspace.write(GOOD_KERNEL)
    editor = neovim([])
    editor.open("main.cl")
    editor.expect_status("not checking")


def test_without_the_program_it_says_what_to_do(neovim, workspace, make_env):
    workspace.write(GOOD_KERNEL)
    folders = [folder for folder in os.get_exec_path() if not (Path(folder) / "oclsp").exists()]
    editor = neovim(env={**make_env([]), "PATH": os.pathsep.join(folders)})
    editor.command("edit main.cl")
    editor.expect_notice("Put it on PATH")
    editor.expect_status("not checking")

    editor.lua("vim.lsp.config('oclsp', { cmd = { ... } })", str(BIN / "oclsp"))
    editor.open("main.cl")


def test_a_structs_twin_is_yanked(neovim, workspace):
    workspace.write(LINTS)
    editor = neovim()
    editor.open("shift.cl")
    wait_for(lambda: editor.lua("return vim.diagnostic.get(0)[1] and vim.diagnostic.get(0)[1].code"))
    editor.pick("lua vim.lsp.buf.code_action()", "C struct")
    editor.expect_notice("copied")
    assert "cl_uchar padding0[15];" in editor.api.funcs.getreg('"')


def test_the_generated_code_follows_the_cursor_and_the_edits(neovim, workspace, offline):
    workspace.write(LARGE_REDUCTION)
    editor = neovim()
    editor.open("main.cl")

    def marked(name):
        return editor.lua("""
            local buffer, namespace = vim.fn.bufnr(...), vim.api.nvim_create_namespace("oclsp.code")
            return vim.tbl_map(function(mark) return vim.fn.getbufoneline(buffer, mark[2] + 1) end,
                               vim.api.nvim_buf_get_extmarks(buffer, namespace, 0, -1, {}))""", name)

    def move(keys):
        editor.type(keys)
        editor.command("doautocmd CursorMoved")

    # The device in use gives no code, so a target is offered.
    move("10G")
    editor.pick("Oclsp code", "RX 6800")
    assert "0x1234" in editor.expect_shown("; fill on amd@gfx1030")
    assert any("0x1234" in line for line in marked("generated code"))
    editor.command("s/4660/22136/ | doautocmd TextChanged")
    editor.expect_shown("0x5678")
    editor.command("s/22136/gian/ | doautocmd TextChanged")
    assert "0x5678" in editor.expect_shown("This code is out of date")
    editor.command("s/gian/1/")

    move("5G")
    editor.command("Oclsp code intel@dg2")
    editor.expect_shown("; reduce on intel@dg2")
    move("<C-w>l/^ *mad <CR>")
    editor.type("<CR>")
    assert editor.api.current.line == "  return x * 3.25f + 1.5f;"
    move("<C-w>l")
    assert marked("scale.h") == ["  return x * 3.25f + 1.5f;"]
    editor.type("q")
    assert marked("scale.h") == [] and len(editor.api.windows) == 1


def test_a_target_is_added_from_the_picker_and_completed(neovim, workspace, offline):
    workspace.write(GOOD_KERNEL)
    editor = neovim("pocl")
    editor.open("main.cl")
    editor.expect_status("PoCL")
    editor.lua("""vim.ui.select = function(choices, options, done)
        done(vim.iter(choices):find(function(it)
          return options.format_item(it):find("not here") or options.format_item(it):find("A%-series %(Alch")
        end))
      end""")
    editor.command("Oclsp device")
    editor.expect_status("(PoCL), intel@dg2 (offline)")
    assert "amd@gfx1030" in editor.api.funcs.getcompletion("Oclsp code amd@gfx10", "cmdline")
