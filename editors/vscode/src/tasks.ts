// The commands of `oclsp` that run in VS Code's terminal.

import * as os from "node:os";
import * as vscode from "vscode";

import { Server } from "./server";

async function currentFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length <= 1) return folders[0];
  const active = vscode.window.activeTextEditor?.document.uri;
  return (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.window.showWorkspaceFolderPick();
}

async function run(server: Server, folder: vscode.WorkspaceFolder | undefined, command: string, args: string[]) {
  if (!(await server.canRun())) return;
  const task = new vscode.Task(
    { type: "oclsp", command },
    folder ?? vscode.TaskScope.Workspace,
    command,
    "oclsp",
    new vscode.ProcessExecution(server.program, [command, ...args], { cwd: folder?.uri.fsPath ?? os.homedir() }),
    [],
  );
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

export async function runDoctor(server: Server): Promise<void> {
  await run(server, await currentFolder(), "doctor", []);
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
