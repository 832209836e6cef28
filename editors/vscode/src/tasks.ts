// The commands of `oclsp` that run in VS Code's terminal.

import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import { tell } from "./advice";
import { Edit, editsOf, Reported, RunFindings } from "./runFindings";
import { Server } from "./server";
import { system } from "./system";

async function currentFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length <= 1) return folders[0];
  const active = vscode.window.activeTextEditor?.document.uri;
  return (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.window.showWorkspaceFolderPick();
}

/** Returns when the task has ended. */
async function run(
  server: Server,
  folder: vscode.WorkspaceFolder | undefined,
  command: string,
  args: string[],
  env?: Record<string, string>,
) {
  if (!(await server.canRun())) return;
  const cwd = folder?.uri.fsPath ?? os.homedir();
  const task = new vscode.Task(
    { type: "oclsp", command },
    folder ?? vscode.TaskScope.Workspace,
    command,
    "oclsp",
    new vscode.ProcessExecution(server.program, [command, ...args], { cwd, env }),
    [],
  );
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  const execution = await vscode.tasks.executeTask(task);
  await new Promise<void>((resolve) => {
    const listener = vscode.tasks.onDidEndTask((ended) => {
      if (ended.execution !== execution) return;
      listener.dispose();
      resolve();
    });
  });
}

export async function runDoctor(server: Server): Promise<void> {
  await run(server, await currentFolder(), "doctor", []);
}

/** Only what the user types here is ever run. No file of the workspace can propose a command. */
async function askForHost(memory: vscode.Memento, title: string, outcome: string) {
  if (!vscode.workspace.isTrusted) throw new Error("Trust this workspace first, since this runs its code.");
  const folder = await currentFolder();
  if (!folder) throw new Error("Open the folder that holds the kernels first.");
  const commandLine = await vscode.window.showInputBox({
    title,
    prompt: `The command runs in ${folder.name}. ${outcome}`,
    placeHolder: system.exampleCommand,
    value: memory.get("recorded"),
    ignoreFocusOut: true,
  });
  if (!commandLine?.trim()) return undefined;
  await memory.update("recorded", commandLine);
  const { command, env } = system.shellCommand(commandLine);
  return { folder, command: ["--", ...command], env };
}

export async function recordHost(server: Server, memory: vscode.Memento): Promise<void> {
  const title = "Record how a host program builds its kernels";
  const host = await askForHost(memory, title, "What it builds is written to oclsp.recorded.json.");
  if (host) await run(server, host.folder, "record", host.command, host.env);
}

export async function diagnoseHost(server: Server, memory: vscode.Memento, findings: RunFindings, sanitize: boolean) {
  const host = await (sanitize
    ? askForHost(memory, "Sanitize a host program's kernels", "They run on Oclgrind, so give it a small input.")
    : askForHost(memory, "Diagnose a host program", "Each OpenCL call that fails is explained."));
  if (!host) return;
  findings.clear();
  const edits: Edit[] = [];
  const listener = vscode.workspace.onDidChangeTextDocument((event) => edits.push(...editsOf(event)));
  const scratch = await fs.mkdtemp(path.join(os.tmpdir(), "oclsp-report-"));
  try {
    const report = path.join(scratch, "report.json");
    await fs.writeFile(report, "");
    const flags = [...(sanitize ? ["--sanitize"] : []), "--format=json", `--output=${report}`];
    await run(server, host.folder, "diagnose", [...flags, ...host.command], host.env);
    // If there is no report, the terminal says why.
    const text = await fs.readFile(report, "utf8");
    const found = text ? (JSON.parse(text) as { diagnostics: Reported[] }).diagnostics : [];
    for (const { severity, message, notes } of found.filter(({ file }) => !file))
      void tell(severity === "error" ? "error" : "warning", [message, ...notes.map((note) => note.message)].join(" — "));
    const placed = found.filter(({ file }) => file);
    await findings.show(placed, host.folder.uri, edits);
    if (placed.length > 0) await vscode.commands.executeCommand("workbench.actions.view.problems");
  } finally {
    listener.dispose();
    await fs.rm(scratch, { recursive: true });
  }
}
