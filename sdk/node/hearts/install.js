// The build: installs the packages of package.json, unless they are all within reach already.
// On a ladder they must be, through NODE_PATH or the bot's own node_modules: it has no network.
"use strict";

const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const isInstalled = (name) =>
  require.resolve.paths(name)?.some((folder) => fs.existsSync(path.join(folder, name)));
const copy = (from, to) => fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });

// The referee builds each edit in a fresh copy of the bot, and npm takes seconds even when it has
// nothing to fetch. So what it installs is kept in the user's cache, under the hash of its inputs.
function cachePlace() {
  const hash = createHash("sha256").update(`${process.version} ${process.arch}`);
  for (const file of ["package.json", "package-lock.json"].filter(fs.existsSync)) {
    hash.update(fs.readFileSync(file));
  }
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  return path.join(cache, "hearts-arena", "node", hash.digest("hex").slice(0, 32));
}

function install(missing) {
  const place = cachePlace();
  if (fs.existsSync(place)) return copy(place, "node_modules");
  console.log(`Installing ${missing.join(", ")}. With no network, bring them in node_modules.`);
  const command = "npm install --omit=dev --prefer-offline --fetch-retries=0 --no-audit --no-fund";
  const { status } = spawnSync(command, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
  // Renamed into place, since another build may be looking.
  const draft = `${place}.${process.pid}`;
  try {
    copy("node_modules", draft);
    fs.renameSync(draft, place);
  } catch {
    // A cache that cannot be written, or that a twin has just filled, is no loss.
    if (fs.existsSync(draft)) fs.rmSync(draft, { recursive: true });
  }
}

const { dependencies = {} } = require("../package.json");
const missing = Object.keys(dependencies).filter((name) => !isInstalled(name));
if (missing.length) install(missing);
