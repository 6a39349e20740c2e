// Answers, kept in this browser. Each has keys of its own, so two tabs never overwrite each other's exercises.
//   lmcourse/answer/ID    -> {"version": 1, "source": "...", "passed": true, "passedWith": {"ID": "...", ...}}
//   lmcourse/set-aside/ID -> {"version": 1, "sources": ["...", ...]}
//   lmcourse/borrowed/ID  -> {"version": 1, "borrowed": true}
// `passedWith` is the code that last passed: this answer, and each that it ran on (null for one not yet begun).
// For one whose borrowed version it ran on, it has "borrowed/ID": true.
// An edited cell is kept as an answer is. Its ID is cell.CHAPTER.NAME. and then the cell's own id, or "scratch".
const VERSION = 1;
const [ANSWER, SET_ASIDE, BORROWED] = ["lmcourse/answer/", "lmcourse/set-aside/", "lmcourse/borrowed/"];
const unsaved = new Map();
const isWork = (key) => [ANSWER, SET_ASIDE, BORROWED].some((kind) => key?.startsWith(kind));
const idIn = (key) => key.split("/").pop();

// It sends "change", whose `detail` is the exercise's id. `trouble` says why an answer could not be kept.
export const answers = Object.assign(new EventTarget(), { trouble: "" });
const announce = (id) => answers.dispatchEvent(new CustomEvent("change", { detail: id }));

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null; // Storage is turned off, which `write` will report, or this entry is not ours.
  }
}

function read(key) {
  const found = unsaved.get(key) ?? stored(key);
  return found?.version === VERSION ? found : null;
}

function write(kind, id, fields) {
  const [key, entry] = [kind + id, { version: VERSION, ...fields }];
  try {
    if (stored(key)?.version > VERSION) throw new Error("a newer edition of the book has saved this answer");
    localStorage.setItem(key, JSON.stringify(entry));
    unsaved.delete(key);
  } catch (error) {
    unsaved.set(key, entry);
    answers.trouble = `This browser is not keeping your answers (${error.message}). Back up your work before you leave.`;
  }
  announce(id);
}

export function recall(id) {
  const found = read(ANSWER + id);
  return typeof found?.source === "string" ? found : null;
}

export const sourcesOf = (exercises) =>
  Object.fromEntries(exercises.flatMap(({ id }) => (recall(id) ? [[id, recall(id).source]] : [])));

// All the learner's work, by key, with what could not be kept and what a newer edition has saved.
export function everyEntry() {
  let keys = [...unsaved.keys()];
  try {
    keys = [...keys, ...Object.keys(localStorage)];
  } catch {} // Storage is turned off.
  const entries = keys.filter(isWork).sort().map((key) => [key, unsaved.get(key) ?? stored(key)]);
  return Object.fromEntries(entries.filter(([, entry]) => entry?.version));
}

// The text of every answer and edited cell in this browser, by id.
export function everySource() {
  const keys = Object.keys(everyEntry()).filter((key) => key.startsWith(ANSWER));
  return sourcesOf(keys.map((key) => ({ id: idIn(key) })));
}

// Stores all of these entries, or throws and stores none.
export function keepAll(entries) {
  const replaced = [];
  try {
    for (const [key, entry] of Object.entries(entries)) {
      const old = localStorage.getItem(key);
      localStorage.setItem(key, JSON.stringify(entry));
      replaced.unshift([key, old]); // Undone from the last, so that there is always room.
    }
  } catch (error) {
    for (const [key, old] of replaced) old === null ? localStorage.removeItem(key) : localStorage.setItem(key, old);
    throw error;
  }
  for (const key of Object.keys(entries)) unsaved.delete(key);
  new Set(Object.keys(entries).map(idIn)).forEach(announce);
}

export const isBorrowed = (id) => read(BORROWED + id)?.borrowed === true;
export const setBorrowed = (id, borrowed) => write(BORROWED, id, { borrowed });
export const borrowedOf = (exercises) => exercises.map(({ id }) => id).filter(isBorrowed);
export const loanOf = (id) => `borrowed/${id}`;

// The ids, among some code that was checked, whose answers are no longer that code, or are no longer borrowed.
export function changedSince(code) {
  const now = (key) => (key === idIn(key) ? (recall(key)?.source ?? null) : isBorrowed(idIn(key)));
  return Object.keys(code).filter((key) => now(key) !== code[key]).map(idIn);
}

export function hasPassed(id) {
  const answer = recall(id);
  return Boolean(answer?.passed && !changedSince(answer.passedWith ?? {}).length);
}

export function keep(id, source, passedWith = recall(id)?.passedWith) {
  write(ANSWER, id, { source, passed: passedWith?.[id] === source, passedWith });
}

// What Reset has taken out of an editor, oldest first.
export const setAside = (id) => read(SET_ASIDE + id)?.sources ?? [];
export const keepAside = (id, sources) => write(SET_ASIDE, id, { sources });

addEventListener("storage", ({ key }) => isWork(key) && announce(idIn(key)));
