// expected.json in SCRATCH has what `oclsp check` says about the workspace, as [file, line, column, message].

import assert from "node:assert/strict";
import * as fs from "node:fs";

import { inWorkbench, until } from "./workbench.mjs";

const expected = JSON.parse(fs.readFileSync(`${process.env.SCRATCH}/expected.json`, "utf8")).sort();

/** The panel makes only the rows that are in view, so it is a table beside the editor in a tall window. */
const layout = {
  viewport: { width: 1500, height: 1600 },
  settings: {
    "workbench.panel.defaultLocation": "right",
    "workbench.editor.enablePreview": true,
    "problems.defaultViewMode": "table",
  },
};

await inWorkbench(async (code) => {
  const rows = code.page.locator(".markers-panel .monaco-table .monaco-list-row");
  const expectProblems = (wanted) =>
    until(async () => {
      const listed = await rows.evaluateAll((all) =>
        all.map((row) => {
          const text = (selector) => row.querySelector(selector).textContent;
          const [line, column] = text(".file-position").match(/\d+/g).map(Number);
          return [text(".file-label"), line, column, text(".message")];
        }),
      );
      assert.deepEqual(listed.sort(), wanted);
      return true;
    });
  const visit = async (file) => {
    await rows.filter({ hasText: file }).first().click();
    await code.squiggle(file).waitFor();
  };

  await code.step("checked", async () => {
    await code.command("OpenCL: Check All Kernels in the Workspace");
    await code.see(".notification-list-item", "Checked 30 programs: 60 errors.");
    await expectProblems(expected);
    await code.command("Notifications: Clear All Notifications");
  });

  await code.step("opened and closed", async () => {
    for (const file of new Set(expected.map(([file]) => file))) {
      await visit(file);
      await expectProblems(expected);
      await code.close(file);
      await expectProblems(expected);
    }
  });

  await code.step("mended", async () => {
    const [edited, written] = [expected[0][0], expected.at(-1)[0]];
    await code.open(edited);
    await code.press("Control+A", "Delete");
    await code.type("kernel void mended(void) {}");
    await code.save(edited);
    await code.close(edited);
    fs.writeFileSync(`${process.env.WORKSPACE}/${written}`, "kernel void mended(void) {}\n");
    await expectProblems(expected.filter(([file]) => file !== edited && file !== written));
  });

  await code.step("cleared", async () => {
    await code.command("OpenCL: Clear the Results of the Workspace Check");
    await expectProblems([]);
  });
}, layout);
