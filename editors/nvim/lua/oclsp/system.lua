-- What differs between Windows and the other systems.
local M = {}

M.is_windows = vim.fn.has("win32") == 1

local function is_absolute(path)
  return path:find("^/") or (M.is_windows and (path:find("^%a:[/\\]") or path:find("^\\")))
end

--- The file that oclsp means by `path`, when it has run in `folder`.
function M.resolve(folder, path)
  return is_absolute(path) and path or vim.fs.joinpath(folder, path)
end

--- The program to run unless the user names another. Windows looks for a bare name in the working folder
--- first, where a project could supply it. So there it is the one on PATH, or else that of this package.
function M.default_program()
  if not M.is_windows then
    return "oclsp"
  end
  for folder in (vim.env.PATH or ""):gsub('"', ""):gmatch("[^;]+") do
    local program = vim.fs.joinpath(folder, "oclsp.exe")
    if is_absolute(folder) and vim.uv.fs_stat(program) then
      return program
    end
  end
  local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
  local prefix = vim.fs.normalize(plugin):gsub("/share/nvim/site/pack/oclsp/start/oclsp$", "")
  return vim.fs.joinpath(prefix, "bin/oclsp.exe")
end

return M
