# One library for each layer, with the layers whose headers it may include. tools/layers.py reads this list, and
# docs/architecture.md says what each layer holds.

oclsp_layer(base)
oclsp_layer(base/os base)
oclsp_layer(protocol base base/os)
oclsp_layer(driver base base/os)
oclsp_layer(lsp/syntax base base/os)
oclsp_layer(lsp/builtins base driver)
oclsp_layer(lsp/host base base/os lsp/syntax)
oclsp_layer(lsp/preprocess base base/os driver lsp/syntax lsp/builtins lsp/host)
oclsp_layer(lsp/diagnostics base base/os driver lsp/syntax lsp/host lsp/preprocess)
oclsp_layer(lsp/workspace base base/os driver lsp/syntax lsp/host lsp/preprocess lsp/diagnostics)
oclsp_layer(lsp/check base base/os driver lsp/syntax lsp/builtins lsp/host lsp/preprocess lsp/diagnostics
  lsp/workspace)
oclsp_layer(lsp/analysis base base/os driver lsp/syntax lsp/builtins lsp/preprocess lsp/workspace)
oclsp_layer(lsp/lint base base/os driver lsp/syntax lsp/host lsp/preprocess lsp/diagnostics lsp/workspace lsp/check
  lsp/analysis)
oclsp_layer(lsp/ide base base/os driver lsp/syntax lsp/builtins lsp/host lsp/preprocess lsp/diagnostics
  lsp/workspace lsp/check lsp/analysis)
oclsp_layer(lsp/record base base/os driver lsp/syntax lsp/host lsp/preprocess lsp/diagnostics lsp/workspace
  lsp/check)
oclsp_layer(lsp/server base base/os protocol driver lsp/syntax lsp/builtins lsp/preprocess lsp/diagnostics
  lsp/workspace lsp/check lsp/analysis lsp/lint lsp/ide)
oclsp_layer(lsp/cli base base/os protocol driver lsp/syntax lsp/preprocess lsp/diagnostics lsp/workspace lsp/check
  lsp/analysis lsp/lint lsp/ide lsp/record lsp/server)
