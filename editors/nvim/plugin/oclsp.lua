if vim.g.loaded_oclsp then
  return
end
vim.g.loaded_oclsp = true

-- A package installs this plugin for every Neovim on the machine, so an old one must stay usable.
if vim.fn.has("nvim-0.11") == 0 then
  vim.cmd([[command! -nargs=* Oclsp echoerr "oclsp needs Neovim 0.11 or later."]])
  return
end

vim.filetype.add({
  extension = {
    cl = function(_, buffer)
      return require("oclsp.files").language_of_cl(buffer)
    end,
    clh = "opencl",
    ocl = "opencl",
    opencl = "opencl",
    clcpp = "opencl",
  },
  filename = { ["oclsp.json"] = "jsonc" },
})

vim.api.nvim_create_user_command("Oclsp", function(command)
  require("oclsp.commands").run(command.fargs)
end, {
  nargs = "*",
  desc = "Pick the OpenCL device, show the build log, run the doctor and more",
  complete = function(lead, line)
    return require("oclsp.commands").complete(lead, line)
  end,
})

local group = vim.api.nvim_create_augroup("oclsp", {})
vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  callback = function(event)
    require("oclsp.client").attach_if_needed(event.buf)
  end,
})

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = "opencl",
  once = true,
  callback = function()
    require("oclsp.client").warn_if_missing()
  end,
})

vim.lsp.enable("oclsp")
