// The generated code of an offline target. The workspace is LARGE_REDUCTION in
// tests/e2e/support/offline.py.

import { inWorkbench, until } from "./workbench.mjs";

await inWorkbench(async (code) => {
  const view = code.page.locator('.editor-instance .monaco-editor[data-uri^="oclsp-code"]');
  const line = (editor, hasText) => editor.locator(".view-line", { hasText }).first();
  /** A mark is a box behind its line. */
  const expectMarked = (editor, hasText) =>
    until(async () => {
      const { y } = await line(editor, hasText).boundingBox();
      const marks = await editor.locator('.view-overlays [class*="TextEditorDecorationType"]').all();
      const boxes = await Promise.all(marks.map((mark) => mark.boundingBox()));
      return boxes.some((box) => Math.abs(box.y - y) < 2);
    });

  await code.step("a target is offered", async () => {
    await code.open("main.cl");
    await code.see(".codelens-decoration", "Oclgrind");
    await line(code.editor("main.cl"), "4660").click();
    await code.command("OpenCL: Show Generated Code");
    await code.see(".quick-input-list .monaco-list-row", "amd@");
    await code.type("RX 6800");
    await code.choose("amd@gfx1030");
    await line(view, /fill.on.amd@gfx1030/).waitFor();
    await expectMarked(view, "0x1234");
  });

  await code.step("it follows edits", async () => {
    await code.expectFocus("main.cl");
    await code.press("End", "ArrowLeft");
    await code.type(" + 1");
    await expectMarked(view, "0x1235");
    await code.type("x");
    await line(view, /out.of.date/).waitFor();
    await code.press("Backspace");
  });

  await code.step("a target in use", async () => {
    await code.status.click();
    await code.choose("Add a GPU that is not here");
    await code.see(".quick-input-list .monaco-list-row", "amd@");
    await code.type("gfx1030");
    await code.choose("amd@gfx1030");
    await code.see(".codelens-decoration", /registers.*amd@gfx1030/);
  });

  await code.step("from the code to a header", async () => {
    await line(code.editor("main.cl"), "tile[me]").click();
    await code.command("OpenCL: Show Generated Code");
    await expectMarked(view, "ds_write_b32");
    await line(view, "v_fma").click();
    await code.press("F12");
    await line(code.editor("scale.h"), "3.25f").waitFor();
  });
});
