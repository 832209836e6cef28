// The commands of `oclsp` that run in VS Code's terminal.

import * as os from "node:os";
import * as vscode from "vscode";

import { Server } from "./server";
import { settingsFor } from "./settings";

async function currentFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length <= 1) return folders[0];
  const active = vscode.window.activeTextEditor?.document.uri;
  return (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.window.showWorkspaceFolderPick();
}

async function run(server: Server, folder: vscode.WorkspaceFolder | undefined, command: string, args: string[]) {
  const task = new vscode.Task(
    { type: "oclsp", command },
    folder ?? vscode.TaskScope.Workspace,
    command,
    "oclsp",
    new vscode.ProcessExecution(server.program, [command, ...args], { cwd: folder?.uri.fsPath ?? os.homedir() }),
    command === "check" ? "$oclsp" : [],
  );
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

/** The command line cannot read the editor's settings, so it gets those that it has flags for. */
function checkFlags(server: Server, folder: vscode.WorkspaceFolder): string[] {
  const { options = [], includeDirs = [], defines = {} } = settingsFor(folder.uri);
  const quoted = (word: string) => `"${word.replace(/["\\]/g, "\\$&")}"`;
  const optionText = typeof options === "string" ? options : options.map(quoted).join(" ");
  const macros = Object.entries(defines).filter(([, value]) => value !== null);
  const devices = server.status?.devices ?? [];
  return [
    ...devices.map(({ selector }) => `--device=${selector}`),
    ...includeDirs.map((path) => `-I${path}`),
    ...macros.map(([name, value]) => `-D${name}=${typeof value === "boolean" ? Number(value) : value}`),
    ...(optionText ? [`--options=${optionText}`] : []),
  ].map((flag) => flag.replaceAll("${root}", "."));
}

export async function runDoctor(server: Server): Promise<void> {
  await run(server, await currentFolder(), "doctor", []);
}

export async function checkWorkspace(server: Server): Promise<void> {
  const folder = await currentFolder();
  if (!folder) throw new Error("Open the folder that holds the kernels first.");
  await run(server, folder, "check", checkFlags(server, folder));
}

export async function recordHost(server: Server, memory: vscode.Memento): Promise<void> {
  const folder = await currentFolder();
  if (!folder) throw new Error("Open the folder that holds the kernels first.");
  const commandLine = await vscode.window.showInputBox({
    title: "Record how a host program builds its kernels",
    prompt: `The command runs in ${folder.name}. What it builds is written to oclsp.recorded.json.`,
    placeHolder: "./build/my-app --small-input",
    value: memory.get("recorded"),
    ignoreFocusOut: true,
  });
  if (!commandLine?.trim()) return;
  await memory.update("recorded", commandLine);
  await run(server, folder, "record", ["--", "/bin/sh", "-c", commandLine]);
}
