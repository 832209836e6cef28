// A lint, the lens of an inferred build, and a struct's twin. The workspace is LINTS in rigs.py.

import { inWorkbench } from "./workbench.mjs";

await inWorkbench(async (code) => {
  const line = (file, hasText) => code.editor(file).locator(".view-line", { hasText });

  await code.step("lint", async () => {
    await code.open("shift.cl");
    await code.see(".codelens-decoration", /Built.as.in.run\.py/);
    await code.expectHover(code.editor("shift.cl").locator(".squiggly-warning"), "no barrier stands between");
  });

  await code.step("twin", async () => {
    await code.press("Escape", "Control+Home");
    await code.applyFix("NumPy dtype");
    await code.see(".statusbar-item", "Copied");
    await code.open("run.py");
    await code.press("Control+End", "Control+V");
    await line("run.py", "Body_dtype").waitFor();
  });
});
