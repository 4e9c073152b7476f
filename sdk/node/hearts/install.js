// The build: installs the packages of package.json, unless they are all within reach already.
// On a ladder they must be, through NODE_PATH or the bot's own node_modules: it has no network.
"use strict";

const { spawnSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const path = require("node:path");

const isInstalled = (name) =>
  require.resolve.paths(name)?.some((folder) => existsSync(path.join(folder, name)));

const missing = Object.keys(require("../package.json").dependencies).filter((n) => !isInstalled(n));
if (missing.length) {
  console.log(`Installing ${missing.join(", ")}`);
  const install = "npm install --omit=dev --prefer-offline --no-audit --no-fund";
  process.exit(spawnSync(install, { shell: true, stdio: "inherit" }).status ?? 1);
}
