// VS Code in a browser, with the extension installed. tests/e2e/editors/test_vscode.py gives it a network
// of its own, and sets VSIX (a list, as PATH is), WORKSPACE, SCRATCH and CHROMIUM.

import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

const { VSIX, WORKSPACE, SCRATCH, CHROMIUM } = process.env;
const address = "127.0.0.1:8080";
/** Only bounds a step that is failing anyway. */
const patienceMs = 180_000;

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "update.mode": "none",
  "telemetry.telemetryLevel": "off",
  "chat.disableAIFeatures": true,
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "terminal.integrated.gpuAcceleration": "off",
};

/** In a remote window such as this, the settings that name a program belong to the level "Machine". */
export function writeSettings(level, settings) {
  const folder = path.join(SCRATCH, "code", level);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
}

/** Repeats `attempt` until it gives something true. */
export async function until(attempt) {
  const deadline = Date.now() + patienceMs;
  let failure;
  while (!(await attempt().catch((error) => void (failure = error)))) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${attempt}`, { cause: failure });
    await setTimeout(200);
  }
}

async function startCodeServer() {
  const folders = ["--config", `${SCRATCH}/code.yaml`, "--user-data-dir", `${SCRATCH}/code`];
  folders.push("--extensions-dir", `${SCRATCH}/extensions`);
  const options = { env: { ...process.env, EXTENSIONS_GALLERY: "{}" }, stdio: "ignore" };
  const extensions = VSIX.split(path.delimiter).flatMap((file) => ["--install-extension", file]);
  execFileSync("code-server", [...folders, ...extensions], { ...options, stdio: "pipe" });
  const quiet = ["--disable-workspace-trust", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...folders, ...quiet, "--auth=none", `--bind-addr=${address}`], options);
  await until(async () => (await fetch(`http://${address}/healthz`)).ok);
  return server;
}

class Workbench {
  constructor(page) {
    this.page = page;
    this.status = page.locator('.statusbar-item[id="oclsp.oclsp.device"]');
  }

  /** Waits until an element holds the text. */
  async see(selector, hasText) {
    const element = this.page.locator(`${selector}:visible`, { hasText }).first();
    await element.waitFor();
    return element;
  }

  editor(name) {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"]`);
  }

  async choose(text) {
    await (await this.see(".quick-input-list .monaco-list-row", text)).click();
  }

  /** The list is made once each time it opens, so it is opened again until the entry is there. */
  async quickOpen(prefix, text) {
    const input = this.page.locator(".quick-input-box input");
    const entry = this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first();
    await until(async () => {
      if (!(await input.isVisible())) await this.page.keyboard.press("F1");
      await input.fill(prefix + text, { timeout: 5000 });
      await entry.click({ timeout: 15_000 }).catch(async (error) => {
        await this.press("Escape");
        throw error;
      });
      return true;
    });
  }

  command(title) {
    return this.quickOpen(">", title);
  }

  async open(name) {
    await this.quickOpen("", name);
    await this.expectFocus(name);
  }

  async save(name) {
    await this.press("Control+S");
    await this.tab(name).and(this.page.locator(":not(.dirty)")).waitFor();
  }

  async close(name) {
    await this.tab(name).click({ button: "middle" });
    await this.tab(name).waitFor({ state: "detached" });
  }

  tab(name) {
    return this.page.locator(`.tab[data-resource-name="${name}"]`);
  }

  /** The command saves the workspace's state first, as the browser's own reload may not. */
  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  expectFocus(name) {
    return this.editor(name).and(this.page.locator(".focused")).waitFor();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  type(text) {
    return this.page.keyboard.insertText(text);
  }

  squiggle(name) {
    return this.editor(name).locator(".squiggly-error").first();
  }

  expectClean(name) {
    return this.squiggle(name).waitFor({ state: "detached" });
  }

  /** Rests the mouse on an element until the hover holds the text. A hover does not follow later changes. */
  async expectHover(element, hasText) {
    await until(async () => {
      await this.page.mouse.move(0, 0);
      const { x, y, height } = await element.boundingBox();
      await this.page.mouse.move(x + 12, y + height / 2, { steps: 3 });
      await this.page.locator(".monaco-hover:visible", { hasText }).first().waitFor({ timeout: 10_000 });
      return true;
    });
  }

  /** The cursor has to be on the mistake. */
  async applyFix(title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await until(async () => {
      await this.press("Escape", "Control+.");
      await row.waitFor({ timeout: 10_000 });
      return true;
    });
    const { x, y } = await row.boundingBox();
    // The list ignores clicks until the mouse has moved.
    await this.page.mouse.move(x + 40, y + 10, { steps: 3 });
    await row.click();
  }

  /** Leaves a screenshot in SCRATCH, whether the step passes or not. */
  async step(name, action) {
    process.stdout.write(`${new Date().toISOString()} ${name}\n`);
    try {
      await action();
    } finally {
      await this.page.screenshot({ path: path.join(SCRATCH, `${name}.png`) });
    }
  }

  async expectHeaderToReach(kernel) {
    await this.open(kernel);
    await this.open("common.h");
    await this.see(".statusbar-item", /^\s*C\+\+\s*$/);
    await this.press("Control+End");
    await this.type("\nconstant int planted = gian;");
    await this.expectHover(this.squiggle("common.h"), "undeclared identifier 'gian'");
    await this.open(kernel);
    await until(async () => {
      await this.press("Control+Home", "Alt+F8");
      await this.editor(kernel).locator(".marker-widget", { hasText: "gian" }).waitFor({ timeout: 10_000 });
      return true;
    });
    await this.press("Escape");
    await this.open("common.h");
    await this.command("File: Revert File");
    await this.open(kernel);
    await this.expectClean(kernel);
  }
}

export async function inWorkbench(scenario, { viewport = { width: 1200, height: 760 }, settings = {} } = {}) {
  writeSettings("User", { ...quietSettings, ...settings });
  writeSettings("Machine", {});
  const server = await startCodeServer();
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    timeout: patienceMs,
    // Chromium puts a socket there, whose path must be short.
    env: { ...process.env, TMPDIR: "/tmp" },
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(patienceMs);
    await page.goto(`http://${address}/?folder=${encodeURIComponent(WORKSPACE)}`);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    await scenario(new Workbench(page));
  } finally {
    await browser.close();
    server.kill();
  }
}
