// The list of devices and variants that the status bar item opens.

import * as vscode from "vscode";

import { ListedDevice } from "./protocol";
import { Server } from "./server";
import { plain } from "./statusBar";

interface Choice extends vscode.QuickPickItem {
  choose?: () => Thenable<unknown>;
}

function heading(label: string): Choice {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

function marked(label: string, current: boolean): string {
  return `${current ? "$(check)" : "$(blank)"} ${plain(label)}`;
}

function command(label: string, id: string): Choice {
  return { label, choose: () => vscode.commands.executeCommand(id) };
}

function describe({ type, platform }: ListedDevice): string {
  return plain(`${type} · ${platform}`);
}

async function pickSeveral(server: Server, devices: ListedDevice[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    devices.map((device) => ({
      label: plain(device.shortLabel),
      description: describe(device),
      picked: device.inUse,
      selector: device.selector,
    })),
    { canPickMany: true, matchOnDescription: true, placeHolder: "Build on each of these devices" },
  );
  if (chosen) await server.pick("selectDevices", chosen.map(({ selector }) => selector));
}

async function deviceChoices(server: Server): Promise<Choice[]> {
  const { devices } = await server.ask("listDevices");
  const choices: Choice[] = devices.map((device) => ({
    label: marked(device.shortLabel, device.inUse),
    description: describe(device),
    choose: () => server.pick("selectDevices", [device.selector]),
  }));
  if (devices.length > 1) {
    choices.push({ label: "$(checklist) Several devices…", choose: () => pickSeveral(server, devices) });
  }
  if (server.pickedDevices.length > 0) {
    choices.push({ label: "$(discard) Let the settings choose", choose: () => server.pick("selectDevices", []) });
  }
  return [heading("Devices"), ...choices];
}

async function variantChoices(server: Server): Promise<Choice[]> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (!uri) return [];
  const { variants } = await server.ask("listVariants", uri.toString());
  // The pick may be a variant of another file.
  const selected = server.status?.variant;
  if (variants.length === 0 && !selected) return [];
  return [
    heading("Variants"),
    { label: marked("All variants", !selected), choose: () => server.pick("selectVariant", []) },
    ...variants.map((name) => ({
      label: marked(name, name === selected),
      choose: () => server.pick("selectVariant", [name]),
    })),
  ];
}

async function allChoices(server: Server): Promise<Choice[]> {
  // The doctor and a restart must stay in reach when the server does not answer.
  const answers = await Promise.allSettled([deviceChoices(server), variantChoices(server)]);
  return [
    ...answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : [])),
    heading("Help"),
    ...(server.missing ? [command("$(gear) Set the path of the server", "opencl.setServerPath")] : []),
    command("$(output) Show the build log", "opencl.showBuildLog"),
    command("$(pulse) Run the doctor", "opencl.doctor"),
    command("$(debug-restart) Restart the server", "opencl.restart"),
  ];
}

export async function showPicker(server: Server): Promise<void> {
  const trouble = server.status?.state === "unavailable" ? server.status.message : undefined;
  const chosen = await vscode.window.showQuickPick(allChoices(server), {
    matchOnDescription: true,
    placeHolder: trouble ?? "Pick the device to build on",
  });
  // After a click on the status bar the focus would return there, and typing would go nowhere.
  if (vscode.window.activeTextEditor) await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  await chosen?.choose?.();
}
