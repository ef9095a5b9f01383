// What a user can write today with cluster-key-slot: `key-slot.mjs PACKAGE summary|rows|json FILE`.
import { createReadStream } from "node:fs";
import { createRequire } from "node:module";

const [packageFolder, mode, path] = process.argv.slice(2);
const slotOf = createRequire(import.meta.url)(packageFolder);
const rowOf = {
  rows: (key) => `${key},${slotOf(key)}\n`,
  json: (key) => JSON.stringify({ key, slot: slotOf(key) }) + "\n",
}[mode];

// Whole blocks, since node:readline would be slower than the package under test.
const counts = new Uint32Array(16384);
let unfinished = "";
for await (const block of createReadStream(path, "utf8")) {
  const keys = (unfinished + block).split("\n");
  unfinished = keys.pop();
  if (rowOf) {
    process.stdout.write(keys.map(rowOf).join(""));
  } else {
    for (const key of keys) counts[slotOf(key)]++;
  }
}
if (!rowOf) console.log(Math.max(...counts));
