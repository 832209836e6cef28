// The list of devices and variants that the status bar item opens.

import * as vscode from "vscode";

import { tell } from "./advice";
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

function describe({ type, platform, products }: ListedDevice): string {
  return plain(products || `${type} · ${platform}`);
}

/** Offers the offline targets by their products' names, and gives the selector. `forCode` adds NVIDIA's GPUs. */
export async function pickTarget(server: Server, placeHolder: string, forCode: boolean): Promise<string | undefined> {
  const { devices: targets, problems } = await server.ask("listOfflineTargets");
  const real = forCode ? (await server.ask("listDevices")).devices : [];
  const choices = [...real.filter(({ platform }) => platform.startsWith("NVIDIA")), ...targets].map((device) => ({
    label: plain(device.shortLabel),
    description: describe(device),
    selector: device.selector,
  }));
  const missing = problems.map((problem) => ({
    label: `$(info) ${plain(problem.split(". ")[0] ?? "")}`,
    problem,
  }));
  const chosen = await vscode.window.showQuickPick([...choices, ...missing], { matchOnDescription: true, placeHolder });
  if (!chosen || "selector" in chosen) return chosen?.selector;
  void tell("info", chosen.problem);
  return undefined;
}

async function addTarget(server: Server, devices: ListedDevice[]): Promise<void> {
  const target = await pickTarget(server, "Also build for this GPU, with its maker's offline compiler", false);
  const inUse = devices.filter((device) => device.inUse).map(({ selector }) => selector);
  if (target) await server.pick("selectDevices", [...new Set([...inUse, target])]);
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
  choices.push({ label: "$(add) Add a GPU that is not here…", choose: () => addTarget(server, devices) });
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
