-- Joins Neovim's LSP client to oclsp. One server serves all projects, since each would hold a device.
local files = require("oclsp.files")
local hosts = require("oclsp.hosts")

local M = {}

--- The latest oclsp/status notification.
M.status = nil

local function is_c(buffer)
  local filetype = vim.bo[buffer].filetype
  return filetype == "c" or filetype == "cpp"
end

--- The running client, if there is one.
function M.get()
  return vim.iter(vim.lsp.get_clients({ name = "oclsp" })):find(function(client)
    return not client:is_stopped()
  end)
end

--- The oclsp program, for its other commands.
function M.program()
  local cmd = vim.lsp.config.oclsp.cmd
  return type(cmd) == "table" and cmd[1] or require("oclsp.system").default_program()
end

function M.warn_if_missing()
  if vim.fn.executable(M.program()) == 0 then
    local message = "oclsp: cannot run '%s'. Put it on PATH, or see :help oclsp-settings."
    vim.schedule(function()
      vim.notify(message:format(M.program()), vim.log.levels.WARN)
    end)
  end
end

--- Host code starts the server only if it uses OpenCL. Any C or C++ buffer joins a running one, since it may
--- be a header, but adds no folder to index.
function M.choose_root(buffer, start)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == "" or path:find("^%a[%w+.-]*://") then
    return
  elseif not hosts.is_host(buffer) or hosts.may_hold_kernels(buffer)
    or (is_c(buffer) and files.may_be_kernel_header(path)) then
    start(files.root_of(path))
  elseif M.get() and is_c(buffer) then
    start(nil)
  end
end

local function add_folder(client, path)
  local folder = { uri = vim.uri_from_fname(path), name = path }
  client.workspace_folders = client.workspace_folders or {}
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
end

--- What waits for the server to start.
local on_start

--- Passes `done` the server, which is started if need be, once `root` is one of its folders.
function M.start(root, done)
  local function proceed(client)
    add_folder(client, root)
    done(client)
  end
  local client = M.get()
  if client then
    return proceed(client)
  end
  on_start = proceed
  local config = vim.tbl_extend("force", vim.lsp.config.oclsp, { root_dir = root })
  vim.lsp.start(config, { attach = false, reuse_client = M.reuse })
end

--- For host code that had no kernel when it was opened.
function M.attach_if_needed(buffer)
  local is_attached = #vim.lsp.get_clients({ name = "oclsp", bufnr = buffer }) > 0
  if not is_attached and (not vim.lsp.is_enabled or vim.lsp.is_enabled("oclsp"))
    and vim.fn.executable(M.program()) == 1
    and hosts.is_host(buffer) and hosts.may_hold_kernels(buffer) then
    M.start(files.root_of(vim.api.nvim_buf_get_name(buffer)), function(client)
      vim.lsp.buf_attach_client(buffer, client.id)
    end)
  end
end

--- As a yank would, and to the system's clipboard too where there is one.
function M.copy_text(command)
  vim.fn.setreg('"', command.arguments[1], "l")
  if vim.fn.has("clipboard") == 1 then
    vim.fn.setreg("+", command.arguments[1], "l")
  end
  vim.notify("oclsp: copied. Put it into the host's code with p.")
end

function M.reuse(client, config)
  return client.name == config.name and not client:is_stopped()
end

function M.before_init(params, config)
  params.initializationOptions = config.init_options or vim.tbl_get(config, "settings", "oclsp")
  params.capabilities.workspace.codeLens = { refreshSupport = true }
end

--- What host code gets while the cursor is in one of its kernels.
local at_cursor = { "hover", "completion", "signatureHelp", "definition", "declaration", "typeDefinition",
  "references", "documentHighlight", "prepareRename", "rename", "prepareCallHierarchy" }

