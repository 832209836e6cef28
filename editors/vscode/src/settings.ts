// The user's settings, as the server may see them.

import * as fs from "node:fs";
import * as os from "node:os";
import * as vscode from "vscode";

import { system } from "./system";

const projectKeys = [
  "devices", "options", "includeDirs", "defines", "ignoreIncludes", "replace", "exclude", "timeoutSeconds",
  "linkOn", "infer", "lints", "programs",
];

/** These decide what is run, so an opened repository must have no say in them. */
const userKeys = ["remotes", "allowOptions", "trustedFolders", "confine", "libraries"];

export interface Settings {
  devices?: string[];
  options?: string | string[];
  includeDirs?: string[];
  defines?: Record<string, string | number | boolean | null>;
  [key: string]: unknown;
}

function userValue<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration("oclsp").inspect<T>(key)?.globalValue;
}

/**
 * The settings of one folder, or else those of the window with the user's own. A setting that nobody made is
 * left out, since its default would hide the one in the user's config.json.
 */
export function settingsFor(folder?: vscode.Uri): Settings {
  const section = vscode.workspace.getConfiguration("oclsp", folder ?? null);
  const settings: Settings = {};
  for (const key of projectKeys) {
    const levels = section.inspect(key);
    if ((levels?.workspaceFolderValue ?? levels?.workspaceValue ?? levels?.globalValue) !== undefined) {
      settings[key] = section.get(key);
    }
  }
  // The server lets a folder's "linkOn" make links only rarer than the one that comes without a folder.
  for (const key of folder ? [] : [...userKeys, "linkOn"]) {
    settings[key] = userValue(key);
  }
  return JSON.parse(JSON.stringify(settings).replaceAll("${workspaceFolder}", "${root}")) as Settings;
}

/** The program that the user named, the one in the extension, or the one on PATH. */
export function serverProgram(context: vscode.ExtensionContext): string {
  const named = userValue<string>("server.path")?.trim();
  if (named) return system.programNamed(named, os.homedir());
  const packed = context.asAbsolutePath(`server/bin/${system.executable("oclsp")}`);
  return fs.existsSync(packed) ? packed : "oclsp";
}
