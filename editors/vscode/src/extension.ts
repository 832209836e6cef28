import * as vscode from "vscode";

import { BuildTexts, buildTextScheme } from "./buildTexts";
import { CodeView } from "./codeView";
import { DeviceTree, Row } from "./deviceTree";
import { mayHoldKernels } from "./hostCode";
import { headerLanguages, isSettingsFile } from "./otherLanguages";
import { showPicker } from "./picker";
import { RunFindings } from "./runFindings";
import { Server } from "./server";
import { StatusBar } from "./statusBar";
import { diagnoseHost, recordHost, runDoctor } from "./tasks";
import { checkWorkspace } from "./workspaceCheck";

let running: Server | undefined;

const projectFiles = "**/{*.cl,*.clh,*.ocl,*.opencl,*.clcpp,oclsp.json}";

function needsServer(document: vscode.TextDocument): boolean {
  return document.languageId === "opencl" || isSettingsFile(document.uri) || mayHoldKernels(document);
}

function mayBeHeader({ languageId, fileName }: vscode.TextDocument): boolean {
  return headerLanguages.includes(languageId) && !/\.(c|cc|cpp|cxx)$/i.test(fileName);
}

function showViews(): void {
  void vscode.commands.executeCommand("setContext", "opencl.active", true);
}

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const tree = new DeviceTree(server);
  const texts = new BuildTexts(server);
  const code = new CodeView(server);
  const findings = new RunFindings();

  // The server's own commands are named oclsp.*, and the language client registers those.
  const commands = {
    "opencl.selectDevice": () => showPicker(server),
    "opencl.useDevice": ({ selector }: Row) => selector && server.pick("selectDevices", [selector]),
    "opencl.refreshDevices": () => tree.lookAgain(),
    "opencl.showBuildLog": () => texts.show("showBuildLog"),
    "opencl.showDriverSource": () => texts.show("showDriverSource"),
    "opencl.showCode": () => code.show(),
    "opencl.changeCode": () => code.change(),
    "opencl.checkWorkspace": () => checkWorkspace(server),
    "opencl.cancelWorkspaceCheck": () => server.ask("cancelWorkspaceCheck"),
    "opencl.clearWorkspaceCheck": () => server.ask("clearWorkspaceCheck"),
    "opencl.showKernel": (source: string, kernel: string) => texts.showKernel(source, kernel),
    "opencl.setServerPath": () =>
      vscode.commands.executeCommand("workbench.action.openSettings", "oclsp.server.path"),
    "opencl.record": () => recordHost(server, context.workspaceState),
    "opencl.diagnose": () => diagnoseHost(server, context.workspaceState, findings, false),
    "opencl.sanitize": () => diagnoseHost(server, context.workspaceState, findings, true),
    "opencl.clearFindings": () => findings.clear(),
    "opencl.doctor": () => runDoctor(server),
    "opencl.restart": () => server.restart(),
  };
  // Any Python or C++ project activates the extension, and most have nothing to do with OpenCL.
  const hasKernelFiles = vscode.workspace.findFiles(projectFiles, undefined, 1).then((found) => found.length > 0);
  const startFor = async (document: vscode.TextDocument) => {
    if (!needsServer(document) && !(mayBeHeader(document) && (await hasKernelFiles))) return;
    showViews();
    await server.start();
  };

  context.subscriptions.push(
    server,
    code,
    findings,
    new StatusBar(server),
    ...Object.entries(commands).map(([id, action]) => vscode.commands.registerCommand(id, action)),
    vscode.window.registerTreeDataProvider("opencl.devices", tree),
    vscode.workspace.registerTextDocumentContentProvider(buildTextScheme, texts),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidSaveTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("oclsp.server.path")) await server.restart();
      else if (change.affectsConfiguration("oclsp")) await server.settingsChanged();
    }),
  );
  for (const document of vscode.workspace.textDocuments) void startFor(document);
  void hasKernelFiles.then((found) => found && showViews());
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
