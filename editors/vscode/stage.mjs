// Adds the extension's page, and the licences of the npm packages in its bundle, to the folder that vsce
// packs.
// usage: node stage.mjs FOLDER
//
// The Marketplace and VS Code show only pictures that are on the web, and vsce refuses others.
// OCLSP_CHECKOUT_URL is the https address under which the checkout's files can be read. Without it the
// pictures are left out.

import * as fs from "node:fs";
import * as path from "node:path";
import { fileURLToPath } from "node:url";

const extension = path.dirname(fileURLToPath(import.meta.url));
const stage = process.argv[2];

function writePage() {
  const base = process.env.OCLSP_CHECKOUT_URL?.replace(/\/$/, "");
  const page = fs.readFileSync(path.join(extension, "README.md"), "utf8");
  const picture = /^(!\[.*\])\(\.\.\/\.\.\/(.*)\)$/gm;
  const placed = page.replace(picture, (_, label, file) => (base ? `${label}(${base}/${file})` : ""));
  fs.writeFileSync(path.join(stage, "README.md"), placed);
}

function copyLicenses() {
  const { packages } = JSON.parse(fs.readFileSync(path.join(extension, "package-lock.json"), "utf8"));
  for (const [folder, { dev, version }] of Object.entries(packages)) {
    if (!folder || dev) continue;
    const from = path.join(extension, folder);
    const names = fs.readdirSync(from).filter((name) => /^(licen[cs]e|thirdpartynotices)/i.test(name));
    if (names.length === 0) throw new Error(`${from} has no licence file.`);
    const to = path.join(stage, "licenses/npm", `${folder.split("node_modules/").at(-1)}@${version}`);
    for (const name of names) fs.cpSync(path.join(from, name), path.join(to, name));
  }
}

writePage();
copyLicenses();
