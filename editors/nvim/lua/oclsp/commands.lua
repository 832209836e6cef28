-- The subcommands of :Oclsp.
local check = require("oclsp.check")
local client = require("oclsp.client")
local code = require("oclsp.code")
local files = require("oclsp.files")
local findings = require("oclsp.findings")

local M = {}
local commands = {}

local function current_root()
  local path = vim.api.nvim_buf_get_name(0)
  return (path == "" or vim.bo.buftype ~= "") and vim.fn.getcwd() or files.root_of(path)
end

local function close_with_q()
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = true, desc = "Close this window" })
end

--- Shows text in a new window. It sets 'syntax' and no 'filetype', so that no server attaches.
local function show(title, text, syntax)
  local name = "oclsp://" .. title
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\r?\n", { trimempty = true }))
  vim.api.nvim_open_win(buffer, true, { split = "below" })
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].syntax = syntax
  close_with_q()
end

local function run_in_terminal(arguments, folder, on_exit)
  if vim.fn.executable(client.program()) == 0 then
    return client.warn_if_missing()
  end
  vim.cmd("botright new")
  vim.bo.bufhidden = "wipe"
  vim.fn.jobstart({ client.program(), unpack(arguments) }, { term = true, cwd = folder, on_exit = on_exit })
  close_with_q()
end

--- Offers `choices`, each with a label, and an action or the arguments for the server's `command`.
local function pick(prompt, command, choices)
  vim.ui.select(choices, {
    prompt = prompt,
    format_item = function(choice)
      return (choice.current and "* " or "  ") .. choice.label
    end,
  }, function(choice)
    if choice and choice.action then
      choice.action()
    elseif choice then
      client.ask(command, choice.arguments)
    end
  end)
end

local function add_target(devices)
  client.pick_target("Also build for:", function(target)
    local selectors = vim.iter(devices):map(function(device)
      return device.inUse and device.selector or nil
    end):totable()
    client.ask("selectDevices", vim.list_extend(selectors, { target }))
  end)
end

function commands.device(selectors)
  if #selectors > 0 then
    return client.ask("selectDevices", selectors)
  end
  client.ask("listDevices", {}, function(result)
    local choices = vim.tbl_map(function(device)
      local label = ("%s · %s"):format(device.shortLabel, device.products or device.type)
      return { label = label, current = device.inUse, arguments = { device.selector } }
    end, result.devices)
    if #choices == 0 then
      vim.notify("oclsp found no OpenCL device. :Oclsp doctor says why.", vim.log.levels.WARN)
    else
      table.insert(choices, { label = "All devices", arguments = { "all" } })
    end
    table.insert(choices, {
      label = "Add a GPU that is not here…",
      action = function()
        add_target(result.devices)
      end,
    })
    table.insert(choices, { label = "Let the settings choose", arguments = {} })
    pick("Build on:", "selectDevices", choices)
  end)
end

function commands.variant(words)
  if #words > 0 then
    return client.ask("selectVariant", { table.concat(words, " ") })
  end
  client.ask("listVariants", { vim.uri_from_bufnr(0) }, function(result)
    local none_selected = type(result.selected) ~= "string" or result.selected == ""
    local choices = { { label = "All variants", current = none_selected, arguments = {} } }
    for _, name in ipairs(result.variants) do
      table.insert(choices, { label = name, current = name == result.selected, arguments = { name } })
    end
    pick("Check:", "selectVariant", choices)
  end)
end

function commands.log()
  client.ask("showBuildLog", { vim.uri_from_bufnr(0) }, function(result)
    show("build log", result.text, "")
  end)
end

function commands.source()
  client.ask("showDriverSource", { vim.uri_from_bufnr(0) }, function(result)
    show("source that the driver got", result.text, "opencl")
  end)
end

commands.code = code.show

function commands.restart()
  client.ask("restartWorkers", {})
end

function commands.doctor()
  run_in_terminal({ "doctor" }, current_root())
end

function commands.record(host)
  if #host == 0 then
    return vim.notify("Name the host program, as in :Oclsp record ./my-app", vim.log.levels.WARN)
  end
  local folder = vim.fn.getcwd()
  run_in_terminal({ "record", "--", unpack(host) }, folder, function()
    client.file_changed(vim.fs.joinpath(folder, "oclsp.recorded.json"))
  end)
end

local function diagnose(name, flags, host)
  if #host == 0 then
    return vim.notify(("Name the host program, as in :Oclsp %s ./my-app"):format(name), vim.log.levels.WARN)
  end
  local folder, report = vim.fn.getcwd(), vim.fn.tempname()
  local show_report = findings.expect(folder)
  local arguments = { "diagnose", "--format=json", "--output=" .. report, unpack(flags) }
  run_in_terminal(vim.list_extend(arguments, { "--", unpack(host) }), folder, function()
    -- If there is no report, the terminal says why.
    if vim.fn.getfsize(report) > 0 then
      show_report(vim.fn.readblob(report))
    end
    vim.fn.delete(report)
  end)
end

function commands.diagnose(host)
  diagnose("diagnose", {}, host)
end

function commands.sanitize(host)
  diagnose("sanitize", { "--sanitize" }, host)
end

commands.forget = findings.clear

function commands.check(arguments)
  if vim.fn.executable(client.program()) == 0 then
    client.warn_if_missing()
  elseif #arguments > 0 then
    check.command_line(current_root(), arguments)
  else
    check.workspace(current_root())
  end
end

commands.cancel = check.cancel
commands.clear = check.clear

local function command_names()
  return vim.fn.sort(vim.tbl_keys(commands))
end

function M.run(words)
  local command = commands[words[1] or "device"]
  if not command then
    local message = "There is no :Oclsp %s. Try one of: %s."
    return vim.notify(message:format(words[1], table.concat(command_names(), ", ")), vim.log.levels.ERROR)
  end
  command(vim.list_slice(words, 2))
end

--- Completion cannot wait for a callback. Listing them takes a few tenths of a second the first time.
local function offline_selectors()
  local server = client.get()
  local params = { command = "oclsp.listOfflineTargets", arguments = {} }
  local answer = server and server:request_sync("workspace/executeCommand", params, 3000)
  return vim.tbl_map(function(target)
    return target.selector
  end, vim.tbl_get(answer or {}, "result", "devices") or {})
end

function M.complete(lead, line)
  local command = line:match("Oclsp%s+(%S+)%s")
  if vim.list_contains({ "record", "diagnose", "sanitize", "check" }, command) then
    return vim.fn.getcompletion(lead, "file")
  end
  local words = ({ device = { "auto", "all", "gpu", "cpu" }, code = { "gpu", "ptx", "sass" } })[command]
  words = not command and command_names() or words and vim.list_extend(words, offline_selectors()) or {}
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
