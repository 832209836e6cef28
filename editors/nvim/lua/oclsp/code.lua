-- A kernel's generated code beside its source. The cursor in either marks the matching lines in the other.
local client = require("oclsp.client")

local M = {}

local marks = vim.api.nvim_create_namespace("oclsp.code")
local typing_pause_ms = 500
--- The lines above the code.
local heading_lines = 2

--- The one open view: its `buffer`, the `question` for the server, the last `code` that could be built, the
--- `request` that is on its way, the `pause` timer, and the source buffer that is `marked`.
local view

local function path_of(buffer)
  return vim.api.nvim_buf_get_name(buffer)
end

local function mark_line(buffer, row, label)
  if row < vim.api.nvim_buf_line_count(buffer) then
    local mark = { line_hl_group = "OclspCodeMatch", virt_text = label and { { label, "Comment" } } }
    vim.api.nvim_buf_set_extmark(buffer, marks, row, 0, mark)
  end
end

local function clear_marks()
  for _, buffer in ipairs({ view.buffer, view.marked }) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, marks, 0, -1)
    end
  end
end

--- Scrolls the other windows on `buffer` to the middle one of `rows`, unless they show most of them.
local function reveal(buffer, rows)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local top, bottom = vim.fn.line("w0", window), vim.fn.line("w$", window)
    local shown = vim.tbl_filter(function(row)
      return top <= row + 1 and row + 1 <= bottom
    end, rows)
    if window ~= vim.api.nvim_get_current_win() and 2 * #shown < #rows then
      vim.api.nvim_win_call(window, function()
        vim.cmd(("keepjumps normal! %dGzz"):format(rows[math.floor(#rows / 2) + 1] + 1))
      end)
    end
  end
end

--- The path and the row of the source at the cursor, or behind the instruction at the cursor.
local function source_at_cursor()
  local buffer, row = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  if buffer ~= view.buffer then
    return path_of(buffer), row
  end
  local line = view.code and view.code.lines[row + 1 - heading_lines]
  if line and line.file then
    return view.code.paths[line.file + 1], line.line
  end
end

local function mark_matches()
  clear_marks()
  local path, source_row = source_at_cursor()
  if not path or not view.code then
    return
  end
  local cursor = vim.api.nvim_get_current_buf() == view.buffer and vim.fn.line(".") - 1
  local place = ("%s:%d"):format(vim.fn.fnamemodify(path, ":t"), source_row + 1)
  local rows = {}
  for index, line in ipairs(view.code.lines) do
    if line.line == source_row and view.code.paths[line.file + 1] == path then
      table.insert(rows, index - 1 + heading_lines)
      mark_line(view.buffer, rows[#rows], rows[#rows] == cursor and place or nil)
    end
  end
  reveal(view.buffer, rows)
  view.marked = #rows > 0 and vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and path_of(buffer) == path
  end) or nil
  if view.marked then
    mark_line(view.marked, source_row)
    reveal(view.marked, { source_row })
  end
end

local function render(remark)
  local code = view.code
  local title = code and ("; %s on %s"):format(code.kernel, code.device) or "; Generated code"
  local lines = { title, remark ~= "" and "; " .. remark:gsub("\n", " ") or "" }
  for _, line in ipairs(code and code.lines or {}) do
    table.insert(lines, line.text)
  end
  vim.bo[view.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(view.buffer, 0, -1, false, lines)
  vim.bo[view.buffer].modifiable = false
  mark_matches()
end

local function withdraw()
  view.pause:stop()
  local server = client.get()
  if server and view.request then
    server:cancel_request(view.request)
  end
  view.request = nil
end

--- With `quick`, the kernel is first built by itself.
local function refresh(quick, on_no_device)
  withdraw()
  local server = client.get()
  if not server then
    return render("oclsp is not running.")
  end
  render("Building…")
  local asked, id = view, nil
  local function answered(failure, answer)
    if view ~= asked or view.request ~= id then
      return
    end
    view.request = nil
    local problem = failure and failure.message or answer.problem
    if not problem then
      answer.paths = vim.tbl_map(vim.uri_to_fname, answer.files)
      view.code, view.question.kernel = answer, answer.kernel
      if answer.partial then
        return refresh(false)
      end
      return render(answer.note)
    end
    render((view.code and "This code is out of date. " or "") .. problem)
    if on_no_device and answer and answer.needsDevice then
      on_no_device()
    end
  end
  local question = vim.tbl_extend("force", view.question, { quick = quick })
  id = select(2, server:request("oclsp/generatedCode", question, answered))
  view.request = id
end

local function refresh_soon()
  withdraw()
  local waiting = view
  view.pause:start(typing_pause_ms, 0, vim.schedule_wrap(function()
    if view == waiting then
      refresh(true)
    end
  end))
end

local function go_to_source()
  local path, row = source_at_cursor()
  if not path then
    return
  end
  local buffer = vim.fn.bufadd(path)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd(vim.fn.winnr("#") > 0 and "wincmd p" or "leftabove vsplit")
    vim.bo[buffer].buflisted = true
    vim.api.nvim_win_set_buf(0, buffer)
  end
  vim.fn.cursor(row + 1, 1)
end

local function follow_editor()
  local group = vim.api.nvim_create_augroup("oclsp.code", {})
  local function on(events, options, callback)
    options.group, options.callback = group, callback
    vim.api.nvim_create_autocmd(events, options)
  end
  on({ "CursorMoved", "CursorMovedI", "WinEnter" }, {}, mark_matches)
  on({ "TextChanged", "TextChangedI" }, {}, function(event)
    if #vim.lsp.get_clients({ name = "oclsp", bufnr = event.buf }) > 0 then
      refresh_soon()
    end
  end)
  on("BufWritePost", { pattern = "oclsp*.json" }, refresh_soon)
  local picks = client.status and { client.status.devices, client.status.variant }
  on("User", { pattern = "OclspStatus" }, function()
    local now = { client.status.devices, client.status.variant }
    if client.status.state == "idle" and not vim.deep_equal(picks, now) then
      picks = now
      refresh_soon()
    end
  end)
  on("BufWipeout", { buffer = view.buffer }, function()
    withdraw()
    clear_marks()
    view.pause:close()
    view = nil
    vim.api.nvim_del_augroup_by_id(group)
  end)
end

local function open()
  local buffer = vim.api.nvim_create_buf(false, true)
  view = { buffer = buffer, pause = vim.uv.new_timer(), question = {} }
  vim.api.nvim_buf_set_name(buffer, "oclsp://generated code")
  vim.api.nvim_set_hl(0, "OclspCodeMatch", { link = "Visual", default = true })
  local window = vim.api.nvim_open_win(buffer, false, { split = "right" })
  vim.wo[window][0].wrap = false
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].syntax = "gpuasm"
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close this window" })
  vim.keymap.set("n", "<CR>", go_to_source, { buffer = buffer, desc = "Go to the source of this line" })
  follow_editor()
end

--- Shows the kernel at the cursor. `words` may be "ptx" or "sass", and a selector, which are both remembered
--- while the view is open.
function M.show(words)
  local server = client.get()
  if not server then
    return client.warn_not_running()
  elseif not view then
    open()
  end
  local question = view.question
  if vim.api.nvim_get_current_buf() ~= view.buffer then
    local at = vim.lsp.util.make_position_params(0, server.offset_encoding)
    question.textDocument, question.position = at.textDocument, at.position
    question.kernel, view.code = nil, nil
  end
  for _, word in ipairs(words) do
    question[(word == "ptx" or word == "sass") and "kind" or "device"] = word
  end
  refresh(false, function()
    client.pick_target("The device gives no readable code. Compile for:", function(selector)
      if view then
        view.question.device = selector
        refresh(false)
      end
    end)
  end)
end

return M
