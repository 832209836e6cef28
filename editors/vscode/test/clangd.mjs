// An extension for tests, which attaches clangd to C++ files when asked to.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export function activate() {
  vscode.commands.registerCommand("clangd.attach", () =>
    new LanguageClient("clangd", { command: process.env.CLANGD }, { documentSelector: ["cpp"] }).start(),
  );
}
