// The server's advice, in the editor's own terms and with a button for each cure.

import * as vscode from "vscode";

/** The program is inside the extension, and so not on the user's PATH. */
const commandTitles = {
  "`oclsp doctor`": "Run the Doctor",
  "`oclsp record`": "Record How a Host Program Builds Its Kernels",
  "`oclsp devices --offline`": "Select Device or Variant",
  "`oclsp devices`": "Select Device or Variant",
};

/** Each button with the command that it runs, and the messages that get it. */
const cures: { title: string; command: string; about: RegExp }[] = [
  { title: "Open Settings", command: "opencl.setServerPath", about: /server\.path/ },
  { title: "Pick a Device", command: "opencl.selectDevice", about: /No device matches/ },
  { title: "Run the Doctor", command: "opencl.doctor", about: /Doctor|No device matches/ },
];

const showers = {
  error: vscode.window.showErrorMessage,
  warning: vscode.window.showWarningMessage,
  info: vscode.window.showInformationMessage,
};

/** About as much as a notification shows on its first line. */
const oneLine = 60;

export function inEditorTerms(message: string): string {
  return Object.entries(commandTitles).reduce(
    (text, [spelling, title]) => text.replaceAll(spelling, `"OpenCL: ${title}"`),
    message,
  );
}

/** VS Code cuts a notification off after one line, unless it has a button. */
export async function tell(level: keyof typeof showers, message: string): Promise<void> {
  // It also makes a link of [text](target), even of one that runs a command.
  const text = inEditorTerms(message).replaceAll("](", "] (");
  const buttons = cures.filter(({ about }) => level !== "info" && about.test(text));
  const titles = buttons.map(({ title }) => title);
  if (titles.length === 0 && text.length > oneLine) titles.push("OK");
  const chosen = await showers[level](text, ...titles);
  const button = buttons.find(({ title }) => title === chosen);
  if (button) await vscode.commands.executeCommand(button.command);
}
