// Read-only documents that show a file's build log, and the source that the driver got.

import * as path from "node:path";
import * as vscode from "vscode";

import { Server } from "./server";

export const buildTextScheme = "oclsp";

const titles = {
  showBuildLog: (file: string) => `${file} (build).log`,
  showDriverSource: (file: string) => `${file} (as the driver got it).cl`,
};
type Kind = keyof typeof titles;

export class BuildTexts implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  /** An open document follows the builds. */
  constructor(private readonly server: Server) {
    server.onStatus(() => {
      if (server.status?.state !== "idle") return;
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === buildTextScheme) this.changed.fire(uri);
      }
    });
  }

  async show(kind: Kind): Promise<void> {
    const active = vscode.window.activeTextEditor?.document.uri;
    if (!active) throw new Error("Open a kernel first.");
    const source = active.scheme === buildTextScheme ? vscode.Uri.parse(active.query) : active;
    const uri = vscode.Uri.from({
      scheme: buildTextScheme,
      path: titles[kind](path.basename(source.path)),
      query: source.toString(),
      fragment: kind,
    });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    return (await this.server.ask(uri.fragment as Kind, uri.query)).text;
  }
}
