// The findings of a run. The workspace is RUNS in rigs.py.

import { inWorkbench } from "./workbench.mjs";

await inWorkbench(async (code) => {
  const run = async (command, argument) => {
    await code.command(command);
    await code.see(".quick-input-title", "host program");
    await code.type(`/usr/bin/python3 run.py ${argument}`);
    await code.press("Enter");
  };
  const typeAt = async (place, text) => {
    await code.press("Control+G");
    await code.type(place);
    await code.press("Enter");
    await code.expectFocus("fill.cl");
    await code.type(text);
  };

  await code.step("failed call", async () => {
    await code.open("run.py");
    await run("OpenCL: Diagnose a Host Program", "6");
    await code.expectHover(code.squiggle("run.py"), "4 does not divide the global size 6");
  });

  await code.step("out of bounds", async () => {
    await run("OpenCL: Sanitize a Host Program", "8");
    await code.expectClean("run.py");
    await code.open("fill.cl");
    await code.expectHover(code.squiggle("fill.cl"), "work-item 4 writes 4 bytes out of bounds");
  });

  await code.step("edited", async () => {
    await typeAt("1:1", "// One.\n// Two.\n");
    await code.expectHover(code.squiggle("fill.cl"), "out of bounds");
    await typeAt("4:3", "if (n) ");
    await code.expectClean("fill.cl");
  });
});
