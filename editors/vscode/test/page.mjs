// Takes pictures for the extension's page. The workspace is examples/image with reverse.cl.

import { inWorkbench } from "./workbench.mjs";

await inWorkbench(
  async (code) => {
    await code.step("vscode-lint", async () => {
      await code.open("reverse.cl");
      await code.command("View: Toggle Primary Side Bar Visibility");
      await code.see(".codelens-decoration", "local");
      const warning = code.editor("reverse.cl").locator(".squiggly-warning");
      await code.expectHover(warning, "no barrier stands between");
    });

    await code.step("vscode-help", async () => {
      await code.close("reverse.cl");
      await code.open("histogram.cl");
      await code.see(".codelens-decoration", "local");
      const name = code.editor("histogram.cl").locator(".view-line span span", { hasText: /^atomic_add$/ });
      await code.expectHover(name, "indivisible");
    });
  },
  { viewport: { width: 1040, height: 500 }, settings: { "breadcrumbs.enabled": false } },
);
