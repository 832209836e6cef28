// What differs between Windows and the other systems. It needs no VS Code, so it can be tested anywhere.

import * as path from "node:path";

export class System {
  private readonly isWindows: boolean;
  private readonly paths: path.PlatformPath;

  constructor(platform: NodeJS.Platform) {
    this.isWindows = platform === "win32";
    this.paths = this.isWindows ? path.win32 : path.posix;
  }

  /** The name of a program's file. */
  executable(name: string): string {
    return this.isWindows ? `${name}.exe` : name;
  }

  /**
   * The program that a setting names. A bare name is left for PATH. Any other starts from `home`, since
   * from the working folder it would name a file of the workspace's choosing.
   */
  programNamed(setting: string, home: string): string {
    // "Copy as path" in Windows' Explorer adds quotes.
    const name = this.isWindows ? setting.replace(/^"(.*)"$/, "$1").replaceAll("\\", "/") : setting;
    return name.includes("/") ? this.paths.resolve(home, name.replace(/^~\//, "")) : name;
  }

  /** How to have the system's shell run a line that the user has typed. */
  shellCommand(line: string): { command: string[]; env?: Record<string, string> } {
    if (!this.isWindows) return { command: ["/bin/sh", "-c", line] };
    // cmd.exe does not undo the escapes that an argument's quotes get on their way, so it reads a variable.
    const shell = process.env.ComSpec ?? "C:\\Windows\\System32\\cmd.exe";
    return { command: [shell, "/d", "/c", "%OCLSP_HOST_COMMAND%"], env: { OCLSP_HOST_COMMAND: line } };
  }

  get exampleCommand(): string {
    return `${this.isWindows ? "build\\my-app.exe" : "./build/my-app"} --small-input`;
  }
}

export const system = new System(process.platform);
