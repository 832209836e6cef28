import { inWorkbench } from "./workbench.mjs";

await inWorkbench((code) => code.step("header", () => code.expectHeaderToReach("sharpen.cl")));
