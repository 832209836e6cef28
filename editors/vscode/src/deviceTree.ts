// The tree of platforms, their devices and each device's properties.

import * as vscode from "vscode";

import { ListedDevice } from "./protocol";
import { Server } from "./server";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export interface Row extends vscode.TreeItem {
  children?: Row[];
  selector?: string;
}

function propertyRow({ name, display }: ListedDevice["properties"][number]): Row {
  const row = { label: name.replace(/^CL_(DEVICE_)?/, ""), tooltip: `${name}\n${display}` };
  if (!name.includes("EXTENSIONS")) return { ...row, description: display };
  const children = display.split(/,\s*|\s+(?=cl_)/).map((label) => ({ label }));
  return { ...row, children, collapsibleState: Collapsed };
}

function deviceRow(device: ListedDevice): Row {
  return {
    label: device.shortLabel,
    description: device.inUse ? `${device.type}, in use` : device.type,
    tooltip: `${device.name}\nSelector: ${device.selector}`,
    iconPath: new vscode.ThemeIcon(device.inUse ? "pass-filled" : "chip"),
    contextValue: "device",
    selector: device.selector,
    collapsibleState: Collapsed,
    children: device.properties.map(propertyRow),
  };
}

export class DeviceTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private inUse = "";

  constructor(private readonly server: Server) {
    server.onStatus(() => {
      const inUse = JSON.stringify([server.status?.devices ?? null, server.missing]);
      if (inUse !== this.inUse) this.changed.fire();
      this.inUse = inUse;
    });
  }

  async lookAgain(): Promise<void> {
    await this.server.ask("restartWorkers");
    await this.server.restorePicks();
    this.changed.fire();
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children ?? [];
    const { devices } = await this.server.ask("listDevices").catch(() => ({ devices: [] as ListedDevice[] }));
    return [...new Set(devices.map(({ platform }) => platform))].map((platform) => ({
      label: platform,
      collapsibleState: Expanded,
      children: devices.filter((device) => device.platform === platform).map(deviceRow),
    }));
  }
}
