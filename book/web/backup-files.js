// Work going out to a file, and coming in from backups and notebooks, which lmcourse/web/bringing_in.py reads.
import { everyEntry, everySource, keepAll } from "./answers.js";
import { askToPersist, settle } from "./backup-record.js";
import { make } from "./page.js";
import { ask, Crashed, Stopped } from "./python.js";

const SECONDS = 120;

export function saveFile(name, type, json) {
  const file = new Blob([JSON.stringify(json, null, 1)], { type });
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}

// It gives the file's name.
export function backUp() {
  const now = new Date();
  const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => `${part}`.padStart(2, "0"));
  const [name, made] = [`lmcourse-backup-${day.join("-")}.json`, now.toISOString()];
  saveFile(name, "application/json", { format: "lmcourse-backup", version: 1, made, entries: everyEntry() });
  settle(everySource(), { made });
  askToPersist(); // Most browsers decide by how much the site has been used, so they may agree by now.
  return name;
}

// Another tab may save an answer while Python reads.
async function merged(files) {
  const kept = everyEntry();
  const reply = await ask({ do: "bring_in", files, kept }, { seconds: SECONDS });
  return JSON.stringify(kept) === JSON.stringify(everyEntry()) ? reply : merged(files);
}

function causeOf(error) {
  if (error.name === "QuotaExceededError") return "This browser’s storage for the book has no room for that work.";
  if (error.name === "SecurityError") return "This browser does not let the book store anything.";
  if (error instanceof Stopped || error instanceof Crashed) return "Python stopped before it had read what you chose.";
  return error.message;
}

// A report on each file. Of two that answer one exercise, the newer is taken and the older set aside.
export async function bringIn(chosen) {
  const oldestFirst = chosen.sort((one, other) => one.lastModified - other.lastModified);
  try {
    const { changes, reports } = await merged(new Map(oldestFirst.map((file) => [file.name, file])));
    const before = everySource();
    keepAll(changes);
    settle(Object.fromEntries(Object.entries(everySource()).filter(([id, source]) => before[id] !== source)));
    if (Object.keys(changes).length) askToPersist();
    return reports;
  } catch (error) {
    return [{ words: `${causeOf(error)} Nothing was changed.`, refused: true }];
  }
}
