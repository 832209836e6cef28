-- What :Oclsp diagnose has found. Each finding follows its line, and goes when that or a note's is edited.
local system = require("oclsp.system")

local M = {}

local namespace = vim.api.nvim_create_namespace("oclsp.diagnose")

--- Each has a `diagnostic`, and `places`, of which that is the first.
--- A place has `bufnr`, `lnum` and `end_lnum`.
local findings = {}
local watched = {}

local function publish()
  local by_buffer = {}
  for _, finding in ipairs(findings) do
    local buffer = finding.diagnostic.bufnr
    by_buffer[buffer] = by_buffer[buffer] or {}
    table.insert(by_buffer[buffer], vim.deepcopy(finding.diagnostic))
  end
  vim.diagnostic.reset(namespace)
  for buffer, diagnostics in pairs(by_buffer) do
    vim.diagnostic.set(namespace, buffer, diagnostics)
  end
end

--- The lines from `first` up to `last` have become those up to `new_last`.
local function follow(buffer, first, last, new_last)
  if #findings == 0 then
    return
  end
  findings = vim.tbl_filter(function(finding)
    for _, place in ipairs(finding.places) do
      if place.bufnr == buffer and place.lnum >= last then
        place.lnum, place.end_lnum = place.lnum + new_last - last, place.end_lnum + new_last - last
      elseif place.bufnr == buffer and place.end_lnum >= first then
        return false
      end
    end
    return true
  end, findings)
  vim.schedule(publish)
end

local function watch(buffer)
  local function forget()
    follow(buffer, 0, math.huge, 0)
  end
  watched[buffer] = watched[buffer]
    or vim.api.nvim_buf_attach(buffer, false, {
      on_lines = function(_, _, _, first, last, new_last)
        follow(buffer, first, last, new_last)
      end,
      on_reload = forget,
      on_detach = function()
        watched[buffer] = nil
        forget()
      end,
    })
end

local function buffer_of(folder, file)
  local path = system.resolve(folder, file)
  local buffer = vim.fn.bufadd(vim.fn.fnamemodify(path, ":."))
  -- This fails if another Neovim has a swap file for it, but loads it all the same.
  pcall(vim.fn.bufload, buffer)
  return buffer
end

--- oclsp counts characters from 1, and Neovim counts bytes from 0.
local function byte_of(buffer, line, column)
  local text = vim.api.nvim_buf_get_lines(buffer, line - 1, line, false)[1] or ""
  return vim.str_byteindex(text, "utf-32", column - 1, false)
end

local function finding_of(folder, reported)
  local buffer = buffer_of(folder, reported.file)
  local diagnostic = {
    bufnr = buffer,
    lnum = reported.line - 1,
    col = byte_of(buffer, reported.line, reported.column),
    end_lnum = reported.endLine - 1,
    end_col = byte_of(buffer, reported.endLine, reported.endColumn),
    severity = ({ error = 1, warning = 2, information = 3 })[reported.severity],
    message = reported.message,
    code = reported.code ~= "" and reported.code or nil,
    source = "oclsp diagnose",
  }
  local places = { diagnostic }
  for _, note in ipairs(reported.notes) do
    diagnostic.message = ("%s\n%s:%d: %s"):format(diagnostic.message, note.file, note.line, note.message)
    local line = note.line - 1
    table.insert(places, { bufnr = buffer_of(folder, note.file), lnum = line, end_lnum = line })
  end
  return { diagnostic = diagnostic, places = places }
end

function M.clear()
  findings = {}
  publish()
end

--- Call it before the run. The function that it returns takes the text of the JSON report, shows the
--- findings, and lists them in the quickfix list.
function M.expect(folder)
  M.clear()
  local ticks = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    ticks[buffer] = vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick or nil
  end
  --- The host has read the saved file, so its lines may not be those of the buffer.
  local function is_edited(place)
    local tick = vim.b[place.bufnr].changedtick
    return vim.bo[place.bufnr].modified or (ticks[place.bufnr] or tick) ~= tick
  end

  return function(text)
    local items = {}
    for _, reported in ipairs(vim.json.decode(text).diagnostics) do
      local item = { type = reported.severity:sub(1, 1), text = reported.message }
      if reported.file ~= "" then
        local finding = finding_of(folder, reported)
        item.bufnr, item.lnum, item.col = finding.diagnostic.bufnr, reported.line, finding.diagnostic.col + 1
        if not is_edited(finding.diagnostic) then
          table.insert(findings, finding)
          for _, place in ipairs(finding.places) do
            watch(place.bufnr)
          end
        end
      else
        local lines = vim.tbl_map(function(note)
          return note.message
        end, { reported, unpack(reported.notes) })
        vim.notify("oclsp: " .. table.concat(lines, "\n"), vim.log.levels.WARN)
      end
      table.insert(items, item)
    end
    vim.fn.setqflist({}, " ", { title = "oclsp diagnose", items = items })
    publish()
  end
end

return M
