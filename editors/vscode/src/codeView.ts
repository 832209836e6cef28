// A kernel's generated code beside its source. The cursor in either marks the matching lines in the other.

import * as vscode from "vscode";

import { inEditorTerms } from "./advice";
import { headerLanguages } from "./otherLanguages";
import { pickTarget } from "./picker";
import { CodeQuestion, GeneratedCode } from "./protocol";
import { Server } from "./server";
import { plain } from "./statusBar";

const scheme = "oclsp-code";
const viewUri = vscode.Uri.from({ scheme, path: "/Generated code.gpuasm" });
const typingPauseMs = 500;
/** The lines above the code. */
const headingLines = 2;

function isView(document: vscode.TextDocument): boolean {
  return document.uri.scheme === scheme;
}

function wholeLine(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** Scrolls to the middle one, unless most are in sight. */
function reveal(editor: vscode.TextEditor, lines: vscode.Range[]): void {
  const shown = lines.filter((line) => editor.visibleRanges.some((visible) => visible.contains(line)));
  const middle = lines[Math.floor(lines.length / 2)];
  if (middle && 2 * shown.length < lines.length) editor.revealRange(middle, vscode.TextEditorRevealType.InCenter);
}

export class CodeView implements vscode.TextDocumentContentProvider, vscode.DefinitionProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly match = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 2em" },
  });
  private readonly listeners: vscode.Disposable[];
  /** Undefined while the view is closed. */
  private question?: CodeQuestion;
  /** The last code that could be built. */
  private code?: GeneratedCode;
  private remark = "";
  private request?: vscode.CancellationTokenSource;
  private pause?: NodeJS.Timeout;
  private picks = "";

  constructor(private readonly server: Server) {
    const { window, workspace } = vscode;
    this.listeners = [
      this.changed,
      this.match,
      workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.languages.registerDefinitionProvider({ scheme }, this),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === window.activeTextEditor) this.mark();
      }),
      window.onDidChangeActiveTextEditor(() => this.mark()),
      window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && !this.tab() && this.close()),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (isView(document)) this.mark();
        else if (this.mayDependOn(document)) this.refreshSoon();
      }),
      workspace.onDidSaveTextDocument((document) => !this.mayDependOn(document) && this.refreshSoon()),
      server.onStatus(() => {
        if (server.status?.state !== "idle") return;
        const picks = JSON.stringify([server.status.devices, server.status.variant]);
        if (picks !== this.picks) this.refreshSoon();
        this.picks = picks;
      }),
    ];
  }

  /** Shows the kernel at the cursor, on the device that was last picked for the view. */
  async show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error("Open a kernel first.");
    if (isView(editor.document)) return this.change();
    const { line, character } = editor.selection.active;
    const { device, kind } = this.question ?? {};
    const textDocument = { uri: editor.document.uri.toString() };
    this.question = { textDocument, position: { line, character }, device, kind };
    this.code = undefined;
    const viewColumn = this.tab()?.group.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(viewUri, { viewColumn, preserveFocus: true, preview: false });
    if (!(await this.refresh())?.needsDevice) return;
    await this.pickDevice("The device in use gives no readable code. Pick a GPU to compile for");
    await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  }

  /** Offers another device, kind of code or kernel. */
  async change(): Promise<void> {
    const { kernels = [], kind } = this.code ?? {};
    const ask = (change: Partial<CodeQuestion>) => () => this.ask(change);
    const choices = [
      { label: "$(chip) Compile for another GPU…", choose: () => this.pickDevice("Pick a GPU to compile for") },
      ...(this.question?.device ? [{ label: "$(discard) Follow the status bar", choose: ask({ device: undefined }) }] : []),
      ...(kind === "sass" ? [{ label: "$(code) Show PTX", choose: ask({ kind: "ptx" }) }] : []),
      ...(kind === "ptx" ? [{ label: "$(code) Show SASS", choose: ask({ kind: undefined }) }] : []),
      ...kernels.map((kernel) => ({ label: `$(symbol-function) ${plain(kernel)}`, choose: ask({ kernel }) })),
    ];
    await (await vscode.window.showQuickPick(choices, { placeHolder: "Pick a kernel, or another GPU" }))?.choose();
  }

  provideTextDocumentContent(): string {
    const { code } = this;
    const title = code ? `${code.kernel} on ${code.device}` : "Generated code";
    const remark = this.question ? this.remark : 'Run "OpenCL: Show Generated Code" in a kernel.';
    const heading = [title, remark].map((text) => text && `; ${text.replaceAll("\n", " ")}`);
    return [...heading, ...(code?.lines.map(({ text }) => text) ?? [])].join("\n");
  }

  provideDefinition(_document: vscode.TextDocument, { line }: vscode.Position): vscode.Location | undefined {
    return this.sourceOf(line);
  }

  dispose(): void {
    this.close();
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private tab(): vscode.Tab | undefined {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    return tabs.find(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === scheme);
  }

  private close(): void {
    clearTimeout(this.pause);
    this.request?.cancel();
    this.question = this.code = undefined;
    this.mark();
  }

  private mayDependOn({ uri, languageId }: vscode.TextDocument): boolean {
    const known = [this.question?.textDocument.uri, ...(this.code?.files ?? [])];
    return known.includes(uri.toString()) || languageId === "opencl" || headerLanguages.includes(languageId);
  }

  private async pickDevice(placeHolder: string): Promise<void> {
    const device = await pickTarget(this.server, placeHolder, true);
    if (device) await this.ask({ device });
  }

  private async ask(change: Partial<CodeQuestion>): Promise<void> {
    this.question &&= { ...this.question, ...change };
    await this.refresh();
  }

  private refreshSoon(): void {
    clearTimeout(this.pause);
    if (!this.question) return;
    this.request?.cancel();
    this.pause = setTimeout(() => void this.refresh(true), typingPauseMs);
  }

  /**
   * Gives nothing if the answer is no longer wanted, or none came. With `quick`, the kernel is first built by
   * itself.
   */
  private async refresh(quick = false): Promise<GeneratedCode | undefined> {
    const { question } = this;
    if (!question) return undefined;
    this.request?.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    this.setRemark("Building…");
    const answer = await this.server.generatedCode({ ...question, quick }, token).catch((error: Error) => {
      if (!token.isCancellationRequested) this.setRemark(error.message);
    });
    if (!answer || token.isCancellationRequested) return undefined;
    if (answer.partial) {
      this.code = { ...answer, kernels: this.code?.kernels ?? answer.kernels };
      return this.refresh();
    }
    if (answer.problem) {
      this.setRemark((this.code ? "This code is out of date. " : "") + inEditorTerms(answer.problem));
    } else {
      this.code = answer;
      question.kernel = answer.kernel;
      this.setRemark(answer.note);
    }
    return answer;
  }

  private setRemark(remark: string): void {
    this.remark = remark;
    this.changed.fire(viewUri);
    this.mark();
  }

  private sourceOf(viewLine: number): vscode.Location | undefined {
    const { file, line } = this.code?.lines[viewLine - headingLines] ?? {};
    const uri = file === undefined ? undefined : this.code?.files[file];
    return uri && line !== undefined ? new vscode.Location(vscode.Uri.parse(uri), wholeLine(line)) : undefined;
  }

  /** The lines of the view that come from one line of source. */
  private linesFrom({ uri, range }: vscode.Location): vscode.Range[] {
    const { files = [], lines = [] } = this.code ?? {};
    const wanted = files.findIndex((each) => vscode.Uri.parse(each).toString() === uri.toString());
    return lines.flatMap(({ file, line }, index) =>
      file === wanted && line === range.start.line ? [wholeLine(index + headingLines)] : [],
    );
  }

  private mark(): void {
    const { activeTextEditor: active, visibleTextEditors: editors } = vscode.window;
    if (!active) return;
    const cursor = active.selection.active.line;
    const inView = isView(active.document);
    const source = inView ? this.sourceOf(cursor) : new vscode.Location(active.document.uri, wholeLine(cursor));
    const inCode = source ? this.linesFrom(source) : [];
    for (const editor of editors) {
      const isSource = source && inCode.length > 0 && editor.document.uri.toString() === source.uri.toString();
      const ranges = isView(editor.document) ? inCode : isSource ? [source.range] : [];
      const marks: vscode.DecorationOptions[] = ranges.map((range) => ({ range }));
      const own = inView && editor === active && marks.find(({ range }) => range.start.line === cursor);
      if (own && source) {
        const place = `${vscode.workspace.asRelativePath(source.uri)}:${source.range.start.line + 1}`;
        own.range = editor.document.lineAt(cursor).range;
        own.renderOptions = { after: { contentText: place } };
      }
      editor.setDecorations(this.match, marks);
      if (editor !== active) reveal(editor, ranges);
    }
  }
}
