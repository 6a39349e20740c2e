// How much work is in no file, and asking the browser to keep it. This is about the browser, so no backup holds it.
//   lmcourse/backup -> {"version": 1, "made": "2027-01-31T09:00:00.000Z", "settled": {"ID": 123, ...}, "asked": true}
// `settled` has a hash of each answer as it was when it went into a file or came out of one, or a reminder was put off.
import { answers, everySource } from "./answers.js";

const [KEY, VERSION] = ["lmcourse/backup", 1];
let unsaved = null;

// It sends "change".
export const backups = new EventTarget();
addEventListener("storage", ({ key }) => key === KEY && backups.dispatchEvent(new Event("change")));

export function record() {
  try {
    const found = unsaved ?? JSON.parse(localStorage.getItem(KEY));
    return found?.version === VERSION ? found : {};
  } catch {
    return {}; // Storage is turned off.
  }
}

function note(fields) {
  unsaved = { ...record(), ...fields, version: VERSION };
  try {
    localStorage.setItem(KEY, JSON.stringify(unsaved));
    unsaved = null;
  } catch {} // It is full or turned off, which the page says when an answer is not kept.
  backups.dispatchEvent(new Event("change"));
}

function hash(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

export function unsettled() {
  const { settled } = record();
  return Object.entries(everySource()).filter(([id, source]) => source.trim() && settled?.[id] !== hash(source)).length;
}

export function settle(sources, fields = {}) {
  const hashes = Object.entries(sources).map(([id, source]) => [id, hash(source)]);
  note({ settled: { ...record().settled, ...Object.fromEntries(hashes) }, ...fields });
}

// A page that is not served over HTTPS, or from this computer, has no `navigator.storage`.
export const isPersistent = async () => Boolean(await navigator.storage?.persisted().catch(() => false));

export function askToPersist() {
  note({ asked: true });
  const told = () => backups.dispatchEvent(new Event("change"));
  navigator.storage?.persist().then(told, told);
}

// Firefox puts the question to the learner, so it waits for work of theirs, and comes once.
answers.addEventListener("change", () => navigator.userActivation?.isActive && !record().asked && askToPersist());
