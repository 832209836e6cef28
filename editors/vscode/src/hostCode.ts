// Colours the kernels in host code, and offers the server's features in the files that have some. Host code
// keeps its own language, server and formatter.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { headerLanguages, hostLanguages } from "./otherLanguages";
import { HostStrings, TokenKind } from "./protocol";

const signOfOpenCl =
  /opencl|clCreate[KP]|\bcl::|ocl_core|\bocl::|\bCloo\b|\bjocl\b|__kernel\b|\bkernel\s+void\b|\bvoid\s+kernel\s/i;

/** A quick look, which spares other projects from starting the server. */
export function mayHoldKernels(document: vscode.TextDocument): boolean {
  const isHost = hostLanguages.includes(document.languageId) && document.uri.scheme === "file";
  return isHost && signOfOpenCl.test(document.getText());
}

const kinds: TokenKind[] = [
  "plain", "keyword", "type", "function", "constant", "number", "string", "comment", "directive",
];

const featureOptions = {
  "textDocument/completion": { resolveProvider: true, triggerCharacters: [".", ">", "#"] },
  "textDocument/signatureHelp": { triggerCharacters: ["(", ","] },
  "textDocument/hover": {},
  "textDocument/definition": {},
  "textDocument/declaration": {},
  "textDocument/typeDefinition": {},
  "textDocument/references": {},
  "textDocument/documentHighlight": {},
  "textDocument/prepareCallHierarchy": {},
  "textDocument/rename": { prepareProvider: true },
  "textDocument/codeLens": {},
  "textDocument/inlayHint": {},
};

export class HostCode implements lsp.StaticFeature {
  private readonly decorations = new Map<TokenKind, vscode.TextEditorDecorationType>();
  /** The documents for which the features are registered. */
  private readonly served = new Set<vscode.TextDocument>();
  private readonly pending = new Map<vscode.TextDocument, NodeJS.Timeout>();
  private listeners: vscode.Disposable[] = [];

  constructor(private readonly client: lsp.LanguageClient) {}

  initialize(): void {
    for (const kind of kinds) {
      const color = new vscode.ThemeColor(kind === "plain" ? "editor.foreground" : `opencl.${kind}`);
      const rangeBehavior = vscode.DecorationRangeBehavior.ClosedClosed;
      this.decorations.set(kind, vscode.window.createTextEditorDecorationType({ color, rangeBehavior }));
    }
    const lookAtVisible = () => vscode.window.visibleTextEditors.forEach((it) => this.lookSoon(it.document));
    this.listeners = [
      ...this.decorations.values(),
      vscode.window.onDidChangeVisibleTextEditors(lookAtVisible),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.lookSoon(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.serve(document, false)),
    ];
    lookAtVisible();
  }

  clear(): void {
    this.pending.forEach(clearTimeout);
    this.pending.clear();
    this.served.clear();
    vscode.Disposable.from(...this.listeners.splice(0)).dispose();
  }

  fillClientCapabilities(): void {}

  getState(): lsp.FeatureState {
    return { kind: "static" };
  }

  private lookSoon(document: vscode.TextDocument): void {
    if (!hostLanguages.includes(document.languageId)) return;
    clearTimeout(this.pending.get(document));
    // A request fails if the text changes meanwhile, and then another follows.
    this.pending.set(document, setTimeout(() => void this.look(document).catch(() => {}), 100));
  }

  private async look(document: vscode.TextDocument): Promise<void> {
    this.pending.delete(document);
    if (!this.served.has(document) && !mayHoldKernels(document)) return;
    const { version } = document;
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const strings = await this.client.sendRequest<HostStrings>("oclsp/hostStrings", { textDocument });
    if (document.isClosed || document.version !== version) return;
    this.serve(document, strings.ranges.length > 0);
    for (const editor of vscode.window.visibleTextEditors.filter((it) => it.document === document)) {
      for (const [kind, decoration] of this.decorations) {
        const tokens = strings.tokens.filter((token) => token.kind === kind);
        const ranges = tokens.map(({ range }) => this.client.protocol2CodeConverter.asRange(range));
        editor.setDecorations(decoration, ranges);
      }
    }
  }

  private serve(document: vscode.TextDocument, hasKernels: boolean): void {
    if (this.served.has(document) === hasKernels) return;
    if (hasKernels) this.served.add(document);
    else this.served.delete(document);
    const id = document.uri.toString();
    const pattern = document.uri.fsPath.replaceAll("\\", "/").replace(/[*[\]{}]/g, "?");
    const documentSelector = [{ pattern, scheme: "file" }];
    for (const [method, options] of Object.entries(featureOptions)) {
      // All C and C++ files have hovers already.
      if (method === "textDocument/hover" && headerLanguages.includes(document.languageId)) continue;
      const feature = this.client.getFeature(method as "textDocument/hover");
      if (hasKernels) feature.register({ id, registerOptions: { documentSelector, ...options } });
      else feature.unregister(id);
    }
  }
}
