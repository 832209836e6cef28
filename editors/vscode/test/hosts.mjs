// Kernels in host code. The workspace is HOSTS in rigs.py, which has no kernel file.

import assert from "node:assert/strict";

import { inWorkbench, until } from "./workbench.mjs";

await inWorkbench(async (code) => {
  const line = (file, hasText) => code.editor(file).locator(".view-line", { hasText });
  const word = (file, text) => code.editor(file).locator(".view-line span span", { hasText: text }).first();
  const colourOf = (file, text) => word(file, text).evaluate((it) => it.ownerDocument.defaultView.getComputedStyle(it).color);

  const mistypeAndFix = async (file, place, name) => {
    await code.press("Control+G");
    await code.type(place);
    await code.press("Enter");
    await code.expectFocus(file);
    await code.type("v[1] = gian; ");
    await code.step(name, () => code.expectHover(code.squiggle(file), "undeclared identifier 'gian'"));
    await code.press(...Array(4).fill("ArrowLeft"));
    await code.applyFix("'gain'");
    await line(file, /v\[1\]\s=\sgain;/).waitFor();
    await code.expectClean(file);
  };

  await code.step("f-string", async () => {
    await code.open("run.py");
    await code.see(".codelens-decoration", "local");
    await line("run.py", /assumed\s4/).waitFor();
    await until(async () => assert.notEqual(await colourOf("run.py", /^kernel$/), await colourOf("run.py", /^float$/)) ?? true);
    await mistypeAndFix("run.py", "6:7", "f-string squiggle");
    await code.expectHover(word("run.py", /^get_global_id$/), "work-item");
  });

  await code.step("c string with clangd", async () => {
    await code.open("run.cpp");
    await code.command("Attach clangd");
    await code.expectHover(word("run.cpp", /^source$/), "variable source");
    await mistypeAndFix("run.cpp", "3:6", "c string squiggle");
    await code.expectHover(word("run.cpp", /^get_global_id$/), "work-item");
  });
});
