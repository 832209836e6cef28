// Headers, host code and oclsp.json keep their own languages and servers. oclsp adds only what those cannot know.

import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

/** Kernels include headers that VS Code takes for C or C++. */
export const headerLanguages = ["c", "cpp"];
export const hostLanguages = [...headerLanguages, "python", "rust", "java", "csharp"];

const settingsName = "oclsp.json";

export function isSettingsFile(uri: vscode.Uri): boolean {
  return path.basename(uri.path) === settingsName;
}

/** Sends these buffers to the server, and offers its fixes there, and its hovers in headers. */
export function otherLanguages(client: lsp.LanguageClient): lsp.StaticFeature {
  const headers = headerLanguages.map((language) => ({ language, scheme: "file" }));
  const hosts = hostLanguages.map((language) => ({ language, scheme: "file" }));
  const all = [...hosts, { pattern: `**/${settingsName}`, scheme: "file" }];
  const registration = <Options>(documentSelector: lsp.DocumentSelector, options: Options) => ({
    id: "other languages",
    registerOptions: { documentSelector, ...options },
  });
  return {
    initialize() {
      const syncKind = lsp.TextDocumentSyncKind.Incremental;
      const codeActionKinds = [lsp.CodeActionKind.QuickFix];
      client.getFeature("textDocument/didOpen").register(registration(all, {}));
      client.getFeature("textDocument/didChange").register(registration(all, { syncKind }));
      client.getFeature("textDocument/didSave").register(registration(all, {}));
      client.getFeature("textDocument/didClose").register(registration(all, {}));
      client.getFeature("textDocument/codeAction").register(registration(all, { codeActionKinds }));
      client.getFeature("textDocument/hover").register(registration(headers, {}));
    },
    fillClientCapabilities() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  };
}

/**
 * VS Code checks an open oclsp.json against the schema as it is typed, and the server checks it once it is
 * saved. This shows only those of the server's findings that VS Code has not marked, and none while the file
 * has unsaved changes.
 */
export class SettingsDiagnostics implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("oclsp settings");
  private readonly fromServer = new Map<string, { uri: vscode.Uri; diagnostics: vscode.Diagnostic[] }>();
  private readonly listeners = [
    vscode.languages.onDidChangeDiagnostics(() => this.update()),
    vscode.workspace.onDidChangeTextDocument(() => this.update()),
    vscode.workspace.onDidCloseTextDocument(() => this.update()),
  ];

  set(uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    this.fromServer.set(uri.toString(), { uri, diagnostics });
    this.update();
  }

  clear(): void {
    this.fromServer.clear();
    this.collection.clear();
  }

  dispose(): void {
    vscode.Disposable.from(this.collection, ...this.listeners).dispose();
  }

  private update(): void {
    for (const [key, { uri, diagnostics }] of this.fromServer) {
      const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === key);
      const others = vscode.languages.getDiagnostics(uri).filter(({ source }) => source !== "oclsp");
      const isMarked = ({ range }: vscode.Diagnostic) => others.some((it) => it.range.intersection(range));
      const shown = document?.isDirty ? [] : diagnostics.filter((diagnostic) => !isMarked(diagnostic));
      // Setting them calls this again.
      const before = this.collection.get(uri) ?? [];
      if (shown.length !== before.length || shown.some((diagnostic, index) => diagnostic !== before[index])) {
        this.collection.set(uri, shown);
      }
    }
  }
}
