// Two devices, then one, then none. The files are PROJECT in rigs.py.

import assert from "node:assert/strict";
import * as fs from "node:fs";

import { inWorkbench, writeSettings } from "./workbench.mjs";

const registration = (driver) => `${process.env.OCL_ICD_VENDORS}/${driver}.icd`;
const uninstall = (driver) => fs.renameSync(registration(driver), `${registration(driver)}.gone`);
const install = (driver) => fs.renameSync(`${registration(driver)}.gone`, registration(driver));

await inWorkbench(async (code) => {
  const restart = async () => {
    await code.command("Notifications: Clear All Notifications");
    await code.command("OpenCL: Restart the Server");
  };
  /** Only a notification that is expanded shows all of its text. */
  const expectAdvice = async (text, button) => {
    const toast = await code.see(".notification-list-item.expanded", text);
    assert.doesNotMatch(await toast.innerText(), /oclsp doctor/);
    const cure = toast.getByRole("button", { name: button });
    await cure.waitFor();
    return cure;
  };

  await code.step("picker", async () => {
    await code.open("tile.cl");
    await code.status.getByText("PoCL").click();
    await code.choose("narrow");
    await code.status.getByText("narrow").click();
    await code.choose("Several devices");
    await code.choose("Oclgrind");
    assert.doesNotMatch(await code.page.locator(".quick-input-list").innerText(), /pthread/);
  });

  await code.step("two devices", async () => {
    await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await code.status.getByText("+1").waitFor();
    await code.command("OpenCL: Check All Kernels in the Workspace");
    await code.see(".markers-panel .monaco-list-row", /too old.*only on Oclgrind/);
    await code.see(".markers-panel .monaco-list-row", /too new.*only on (?!pthread)[^@]*\(PoCL\)\]/);
    await code.close("tile.cl");
    await code.open("main.cl");
    await code.see(".codelens-decoration", "Oclgrind");
  });

  await code.step("lens", async () => {
    await code.page.locator(".codelens-decoration a:visible", { hasText: "Oclgrind" }).first().click();
    await code.see(".view-line", /Private\smemory/);
    await code.see(".view-line", /Oclgrind/);
  });

  await code.step("picks outlive a reload", async () => {
    await code.command("View: Close Editors in Other Groups");
    await code.reload();
    await code.status.getByText(/\+1 · narrow/).waitFor();
  });

  await code.step("a picked device is missing", async () => {
    uninstall("oclgrind");
    await restart();
    await expectAdvice("A device that you picked is missing", "Pick a Device");
    await code.status.getByText(/\(PoCL\) · narrow/).waitFor();
  });

  await code.step("it is back", async () => {
    install("oclgrind");
    await restart();
    await code.status.getByText("+1").click();
    await code.choose("Let the settings choose");
    await code.status.getByText(/\(PoCL\) · narrow/).waitFor();
  });

  await code.step("no such device", async () => {
    fs.writeFileSync(`${process.env.WORKSPACE}/oclsp.json`, '{"devices": ["nvidia"]}');
    await expectAdvice('No device matches "nvidia"', "Pick a Device");
    await code.command("View: Focus Problems");
    await code.see(".markers-panel .monaco-list-row", /"devices" in .*oclsp\.json/);
  });

  await code.step("no device", async () => {
    fs.writeFileSync(`${process.env.WORKSPACE}/oclsp.json`, "{}");
    ["pocl", "oclgrind"].forEach(uninstall);
    await restart();
    await code.command("Focus on OpenCL Devices View");
    await code.see(".welcome-view-content", "No OpenCL device was found");
    await expectAdvice("Install the OpenCL driver", "Run the Doctor");
  });

  await code.step("doctor", async () => {
    await (await expectAdvice("Install the OpenCL driver", "Run the Doctor")).click();
    await code.see(".xterm-rows", /driver/);
  });

  await code.step("no server", async () => {
    writeSettings("Machine", { "oclsp.server.path": "/no such/oclsp" });
    await expectAdvice("it was not found", "Open Settings");
    await code.see(".welcome-view-content", "The oclsp server cannot be started");
  });
});
