// What oclsp adds to the Language Server Protocol.

export interface Device {
  name: string;
  platform: string;
  /** A short name that tells this device from the others. */
  label: string;
  selector: string;
}

export interface ListedDevice extends Device {
  type: string;
  inUse: boolean;
  properties: { name: string; display: string }[];
}

/** The notification `oclsp/status`. */
export interface Status {
  state: "building" | "idle" | "unavailable";
  message?: string;
  devices: Device[];
  variant?: string | null;
}

/** The server's commands, with their arguments and results. */
export interface Commands {
  listDevices: () => { devices: ListedDevice[] };
  selectDevices: (...selectors: string[]) => unknown;
  listVariants: (uri: string) => { variants: string[]; selected?: string | null };
  selectVariant: (...name: string[]) => unknown;
  restartWorkers: () => unknown;
  showBuildLog: (uri: string) => { text: string };
  showDriverSource: (uri: string) => { text: string };
}
