// Calls each generated case with each trial's values, on the plain server and on the cluster.

import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { Cluster, Redis } from "ioredis";
import { attempt } from "./attempt.mjs";

await build({
  entryPoints: readdirSync(".").filter((file) => file.endsWith(".mts")),
  outdir: ".",
  outExtension: { ".js": ".mjs" },
  tsconfigRaw: {},
  logLevel: "error",
});

const plan = JSON.parse(readFileSync("plan.json", "utf8"));
const plain = new Redis(plan.plain, plan.host);
const cluster = new Cluster([{ host: plan.host, port: plan.cluster }]);
const errors = [];
for (const name of plan.cases) {
  const file = [`${name}.mjs`, `${name}.cjs`].find(existsSync);
  const run = (await import(pathToFileURL(file)))[name];
  for (const trial of plan.trials) {
    await plain.echo("trial");
    await run(plain, ...Object.values(trial));
    errors.push(await attempt(() => run(cluster, ...Object.values(trial))));
  }
}
writeFileSync("errors.json", JSON.stringify(errors));
process.exit();
