-- Colours the kernels in host code, and knows where in such a buffer oclsp has something to say.
local M = {}

M.filetypes = { "c", "cpp", "python", "rust", "java", "cs" }

local colours = vim.api.nvim_create_namespace("oclsp.strings")
local served = vim.api.nvim_create_namespace("oclsp.served")
local lenses = vim.api.nvim_create_namespace("oclsp.lenses")
local hints = vim.api.nvim_create_namespace("oclsp.assumed")

local groups = {
  plain = "@variable", keyword = "Keyword", type = "Type", ["function"] = "Function", constant = "Constant",
  number = "Number", string = "String", comment = "Comment", directive = "PreProc",
}
local signs = { "opencl", "clcreate[kp]", "cl::", "ocl_core", "cloo%W", "jocl", "__kernel", "kernel%s+void",
  "void%s+kernel%s" }

function M.is_host(buffer)
  return vim.list_contains(M.filetypes, vim.bo[buffer].filetype)
end

--- A quick look, which spares other projects from starting the server.
function M.may_hold_kernels(buffer)
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n"):lower()
  return vim.iter(signs):any(function(sign)
    return text:find(sign) ~= nil
  end)
end

--- Whether the cursor is in a kernel of the buffer, or on the name of one.
function M.has_cursor_in_kernel(buffer)
  if buffer ~= vim.api.nvim_get_current_buf() then
    return false
  end
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local before, here = { row - 1, math.max(column - 1, 0) }, { row - 1, column }
  return #vim.api.nvim_buf_get_extmarks(buffer, served, before, here, { overlap = true, limit = 1 }) > 0
end

local function mark(client, buffer, namespace, range, options)
  local function column(position)
    local line = vim.api.nvim_buf_get_lines(buffer, position.line, position.line + 1, false)[1] or ""
    return vim.str_byteindex(line, client.offset_encoding, position.character, false)
  end
  options = vim.tbl_extend("keep", options, { end_row = range["end"].line, end_col = column(range["end"]) })
  options.strict = false
  vim.api.nvim_buf_set_extmark(buffer, namespace, range.start.line, column(range.start), options)
end

--- Asks about the buffer, and unless it has changed meanwhile has `draw` replace the marks of `namespaces`.
local function ask(client, buffer, method, namespaces, draw)
  local tick = vim.b[buffer].changedtick
  local whole = { start = { line = 0, character = 0 },
    ["end"] = { line = vim.api.nvim_buf_line_count(buffer), character = 0 } }
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) }, range = whole }
  client:request(method, params, function(failure, result)
    if failure or not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= tick then
      return
    end
    for _, namespace in ipairs(namespaces) do
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
    draw(result)
  end, buffer)
end

--- Neovim turns its lenses and hints on for all of a buffer's servers at once, so these are drawn here.
local function annotate(client, buffer)
  ask(client, buffer, "textDocument/inlayHint", { hints }, function(found)
    for _, hint in ipairs(found) do
      mark(client, buffer, hints, { start = hint.position, ["end"] = hint.position },
        { virt_text = { { " " .. hint.label .. " ", "LspInlayHint" } }, virt_text_pos = "inline" })
    end
  end)
  if vim.g.oclsp_code_lens == false or vim.g.oclsp_code_lens == 0 then
    return
  end
  ask(client, buffer, "textDocument/codeLens", { lenses }, function(found)
    for _, lens in ipairs(found) do
      mark(client, buffer, lenses, lens.range, { virt_text = { { lens.command.title, "LspCodeLens" } } })
    end
  end)
end

local function paint(client, buffer)
  ask(client, buffer, "oclsp/hostStrings", { colours, served, lenses, hints }, function(strings)
    for _, range in ipairs(strings.ranges) do
      mark(client, buffer, served, range, { right_gravity = false, end_right_gravity = true })
    end
    -- The priority is above that of the host's own syntax and semantic tokens.
    for _, token in ipairs(strings.tokens) do
      local group = groups[token.kind] or groups.plain
      mark(client, buffer, colours, token.range, { hl_group = group, priority = 130 })
    end
    if #strings.tokens > 0 then
      annotate(client, buffer)
    end
  end)
end

--- Keeps the buffer's marks in step with its text for as long as the client is attached.
function M.follow(client, buffer)
  local group = vim.api.nvim_create_augroup("oclsp.hosts." .. buffer, {})
  local turn = 0
  local function paint_soon()
    turn = turn + 1
    local own = turn
    vim.defer_fn(function()
      if own == turn and vim.lsp.buf_is_attached(buffer, client.id) then
        paint(client, buffer)
      end
    end, 100)
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI" },
    { group = group, buffer = buffer, callback = paint_soon })
  -- The figures of a link come after the last edit.
  vim.api.nvim_create_autocmd("User", { group = group, pattern = "OclspStatus", callback = function()
    if vim.api.nvim_buf_is_loaded(buffer)
      and #vim.api.nvim_buf_get_extmarks(buffer, served, 0, -1, { limit = 1 }) > 0 then
      paint_soon()
    end
  end })
  vim.api.nvim_create_autocmd("LspDetach", { group = group, buffer = buffer, callback = function(event)
    if event.data.client_id == client.id then
      vim.api.nvim_del_augroup_by_id(group)
      for _, namespace in ipairs({ colours, served, lenses, hints }) do
        vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
      end
    end
  end })
  paint_soon()
end

return M
