// What `oclsp diagnose` has found. Each finding follows its line, and goes when that line or a note's is edited.

import * as path from "node:path";
import * as vscode from "vscode";

interface Place {
  file: string;
  line: number;
  column: number;
  message: string;
}

/** An item of `diagnostics` in the JSON report. */
export interface Reported extends Place {
  endLine: number;
  endColumn: number;
  severity: "error" | "warning" | "information";
  code: string;
  notes: Place[];
}

interface Finding {
  reported: Reported;
  location: vscode.Location;
  notes: vscode.DiagnosticRelatedInformation[];
}

export interface Edit {
  uri: vscode.Uri;
  change: vscode.TextDocumentContentChangeEvent;
}

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  information: vscode.DiagnosticSeverity.Information,
};

export function editsOf({ document, contentChanges }: vscode.TextDocumentChangeEvent): Edit[] {
  return contentChanges.map((change) => ({ uri: document.uri, change }));
}

async function locate(folder: vscode.Uri, from: Place, to = from): Promise<vscode.Location> {
  const uri = path.isAbsolute(from.file)
    ? vscode.Uri.file(from.file)
    : vscode.Uri.joinPath(folder, from.file);
  const lines = new TextDecoder().decode(await vscode.workspace.fs.readFile(uri)).split(/\r\n|\r|\n/);
  // oclsp counts characters, and VS Code counts UTF-16 units.
  const position = ({ line, column }: Place) =>
    new vscode.Position(line - 1, [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length);
  return new vscode.Location(uri, new vscode.Range(position(from), position(to)));
}

/** Undefined if the edit changes one of its lines. Whole lines may come and go around it. */
function moved(place: vscode.Location, { uri, change: { range, text } }: Edit): vscode.Location | undefined {
  const { start, end } = place.range;
  const opensLineBelow = range.isEmpty && range.start.isAfterOrEqual(end) && /^\r?\n/.test(text);
  if (uri.toString() !== place.uri.toString() || range.start.line > end.line || opensLineBelow) return place;
  const keepsLastLine = range.end.character === 0 && (text === "" ? range.start.character === 0 : text.endsWith("\n"));
  if (range.end.line > start.line || (range.end.line === start.line && !keepsLastLine)) return undefined;
  const lines = text.split("\n").length - 1 - (range.end.line - range.start.line);
  return new vscode.Location(uri, new vscode.Range(start.translate(lines), end.translate(lines)));
}

function afterEdit({ reported, location, notes }: Finding, edit: Edit): Finding[] {
  const own = moved(location, edit);
  const kept = notes.flatMap((note) => {
    const place = moved(note.location, edit);
    return place ? { ...note, location: place } : [];
  });
  return own && kept.length === notes.length ? [{ reported, location: own, notes: kept }] : [];
}

function toDiagnostic({ reported, location, notes }: Finding): [vscode.Uri, vscode.Diagnostic[]] {
  const diagnostic = new vscode.Diagnostic(location.range, reported.message, severities[reported.severity]);
  diagnostic.source = "oclsp diagnose";
  diagnostic.code = reported.code || undefined;
  diagnostic.relatedInformation = notes;
  return [location.uri, [diagnostic]];
}

export class RunFindings implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("oclsp diagnose");
  private readonly listener = vscode.workspace.onDidChangeTextDocument((event) => this.follow(editsOf(event)));
  private findings: Finding[] = [];

  /** `edits` are those made since the run began. Paths are relative to `folder`. */
  async show(found: Reported[], folder: vscode.Uri, edits: Edit[]): Promise<void> {
    const findings: Finding[] = [];
    for (const reported of found) {
      const end = { ...reported, line: reported.endLine, column: reported.endColumn };
      const notes = [];
      for (const note of reported.notes) notes.push({ location: await locate(folder, note), message: note.message });
      findings.push({ reported, location: await locate(folder, reported, end), notes });
    }
    this.findings = findings;
    this.follow(edits);
  }

  clear(): void {
    this.findings = [];
    this.collection.clear();
  }

  dispose(): void {
    this.listener.dispose();
    this.collection.dispose();
  }

  private follow(edits: Edit[]): void {
    if (this.findings.length === 0) return;
    for (const edit of edits) this.findings = this.findings.flatMap((finding) => afterEdit(finding, edit));
    this.collection.clear();
    this.collection.set(this.findings.map(toDiagnostic));
  }
}
