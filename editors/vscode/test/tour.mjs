// One session, since starting the browser takes longer than any step. The files are PROJECT in rigs.py.

import assert from "node:assert/strict";

import { inWorkbench, writeSettings } from "./workbench.mjs";

await inWorkbench(async (code) => {
  await code.step("start", async () => {
    await code.open("main.cl");
    await code.status.getByText("PoCL").waitFor();
    await code.see(".statusbar-item", "OpenCL C");
    await code.see(".codelens-decoration", "PoCL");
  });

  await code.step("hover", async () => {
    await code.expectHover(code.editor("main.cl").locator(".view-line", { hasText: /^kernel/ }), "PoCL");
  });

  await code.step("mistake", async () => {
    await code.press("Control+End");
    await code.type("float late(void) { return gian; }");
    await code.expectHover(code.squiggle("main.cl"), "undeclared identifier 'gian'");
  });

  await code.step("link", async () => {
    await code.press("Shift+Home");
    await code.type("kernel void late(global float *v) { *v = missing(1); }");
    await code.expectClean("main.cl");
    await code.press("Control+S");
    await code.expectHover(code.squiggle("main.cl"), "Cannot find symbol missing");
  });

  await code.step("log", async () => {
    await code.command("OpenCL: Show Build Log");
    await code.see(".view-line", /Cannot\sfind\ssymbol\smissing/);
    await code.command("OpenCL: Show the Source That the Driver Got");
    await code.see(".view-line", /float\sscale/);
  });

  await code.step("header", async () => {
    await code.command("View: Close Editors in Other Groups");
    await code.open("main.cl");
    await code.press("Control+End", "Shift+Home", "Delete", "Control+S");
    await code.expectClean("main.cl");
    await code.expectHeaderToReach("main.cl");
  });

  await code.step("picker", async () => {
    await code.open("old.cl");
    await code.status.click();
    await code.see(".quick-input-list .monaco-list-row", "Oclgrind");
  });

  await code.step("device", async () => {
    await code.choose("Oclgrind");
    await code.expectFocus("old.cl");
    await code.expectHover(code.squiggle("old.cl"), "too old");
    await code.status.getByText("Oclgrind").waitFor();
  });

  await code.step("tree", async () => {
    await code.command("Focus on OpenCL Devices View");
    await (await code.see(".monaco-list-row", "in use")).click();
    await code.see('.monaco-list-row[aria-level="3"]', /\w/);
  });

  await code.step("check", async () => {
    await code.command("OpenCL: Check All Kernels in the Workspace");
    await code.see(".markers-panel .monaco-list-row", "too wide");
  });

  await code.step("doctor", async () => {
    await code.command("OpenCL: Run the Doctor");
    await code.see(".xterm-rows", /2\sdevices\swork/);
  });

  await code.step("variant", async () => {
    await code.open("tile.cl");
    await code.expectHover(code.squiggle("tile.cl"), "too wide");
    await code.status.click();
    await code.choose("narrow");
    await code.expectClean("tile.cl");
  });

  await code.step("record", async () => {
    await code.command("OpenCL: Record How a Host Program");
    await code.see(".quick-input-title", "Record");
    await code.type("/usr/bin/python3 host.py");
    await code.press("Enter");
    await code.see(".explorer-folders-view .monaco-list-row", "oclsp.recorded.json");
  });

  await code.step("missing server", async () => {
    writeSettings("Machine", { "oclsp.server.path": "/no such/oclsp" });
    await code.see(".notification-list-item", "it was not found");
    await code.status.getByText("not checking").waitFor();
  });

  await code.step("picks outlive a restart", async () => {
    writeSettings("Machine", {});
    await code.status.getByText(/Oclgrind.*narrow/).waitFor();
    assert.equal(await code.page.locator(".notification-list-item", { hasText: "failed" }).count(), 0);
  });
});
