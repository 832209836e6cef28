// Has the server check every kernel. The results come as diagnostics, and the summary as a message.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

import { Server } from "./server";

async function follow(server: Server, progress: vscode.Progress<{ message: string; increment: number }>) {
  let percent = 0;
  const listener = server.onStatus(() => {
    const { done, total } = server.status?.workspace ?? { done: 0, total: 0 };
    if (total === 0) return;
    const increment = Math.max(0, (100 * done) / total - percent);
    percent += increment;
    progress.report({ message: `${done} of ${total}`, increment });
  });
  try {
    return await server.ask("checkWorkspace");
  } catch (error) {
    if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled) return undefined;
    throw error;
  } finally {
    listener.dispose();
  }
}

export async function checkWorkspace(server: Server): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new Error("Open the folder that holds the kernels first.");
  }
  const summary = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Checking all kernels", cancellable: true },
    (progress, cancellation) => {
      cancellation.onCancellationRequested(() => server.ask("cancelWorkspaceCheck"));
      return follow(server, progress);
    },
  );
  if (summary && summary.errors + summary.warnings > 0) {
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}
