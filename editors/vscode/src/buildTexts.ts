// Read-only documents that show a file's build log, the source that the driver got, and a kernel's figures.

import * as path from "node:path";
import * as vscode from "vscode";

import { Server } from "./server";

export const buildTextScheme = "oclsp";

const titles = {
  showBuildLog: (file: string) => `${file} (build).log`,
  showDriverSource: (file: string) => `${file} (as the driver got it).cl`,
  // Markdown is the language whose long lines wrap.
  describeKernel: (file: string, kernel: string) => `${kernel} in ${file}.md`,
};
type Kind = keyof typeof titles;

export class BuildTexts implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  /** An open document follows the builds. */
  constructor(private readonly server: Server) {
    server.onStatus(() => {
      // Asking a server that is stopping or starting would start another.
      if (server.status?.state !== "idle" && !server.status?.workspace) return;
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === buildTextScheme) this.changed.fire(uri);
      }
    });
  }

  async show(kind: Exclude<Kind, "describeKernel">): Promise<void> {
    const active = vscode.window.activeTextEditor?.document.uri;
    if (!active) throw new Error("Open a kernel first.");
    await this.open(kind, active.scheme === buildTextScheme ? vscode.Uri.parse(active.query) : active, "");
  }

  showKernel(source: string, kernel: string): Promise<void> {
    return this.open("describeKernel", vscode.Uri.parse(source), kernel);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const [kind, kernel = ""] = uri.fragment.split(" ") as [Kind, string?];
    const { server } = this;
    const answer =
      kind === "describeKernel" ? server.ask(kind, uri.query, kernel) : server.ask(kind, uri.query);
    return answer.then(({ text }) => text, (error: Error) => error.message);
  }

  private async open(kind: Kind, source: vscode.Uri, kernel: string): Promise<void> {
    const uri = vscode.Uri.from({
      scheme: buildTextScheme,
      path: titles[kind](path.basename(source.path), kernel),
      query: source.toString(),
      fragment: `${kind} ${kernel}`.trim(),
    });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }
}
