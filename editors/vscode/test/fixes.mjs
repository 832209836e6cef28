// Files that belong to other languages. The workspace is FIXES in test_vscode.py.

import assert from "node:assert/strict";
import * as fs from "node:fs";

import { inWorkbench, until } from "./workbench.mjs";

await inWorkbench(async (code) => {
  const line = (file, hasText) => code.editor(file).locator(".view-line", { hasText });
  const problems = code.page.locator('.markers-panel .monaco-list-row[aria-level="2"]');
  const mistakes = problems.filter({ hasText: "optons", hasNotText: "not checked" });

  // The mistake is in the name of a built-in, which no C++ server knows.
  const mistypeAndFix = async () => {
    await code.open("index.h");
    await code.press("Control+End");
    await code.type("size_t last(void) { return get_global_sise(0); }");
    await code.press(...Array(8).fill("ArrowLeft"));
    await code.applyFix("get_global_size");
    await line("index.h", "get_global_size(0)").waitFor();
    await code.expectHover(line("index.h", /^get_global_id/), "work-item");
  };

  await code.step("header", async () => {
    await mistypeAndFix();
    await code.expectClean("index.h");
    await code.command("File: Revert File");
  });

  await code.step("header with clangd", async () => {
    await code.command("Attach clangd");
    await code.command("View: Focus Problems");
    await problems.filter({ hasText: "clang" }).first().waitFor();
    await mistypeAndFix();
    await code.command("File: Revert File");
    await code.close("index.h");
  });

  await code.step("settings", async () => {
    await code.open("main.cl");
    fs.writeFileSync(`${process.env.WORKSPACE}/oclsp.json`, '{"optons": "-w"}');
    await mistakes.filter({ hasText: "oclsp" }).waitFor();
    await code.open("oclsp.json");
    await problems.filter({ hasText: "not allowed" }).waitFor();
    await until(async () => assert.equal(await mistakes.count(), 1) ?? true);
    await code.press("Control+Home", "ArrowRight", "ArrowRight", "ArrowRight");
    await code.applyFix("options");
    await line("oclsp.json", '"options"').waitFor();
    await until(async () => (await mistakes.count()) === 0);
  });
});
