-- Tells kernels from Lisp, and finds the project that a file belongs to.
local M = {}

local kernel_extensions = { cl = true, clh = true, ocl = true, opencl = true, clcpp = true }
local settings_files = { "oclsp.json", "oclsp.recorded.json" }

--- Lisp begins with a form, a comment or a reader macro, and C can begin with none of those.
function M.language_of_cl(buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
    if line:find("%S") then
      return (line:find("^%s*[;('`]") or line:find("^%s*#[|!+.:-]")) and "lisp" or "opencl"
    end
  end
  return "opencl"
end

--- The nearest folder with settings or a repository, else the working folder, else the file's own.
function M.root_of(path)
  local marked = vim.fs.root(path, function(name)
    return name == ".git" or vim.list_contains(settings_files, name)
  end)
  -- The server indexes the root, and a home folder is too much.
  for _, folder in ipairs({ marked or vim.fn.getcwd(), vim.fn.getcwd() }) do
    if vim.fs.relpath(folder, path) and not vim.fs.relpath(folder, vim.uv.os_homedir() or "/") then
      return folder
    end
  end
  return vim.fs.dirname(path)
end

--- Whether a C or C++ file may be a kernel's header: it is no source file, and has kernels or settings near.
function M.may_be_kernel_header(path)
  if vim.list_contains({ "c", "cc", "cpp", "cxx" }, vim.fn.fnamemodify(path, ":e")) then
    return false
  end
  for name in vim.fs.dir(vim.fs.dirname(path)) do
    if kernel_extensions[name:match("%.(%w+)$")] then
      return true
    end
  end
  return vim.fs.root(path, settings_files) ~= nil
end

return M
