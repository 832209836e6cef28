-- :Oclsp check, which fills the quickfix list.
local client = require("oclsp.client")
local system = require("oclsp.system")

local M = {}

local title = "oclsp check"
local group = "oclsp.check"

--- Neovim watches no files on Linux, so these watch the folders that the check has read.
local watchers = {}

local function stop_following()
  vim.api.nvim_create_augroup(group, {})
  for _, watcher in ipairs(watchers) do
    watcher:close()
  end
  watchers = {}
end

--- A check ends while the user is at work, so its list opens without taking the cursor.
local function open_list()
  local window = vim.api.nvim_get_current_win()
  vim.cmd.cwindow()
  if vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

local function watch(folder)
  local watcher = assert(vim.uv.new_fs_event())
  table.insert(watchers, watcher)
  watcher:start(folder, {}, vim.schedule_wrap(function(_, name)
    client.file_changed(name and vim.fs.joinpath(folder, name) or folder)
  end))
end

--- Shows the server's diagnostics in a new list, and keeps that list in step with them. Returns the
--- function that does so.
local function follow(server)
  stop_following()
  local namespace = vim.lsp.diagnostic.get_namespace(server.id)
  local function items()
    return vim.diagnostic.toqflist(vim.diagnostic.get(nil, { namespace = namespace }))
  end

  local shown = items()
  vim.fn.setqflist({}, " ", { title = title, items = shown })
  local id = vim.fn.getqflist({ id = 0 }).id
  local pending = false
  local function update()
    pending = false
    local now = items()
    if not vim.deep_equal(now, shown) then
      shown = now
      local index = math.min(vim.fn.getqflist({ id = id, idx = 0 }).idx, #now)
      vim.fn.setqflist({}, "r", { id = id, items = now, idx = index > 0 and index or nil })
    end
  end
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = group,
    callback = function()
      if not pending then
        pending = true
        vim.schedule(update)
      end
    end,
  })
  return update
end

--- The server checks its folders with the buffers, settings and picks, and says how that went.
function M.workspace(root)
  client.start(root, function(server)
    vim.notify("oclsp is checking the workspace. :Oclsp cancel stops it.")
    local update = follow(server)
    local params = { command = "oclsp.checkWorkspace" }
    server:request("workspace/executeCommand", params, function(failure, summary)
      if failure then
        return vim.notify("oclsp: " .. failure.message, vim.log.levels.ERROR)
      end
      vim.iter(summary.folders):each(watch)
      update()
      open_list()
    end)
  end)
end

function M.cancel()
  client.ask("cancelWorkspaceCheck", {}, function()
    open_list()
  end)
end

function M.clear()
  client.ask("clearWorkspaceCheck", {}, function()
    vim.schedule(stop_following)
  end)
end

--- oclsp counts characters, and the quickfix list counts bytes.
local function byte_column(path, diagnostic)
  local readable, lines = pcall(vim.fn.readfile, path, "", diagnostic.line)
  local line = readable and lines[diagnostic.line]
  return line and vim.str_byteindex(line, "utf-32", diagnostic.column - 1, false) + 1 or diagnostic.column
end

local function show_report(root, result)
  local parsed, report = pcall(vim.json.decode, result.stdout, { luanil = { object = true } })
  local items = vim.tbl_map(function(diagnostic)
    local path = diagnostic.file and system.resolve(root, diagnostic.file)
    return {
      filename = path,
      lnum = diagnostic.line,
      col = path and byte_column(path, diagnostic),
      type = diagnostic.severity:sub(1, 1),
      text = diagnostic.message,
    }
  end, parsed and report.diagnostics or {})
  vim.fn.setqflist({}, " ", { title = title, items = items })
  open_list()
  if result.code > 1 or result.signal ~= 0 then
    vim.notify("oclsp could not check everything. " .. vim.trim(result.stderr), vim.log.levels.ERROR)
  elseif #items == 0 then
    vim.notify("oclsp found no problems.")
  end
end

--- Paths and flags are for the command line, which reads the saved files.
function M.command_line(root, arguments)
  local command = { client.program(), "check", "--format=json" }
  local names_device = table.concat(arguments, " "):find("--device", 1, true)
  for _, device in ipairs(not names_device and client.status and client.status.devices or {}) do
    table.insert(command, "--device=" .. device.selector)
  end
  vim.notify("oclsp is checking " .. root)
  vim.system(vim.list_extend(command, arguments), { cwd = root }, vim.schedule_wrap(function(result)
    show_report(root, result)
  end))
end

return M
