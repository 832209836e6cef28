-- :checkhealth oclsp
local M = {}

local function check_doctor(program)
  vim.health.start("oclsp doctor")
  local doctor = vim.system({ program, "doctor" }, { text = true }):wait(120000)
  local report = vim.trim((doctor.stdout or "") .. (doctor.stderr or ""))
  if doctor.code == 0 then
    vim.health.ok("Kernels can be built.")
  else
    vim.health.error("The doctor found a fault.", "Follow its advice below.")
  end
  vim.health.info(report)
end

function M.check()
  vim.health.start("oclsp")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("This Neovim is too old.", "Install Neovim 0.11 or later.")
  end
  local client = require("oclsp.client")
  local program = vim.fn.exepath(client.program())
  if program == "" then
    local advice = "Put it on PATH, or see :help oclsp-settings."
    return vim.health.error(client.program() .. " was not found.", advice)
  end
  local version = vim.system({ program, "--version" }, { text = true }):wait()
  if version.code ~= 0 then
    return vim.health.error(program .. " does not run: " .. version.stderr, "Build oclsp on this machine.")
  end
  vim.health.ok(vim.trim(version.stdout) .. " at " .. program)

  if not client.get() then
    vim.health.info("The server is not running. It starts when you open a kernel.")
  elseif client.status and client.status.state == "unavailable" then
    vim.health.warn(client.status.message)
  else
    vim.health.ok("The server is running.")
  end
  check_doctor(program)
end

return M
