// Runs the language server, and remembers what the user picked across its restarts.

import { execFile } from "node:child_process";
import * as os from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { inEditorTerms, tell } from "./advice";
import { HostCode } from "./hostCode";
import { isSettingsFile, otherLanguages, SettingsDiagnostics } from "./otherLanguages";
import { CodeQuestion, Commands, GeneratedCode, Status } from "./protocol";
import { serverProgram, settingsFor } from "./settings";

/** The server's commands that this editor carries out better itself. */
const editorCommands: Partial<Record<string, (args: unknown[]) => Thenable<unknown>>> = {
  "oclsp.showKernel": (args) => vscode.commands.executeCommand("opencl.showKernel", ...args),
  "oclsp.explainRecording": () => vscode.commands.executeCommand("opencl.record"),
  "oclsp.copyText": async ([text]) => {
    await vscode.env.clipboard.writeText(String(text));
    vscode.window.setStatusBarMessage("Copied. Paste it into the host's code.", 5000);
  },
};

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

async function execute<Name extends keyof Commands>(
  client: lsp.LanguageClient,
  name: Name,
  ...args: Parameters<Commands[Name]>
): Promise<ReturnType<Commands[Name]>> {
  return client.sendRequest("workspace/executeCommand", { command: `oclsp.${name}`, arguments: args });
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("oclsp", { log: true });
  /** Undefined until the server has said anything. */
  status?: Status;
  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusChanged.event;
  /** The program could not be run, so nothing is known about the devices. */
  missing = false;
  private started?: Promise<lsp.LanguageClient | undefined>;
  /** Commands wait for this, so that they run with the user's picks. */
  private restored: Promise<void> = Promise.resolve();
  private readonly settingsDiagnostics = new SettingsDiagnostics();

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

  /** Tells the user if it cannot. */
  async canRun(): Promise<boolean> {
    const program = this.program;
    const obstacle = await obstacleTo(program);
    this.missing = obstacle !== undefined;
    void vscode.commands.executeCommand("setContext", "opencl.serverMissing", this.missing);
    if (obstacle) {
      const cure = "Correct the user setting oclsp.server.path, or clear it to use the extension's server.";
      const message = `Cannot start "${program}": ${obstacle}. ${cure}`;
      this.setStatus({ state: "unavailable", message, devices: [] });
      void tell("error", message);
    }
    return !this.missing;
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
    return execute(await this.ready(), name, ...args);
  }

  async generatedCode(question: CodeQuestion, token: vscode.CancellationToken): Promise<GeneratedCode> {
    return (await this.ready()).sendRequest("oclsp/generatedCode", question, token);
  }

  async pick(what: "selectDevices" | "selectVariant", choice: string[]): Promise<void> {
    await this.ask(what, ...choice);
    await this.context.workspaceState.update(what, choice);
  }

  /** After the drivers have restarted, a picked device may be back. */
  async restorePicks(): Promise<void> {
    const client = await this.started;
    if (client) await this.repeatPicks(client);
  }

  async settingsChanged(): Promise<void> {
    const client = await this.started;
    await client?.sendNotification("workspace/didChangeConfiguration", { settings: { oclsp: settingsFor() } });
  }

  dispose(): void {
    this.statusChanged.dispose();
    this.settingsDiagnostics.dispose();
    this.log.dispose();
  }

  private async ready(): Promise<lsp.LanguageClient> {
    const client = await this.start();
    if (!client?.isRunning()) throw new Error(this.status?.message ?? "oclsp is not running.");
    await this.restored;
    return client;
  }

  private setStatus(status?: Status): void {
    this.status = status;
    this.statusChanged.fire();
  }

  private async launch(): Promise<lsp.LanguageClient | undefined> {
    this.setStatus(undefined);
    if (!(await this.canRun())) return undefined;
    const client = this.makeClient(this.program);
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
        // The problem matcher has this owner too, so live results replace those of a user's own task.
        diagnosticCollectionName: "oclsp",
        outputChannel: this.log,
        initializationOptions: () => settingsFor(),
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            for (const diagnostic of diagnostics) diagnostic.message = inEditorTerms(diagnostic.message);
            if (isSettingsFile(uri)) this.settingsDiagnostics.set(uri, diagnostics);
            else next(uri, diagnostics);
          },
          // The server would answer a click on a lens with a message, which has no room for the figures.
          executeCommand: (command, args: unknown[], next): unknown =>
            editorCommands[command]?.(args) ?? next(command, args),
          workspace: {
            // settingsChanged() sends this. The client's own would race with a restart, and show an error.
            didChangeConfiguration: () => Promise.resolve(),
            configuration: ({ items }) =>
              items.map(({ scopeUri }) => settingsFor(scopeUri ? vscode.Uri.parse(scopeUri) : undefined)),
          },
        },
      },
    );
    client.registerFeature(otherLanguages(client));
    client.registerFeature(new HostCode(client));
    client.onNotification("oclsp/status", (status: Status) => {
      this.setStatus({ ...status, message: status.message && inEditorTerms(status.message) });
    });
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      const { Error, Warning } = lsp.MessageType;
      void tell(type === Error ? "error" : type === Warning ? "warning" : "info", message);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        this.restored = this.repeatPicks(client).catch((error) => this.log.warn(String(error)));
      } else if (newState !== lsp.State.Starting) {
        this.settingsDiagnostics.clear();
        const message = 'oclsp has stopped. See its output, and run "OpenCL: Restart the Server".';
        this.setStatus({ state: "unavailable", message, devices: [] });
      }
    });
    return client;
  }

  /** A device that is missing stays picked, for when it is back. */
  private async repeatPicks(client: lsp.LanguageClient): Promise<void> {
    const [variant] = this.context.workspaceState.get<string[]>("selectVariant", []);
    if (variant) await execute(client, "restoreVariant", variant);
    const picked = this.pickedDevices;
    if (picked.length === 0) return;
    try {
      await execute(client, "selectDevices", ...picked);
    } catch (error) {
      const { devices } = await execute(client, "listDevices");
      if (picked.some((selector) => selector.includes("@"))) {
        devices.push(...(await execute(client, "listOfflineTargets")).devices);
      }
      const present = picked.filter((selector) => devices.some((device) => device.selector === selector));
      const kept = present.length < picked.length ? present : [];
      await execute(client, "selectDevices", ...kept);
      const meanwhile = kept.length > 0 ? "the others are used" : "the settings choose";
      // The button shows the choices.
      const [cause] = (error as Error).message.split(" The choices are");
      void tell("warning", `A device that you picked is missing. Until it is back, ${meanwhile}. ${cause}`);
    }
  }
}
