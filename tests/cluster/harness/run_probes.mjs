// Calls each probe.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { attempt } from "./attempt.mjs";

// Some clients also reject promises of their own, which no caller can handle.
process.on("unhandledRejection", console.error);

const probes = await import(pathToFileURL("probes.mjs"));
const errors = [];
for (const name of JSON.parse(readFileSync("plan.json", "utf8")).probes) {
  errors.push(await attempt(probes[name]));
}
writeFileSync("errors.json", JSON.stringify(errors));
process.exit();
