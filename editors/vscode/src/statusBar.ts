// The status bar item: the devices in use, and whether they are building.

import * as vscode from "vscode";

import { mayHoldKernels } from "./hostCode";
import { headerLanguages } from "./otherLanguages";
import { Status } from "./protocol";
import { Server } from "./server";

/** Most builds end sooner than this, and a spinner for each keystroke would flicker. */
const spinnerDelayMs = 300;

/** Keeps a name from being read as an icon. */
export function plain(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

function summary({ devices, variant }: Status): string {
  const first = devices[0]?.label ?? "OpenCL";
  const names = devices.length > 1 ? `${first} +${devices.length - 1}` : first;
  return plain(variant ? `${names} · ${variant}` : names);
}

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("device", vscode.StatusBarAlignment.Left);
  private readonly listeners: vscode.Disposable[];
  private spinner?: NodeJS.Timeout;
  private spinning = false;
  private isInHost = false;

  constructor(private readonly server: Server) {
    this.item.name = "OpenCL Device";
    this.item.command = "opencl.selectDevice";
    this.listeners = [
      server.onStatus(() => this.statusChanged()),
      vscode.window.onDidChangeActiveTextEditor(() => this.editorChanged()),
    ];
    this.editorChanged();
  }

  dispose(): void {
    clearTimeout(this.spinner);
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private editorChanged(): void {
    const document = vscode.window.activeTextEditor?.document;
    this.isInHost = document !== undefined && mayHoldKernels(document);
    this.draw();
  }

  private statusChanged(): void {
    if (this.server.status?.state === "building") {
      this.spinner ??= setTimeout(() => {
        this.spinning = true;
        this.draw();
      }, spinnerDelayMs);
    } else {
      clearTimeout(this.spinner);
      this.spinner = undefined;
      this.spinning = false;
    }
    this.draw();
  }

  private draw(): void {
    const { item } = this;
    const { status } = this.server;
    const unavailable = status?.state === "unavailable";
    item.backgroundColor = unavailable ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (!status) {
      item.text = "$(loading~spin) OpenCL";
      item.tooltip = "oclsp is starting.";
    } else if (unavailable) {
      item.text = "$(warning) OpenCL: not checking";
      item.tooltip = status.message;
    } else {
      item.text = `${this.spinning ? "$(loading~spin)" : "$(chip)"} ${summary(status)}`;
      const devices = status.devices.map(({ name, platform }) => `Kernels are built on ${name} (${platform}).`);
      item.tooltip = [...devices, "Click to pick a device or variant."].join("\n");
    }

    const language = vscode.window.activeTextEditor?.document.languageId ?? "";
    if (language === "opencl" || this.isInHost || (status && headerLanguages.includes(language))) item.show();
    else item.hide();
  }
}
