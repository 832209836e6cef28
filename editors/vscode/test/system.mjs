// What the extension does on Windows and elsewhere. test_vscode.py bundles this with esbuild, and runs it.

import assert from "node:assert/strict";

import { System } from "../src/system";

const [windows, linux] = [new System("win32"), new System("linux")];

assert.equal(windows.executable("oclsp"), "oclsp.exe");
assert.equal(linux.executable("oclsp"), "oclsp");

for (const [setting, program] of [
  ["oclsp", "oclsp"],
  ["D:/tools/oclsp.exe", "D:\\tools\\oclsp.exe"],
  ['"D:\\my tools\\oclsp.exe"', "D:\\my tools\\oclsp.exe"],
  ["\\\\box\\share\\oclsp.exe", "\\\\box\\share\\oclsp.exe"],
  ["~\\bin\\oclsp.exe", "C:\\Users\\me\\bin\\oclsp.exe"],
  ["./oclsp.exe", "C:\\Users\\me\\oclsp.exe"],
]) {
  assert.equal(windows.programNamed(setting, "C:\\Users\\me"), program);
}
assert.equal(linux.programNamed("~/bin/oclsp", "/home/me"), "/home/me/bin/oclsp");
assert.equal(linux.programNamed("./a\\b", "/home/me"), "/home/me/a\\b");

const line = '"my app.exe" --name "a & b"';
const { command, env } = windows.shellCommand(line);
assert.equal(env[command.at(-1).replaceAll("%", "")], line);
assert.deepEqual(linux.shellCommand(line), { command: ["/bin/sh", "-c", line] });
