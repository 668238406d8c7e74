// Bundles the console into the folder that is named first, with the licences of what it bundles.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const target = process.argv[2];
const { metafile } = await build({
  entryPoints: { console: "src/main.jsx" },
  outdir: target,
  bundle: true,
  minify: true,
  jsx: "automatic",
  jsxImportSource: "preact",
  legalComments: "none",
  metafile: true,
});
for (const name of ["index.html", "icon.svg"]) {
  copyFileSync(join("src", name), join(target, name));
}

function licence(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json")));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version} (${license})\n\n${readFileSync(join(folder, file))}`;
}

const folders = Object.keys(metafile.inputs).flatMap(
  (input) => input.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
writeFileSync(join(target, "licences.txt"), [...new Set(folders)].sort().map(licence).join("\n"));
