-- The defaults that vim.lsp.config("oclsp", ...) adds to.
local client = require("oclsp.client")

return {
  cmd = { require("oclsp.system").default_program() },
  filetypes = { "opencl", unpack(require("oclsp.hosts").filetypes) },
  root_dir = client.choose_root,
  reuse_client = client.reuse,
  before_init = client.before_init,
  on_init = client.on_init,
  handlers = { ["oclsp/status"] = client.on_status },
  commands = { ["oclsp.showKernel"] = client.show_kernel, ["oclsp.copyText"] = client.copy_text },
}
