// npm runs this in its own clone when it installs yourcall from git. It unpacks the committed widget
// beside package.json, so that the package has the tarball's layout. It needs nothing but Node.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { brotliDecompressSync } from "node:zlib";

const widget = "server/internal/web/assets/widget";
/** @type {{wasm: string}} */
const { wasm } = JSON.parse(readFileSync(`${widget}/widget.json`, "utf8"));

writeFileSync("yourcall.js", brotliDecompressSync(readFileSync(`${widget}/yourcall.js.br`)));
writeFileSync(wasm, brotliDecompressSync(readFileSync(`${widget}/yourcall.wasm.br`)));
for (const name of readdirSync("app/words/languages")) copyFileSync(`app/words/languages/${name}`, `yourcall-${name}`);
for (const path of [`${widget}/en.json`, `${widget}/NOTICES.txt`, "wasm/npm/yourcall.d.ts", "wasm/npm/custom-elements.json"]) {
  copyFileSync(path, basename(path));
}
