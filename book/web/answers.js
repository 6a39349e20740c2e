// Answers, kept in this browser. Each has keys of its own, so two tabs never overwrite each other's exercises.
//   lmcourse/answer/ID    -> {"version": 1, "source": "...", "passed": true, "passedWith": {"ID": "...", ...}}
//   lmcourse/set-aside/ID -> {"version": 1, "sources": ["...", ...]}
//   lmcourse/borrowed/ID  -> {"version": 1, "borrowed": true}
// `passedWith` is the code that last passed: this answer, and each that it ran on (null for one not yet begun).
// For one whose borrowed version it ran on, it has "borrowed/ID": true.
const VERSION = 1;
const [ANSWER, SET_ASIDE, BORROWED] = ["lmcourse/answer/", "lmcourse/set-aside/", "lmcourse/borrowed/"];
const unsaved = new Map();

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
    answers.trouble = `This browser is not keeping your answers (${error.message}). Download your notebook before you leave.`;
  }
  announce(id);
}

export function recall(id) {
  const found = read(ANSWER + id);
  return typeof found?.source === "string" ? found : null;
}

export const sourcesOf = (exercises) =>
  Object.fromEntries(exercises.flatMap(({ id }) => (recall(id) ? [[id, recall(id).source]] : [])));

// The text of every answer and edited cell in this browser, by id.
export function everySource() {
  let keys = [...unsaved.keys()];
  try {
    keys = [...keys, ...Object.keys(localStorage)];
  } catch {} // Storage is turned off.
  return sourcesOf(keys.filter((key) => key.startsWith(ANSWER)).map((key) => ({ id: key.slice(ANSWER.length) })));
}

export const isBorrowed = (id) => read(BORROWED + id)?.borrowed === true;
export const setBorrowed = (id, borrowed) => write(BORROWED, id, { borrowed });
export const borrowedOf = (exercises) => exercises.map(({ id }) => id).filter(isBorrowed);
export const loanOf = (id) => `borrowed/${id}`;

// The ids, among some code that was checked, whose answers are no longer that code, or are no longer borrowed.
export function changedSince(code) {
  const idIn = (key) => key.split("/").pop();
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

addEventListener("storage", ({ key }) => {
  if ([ANSWER, SET_ASIDE, BORROWED].some((kind) => key?.startsWith(kind))) announce(key.split("/").pop());
});
