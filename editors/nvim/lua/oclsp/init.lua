local M = {}

--- Text for a status line: the devices in use and their state. Empty in a buffer that oclsp does not see.
function M.status()
  local status = require("oclsp.client").status
  if #vim.lsp.get_clients({ name = "oclsp", bufnr = 0 }) == 0 then
    return vim.bo.filetype == "opencl" and "OpenCL: not checking" or ""
  elseif not status then
    return "OpenCL: starting"
  elseif status.state == "unavailable" then
    return "OpenCL: not checking"
  end
  local labels = vim.tbl_map(function(device)
    return device.label
  end, status.devices)
  local text = #labels > 0 and table.concat(labels, ", ") or "OpenCL"
  if type(status.variant) == "string" and status.variant ~= "" then
    text = text .. " · " .. status.variant
  end
  if type(status.workspace) == "table" and status.workspace.total > 0 then
    return ("%s · checked %d of %d"):format(text, status.workspace.done, status.workspace.total)
  end
  return status.state == "building" and text .. " …" or text
end

return M
