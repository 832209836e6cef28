// What oclsp adds to the Language Server Protocol.

import type { Position, Range } from "vscode-languageclient/node";

export interface Device {
  name: string;
  platform: string;
  /** A short name that tells this device from the others. */
  label: string;
  selector: string;
}

export interface ListedDevice extends Device {
  /** `label` has the device's whole name, and this the short one of the status. */
  shortLabel: string;
  type: string;
  inUse: boolean;
  properties: { name: string; display: string }[];
  /** Only the target of an offline compiler has these. */
  products?: string;
}

/** The notification `oclsp/status`. */
export interface Status {
  state: "building" | "idle" | "unavailable";
  message?: string;
  devices: Device[];
  variant?: string | null;
  /** Present while the workspace is being checked. */
  workspace?: { done: number; total: number };
}

/** The server's commands, with their arguments and results. */
export interface Commands {
  listDevices: () => { devices: ListedDevice[] };
  listOfflineTargets: () => { devices: ListedDevice[]; problems: string[] };
  selectDevices: (...selectors: string[]) => unknown;
  listVariants: (uri: string) => { variants: string[]; selected?: string | null };
  selectVariant: (...name: string[]) => unknown;
  restoreVariant: (name: string) => unknown;
  checkWorkspace: () => { errors: number; warnings: number };
  cancelWorkspaceCheck: () => unknown;
  clearWorkspaceCheck: () => unknown;
  restartWorkers: () => unknown;
  showBuildLog: (uri: string) => { text: string };
  showDriverSource: (uri: string) => { text: string };
  describeKernel: (uri: string, name: string) => { text: string };
}

/** The params of oclsp/generatedCode. */
export interface CodeQuestion {
  textDocument: { uri: string };
  position?: Position;
  kernel?: string;
  device?: string;
  kind?: "ptx";
  quick?: boolean;
}

export interface GeneratedCode {
  problem?: string;
  needsDevice: boolean;
  /** The kernel was built by itself, as `quick` allows. */
  partial: boolean;
  device: string;
  kind: string;
  note: string;
  kernel: string;
  kernels: string[];
  files: string[];
  /** `file` is an index into `files`. */
  lines: { text: string; file?: number; line?: number }[];
}

export type TokenKind =
  | "plain" | "keyword" | "type" | "function" | "constant" | "number" | "string" | "comment" | "directive";

/** The result of oclsp/hostStrings. */
export interface HostStrings {
  ranges: Range[];
  tokens: { range: Range; kind: TokenKind }[];
}