--- Elsewhere in host code, offers only what keeps the text in step and the fixes for oclsp's own diagnostics.
--- The rest is left to the host's own server, or to Vim.
local function limit_to_kernels(client)
  local supports_method = client.supports_method
  local attaching
  function client.supports_method(self, method, buffer)
    local number = type(buffer) == "table" and buffer.bufnr or buffer or attaching
    local is_feature = method:find("^textDocument/") and not method:find("^textDocument/did")
      and method ~= "textDocument/codeAction"
    number = number == 0 and vim.api.nvim_get_current_buf() or number
    if is_feature and type(number) == "number" and vim.api.nvim_buf_is_valid(number) and hosts.is_host(number)
      and (attaching or not vim.list_contains(at_cursor, method:match("[^/]*$"))
        or not hosts.has_cursor_in_kernel(number)) then
      return false
    end
    return supports_method(self, method, buffer)
  end

  -- Neovim names no buffer when it asks whether to set K, 'formatexpr' and the like, nor do most LspAttach
  -- handlers.
  local function about(buffer, action)
    local before = attaching
    attaching = buffer
    local succeeded, failure = pcall(action, client, buffer)
    attaching = before
    assert(succeeded, failure)
  end
  local on_attach = client.on_attach
  function client.on_attach(_, buffer)
    about(buffer, on_attach)
  end
  -- It sets them again, for every buffer, when the server registers a file watcher.
  client.handlers["client/registerCapability"] = function(...)
    local attached = client.attached_buffers
    client.attached_buffers = {}
    local succeeded, result = pcall(vim.lsp.handlers["client/registerCapability"], ...)
    client.attached_buffers = attached
    assert(succeeded, result)
    return result
  end
end

local function show_lenses(buffer)
  if hosts.is_host(buffer) or vim.g.oclsp_code_lens == false or vim.g.oclsp_code_lens == 0 then
    return
  elseif vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
end

local function follow_buffers(client)
  local group = vim.api.nvim_create_augroup("oclsp.client", {})
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    callback = function(event)
      if event.data.client_id ~= client.id then
        return
      end
      local is_host = hosts.is_host(event.buf)
      if not is_host or hosts.may_hold_kernels(event.buf) then
        add_folder(client, files.root_of(vim.api.nvim_buf_get_name(event.buf)))
      end
      if is_host then
        hosts.follow(client, event.buf)
      end
      show_lenses(event.buf)
    end,
  })
  -- Neovim watches no files on Linux.
  vim.api.nvim_create_autocmd("BufWritePost", {
    group = group,
    pattern = { "oclsp.json", "oclsp.recorded.json" },
    callback = function(event)
      M.file_changed(vim.api.nvim_buf_get_name(event.buf))
    end,
  })
  vim.schedule(function()
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      local is_file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= ""
      if vim.api.nvim_buf_is_loaded(buffer) and is_file and is_c(buffer) then
        vim.lsp.buf_attach_client(buffer, client.id)
      end
    end
  end)
end

function M.on_init(client)
  M.status = nil
  limit_to_kernels(client)
  follow_buffers(client)
  local waiting = on_start
  on_start = nil
  if waiting then
    vim.schedule(function()
      waiting(client)
    end)
  end
  -- Neovim 0.11 does not know this request.
  if not vim.lsp.handlers["workspace/codeLens/refresh"] then
    client.handlers["workspace/codeLens/refresh"] = function()
      vim.iter(pairs(client.attached_buffers)):each(show_lenses)
      return vim.NIL
    end
  end
end

function M.on_status(_, status)
  M.status = status
  vim.api.nvim_exec_autocmds("User", { pattern = "OclspStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

function M.file_changed(path)
  local client = M.get()
  if client then
    local change = { uri = vim.uri_from_fname(path), type = vim.lsp.protocol.FileChangeType.Changed }
    client:notify("workspace/didChangeWatchedFiles", { changes = { change } })
  end
end

function M.warn_not_running()
  vim.notify("oclsp is not running. Open a kernel, or see :checkhealth oclsp.", vim.log.levels.WARN)
end

--- Runs one of the server's commands, and passes its result to `done`. The user is told of a failure.
function M.ask(name, arguments, done)
  local client = M.get()
  if not client then
    return M.warn_not_running()
  end
  local params = { command = "oclsp." .. name, arguments = arguments }
  client:request("workspace/executeCommand", params, function(failure, result)
    if failure then
      vim.notify("oclsp: " .. failure.message, vim.log.levels.ERROR)
    elseif done then
      done(result)
    end
  end)
end

--- Offers the offline targets by their products' names, and passes the selector of the chosen one to `done`.
function M.pick_target(prompt, done)
  M.ask("listOfflineTargets", {}, function(result)
    if #result.devices == 0 then
      return vim.notify("oclsp: " .. table.concat(result.problems, "\n"), vim.log.levels.WARN)
    end
    vim.ui.select(result.devices, {
      prompt = prompt,
      format_item = function(target)
        return ("%-16s %s"):format(target.selector, target.products)
      end,
    }, function(target)
      if target then
        done(target.selector)
      end
    end)
  end)
end

--- What running a code lens does.
function M.show_kernel(command)
  M.ask("describeKernel", command.arguments, function(result)
    vim.lsp.util.open_floating_preview(vim.split(result.text, "\n"), "text", { focus_id = command.command })
  end)
end

return M
