// Runs the language server, and remembers what the user picked across its restarts.

import { execFile } from "node:child_process";
import * as os from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Commands, Status } from "./protocol";
import { serverProgram, settingsFor } from "./settings";

/** Kernels include headers that VS Code takes for C or C++. */
export const headerLanguages = ["c", "cpp"];

/** Sends C and C++ buffers to the server, but offers no hover, outline or formatter beside their own. */
function headerSync(client: lsp.LanguageClient): lsp.StaticFeature {
  const documentSelector = headerLanguages.map((language) => ({ language, scheme: "file" }));
  const registration = <Options>(options: Options) => ({
    id: "headers",
    registerOptions: { documentSelector, ...options },
  });
  return {
    initialize() {
      const syncKind = lsp.TextDocumentSyncKind.Incremental;
      client.getFeature("textDocument/didOpen").register(registration({}));
      client.getFeature("textDocument/didChange").register(registration({ syncKind }));
      client.getFeature("textDocument/didSave").register(registration({}));
      client.getFeature("textDocument/didClose").register(registration({}));
    },
    fillClientCapabilities() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  };
}

/** Says why `program` cannot serve, if it cannot. */
async function obstacleTo(program: string): Promise<string | undefined> {
  try {
    await promisify(execFile)(program, ["--version"], { cwd: os.homedir(), timeout: 30_000 });
    return undefined;
  } catch (error) {
    const { code, stderr, message } = error as { code?: string | number; stderr?: string; message: string };
    if (code === "ENOENT") return "it was not found";
    if (code === "EACCES") return "it is not an executable file";
    return stderr?.trim().split("\n")[0] || message;
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("oclsp", { log: true });
  /** Undefined until the server has said anything. */
  status?: Status;
  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusChanged.event;
  private started?: Promise<lsp.LanguageClient | undefined>;

  constructor(private readonly context: vscode.ExtensionContext) {}

  get program(): string {
    return serverProgram(this.context);
  }

  /** Empty while the settings choose the devices. */
  get pickedDevices(): string[] {
    return this.context.workspaceState.get("selectDevices", []);
  }

  /** Starts the server unless that has been tried. Gives undefined, having told the user, if it failed. */
  start(): Promise<lsp.LanguageClient | undefined> {
    return (this.started ??= this.launch());
  }

  async stop(): Promise<void> {
    const started = this.started;
    this.started = undefined;
    await (await started)?.dispose().catch((error) => this.log.warn(String(error)));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async ask<Name extends keyof Commands>(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<ReturnType<Commands[Name]>> {
    const client = await this.start();
    if (!client?.isRunning()) throw new Error(this.status?.message ?? "oclsp is not running.");
    return client.sendRequest("workspace/executeCommand", { command: `oclsp.${name}`, arguments: args });
  }

  async pick(what: "selectDevices" | "selectVariant", choice: string[]): Promise<void> {
    await this.ask(what, ...choice);
    await this.context.workspaceState.update(what, choice);
  }

  async settingsChanged(): Promise<void> {
    const client = await this.started;
    await client?.sendNotification("workspace/didChangeConfiguration", { settings: { oclsp: settingsFor() } });
  }

  dispose(): void {
    this.statusChanged.dispose();
    this.log.dispose();
  }

  private setStatus(status?: Status): void {
    this.status = status;
    this.statusChanged.fire();
  }

  private async launch(): Promise<lsp.LanguageClient | undefined> {
    const program = this.program;
    this.setStatus(undefined);
    const obstacle = await obstacleTo(program);
    if (obstacle) {
      void this.reportObstacle(`Cannot start "${program}": ${obstacle}.`);
      return undefined;
    }
    const client = this.makeClient(program);
    // The client shows a failure itself, and the change of state marks the status bar.
    await client.start().catch((error) => this.log.error(String(error)));
    return client;
  }

  private makeClient(program: string): lsp.LanguageClient {
    const client = new lsp.LanguageClient(
      "oclsp",
      { command: program, options: { cwd: os.homedir() } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ language: "opencl", scheme })),
        // The problem matcher has this owner too, so live results replace those of a workspace check.
        diagnosticCollectionName: "oclsp",
        outputChannel: this.log,
        initializationOptions: () => settingsFor(),
        middleware: {
          workspace: {
            // settingsChanged() sends this. The client's own would race with a restart, and show an error.
            didChangeConfiguration: () => Promise.resolve(),
            configuration: ({ items }) =>
              items.map(({ scopeUri }) => settingsFor(scopeUri ? vscode.Uri.parse(scopeUri) : undefined)),
          },
        },
      },
    );
    client.registerFeature(headerSync(client));
    client.onNotification("oclsp/status", (status: Status) => this.setStatus(status));
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        void this.repeatPicks();
      } else if (newState !== lsp.State.Starting) {
        const message = 'oclsp has stopped. See its output, and run "OpenCL: Restart the Server".';
        this.setStatus({ state: "unavailable", message, devices: [] });
      }
    });
    return client;
  }

  /** A pick that the new server refuses, as when the device is gone, is forgotten. */
  private async repeatPicks(): Promise<void> {
    for (const what of ["selectDevices", "selectVariant"] as const) {
      const choice = this.context.workspaceState.get<string[]>(what, []);
      if (choice.length === 0) continue;
      await this.ask(what, ...choice).catch(() => this.context.workspaceState.update(what, undefined));
    }
  }

  private async reportObstacle(cause: string): Promise<void> {
    const message = `${cause} Install oclsp, and name it in the user setting oclsp.server.path.`;
    this.setStatus({ state: "unavailable", message, devices: [] });
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "oclsp.server.path");
    }
  }
}
