// An editor in place of each answer cell, and a Check button in place of the cell under it.
import { answers, changedSince, hasPassed, keep, keepAside, recall, setAside, sourcesOf } from "./answers.js";
import { borrowedOf, isBorrowed, loanOf, setBorrowed } from "./answers.js";
import { editorFor } from "./editor.js";
import { loansUnder } from "./loans.js";
import { button, make, page } from "./page.js";
import { ask, Crashed, python, Stopped } from "./python.js";
import { lookInto, wakeTutor } from "./tutor.js";

const SECONDS = 30; // Three times the notebook's limit, as Python is that much slower here.
const exerciseCalled = (id) => page.exercises.find((exercise) => exercise.id === id);
const withWhatItBuildsOn = (id) => [id, ...exerciseCalled(id).buildsOn.flatMap(withWhatItBuildsOn)];
const codeOf = (ids, sources) => Object.fromEntries(ids.map((id) => [id, sources[id] ?? null]));
const passes = new EventTarget(); // It sends "pass", whose `detail` is the exercise's id.

// Show in `input` what another tab has saved, and return a function that saves what is typed here.
function bind(id, input) {
  answers.addEventListener("change", ({ detail }) => {
    if (detail === id && recall(id) && recall(id).source !== input.source) input.source = recall(id).source;
  });
  return () => recall(id)?.source !== input.source && keep(id, input.source);
}

// Reset sets an answer aside. Restoring takes the latest back and sets aside what it replaces, so none is ever lost.
function resetButtons({ id, starter }, editor) {
  const others = () => setAside(id).filter((source) => source !== editor.source);
  const work = () => (editor.source.trim() && editor.source !== starter ? [editor.source] : []);
  const reset = button("Reset", () => {
    keepAside(id, [...others(), ...work()]);
    editor.source = starter;
  });
  const restore = button("Restore my answer", () => {
    const latest = others().at(-1);
    keepAside(id, [...work(), ...others()]);
    editor.source = latest;
    keepAside(id, others());
    if (restore.hidden) reset.focus();
  });
  const follow = () => (restore.hidden = !others().length);
  answers.addEventListener("change", follow);
  follow();
  return [reset, restore];
}

function codeExercise(exercise, cell) {
  const { id, title, starter } = exercise;
  const editor = editorFor(recall(id)?.source ?? starter, `Your answer to “${title}”`, () => save(), check);
  const save = bind(id, editor);
  if (!exercise.byHand) editor.element.addEventListener("focusin", wakeTutor);
  const verdict = make("div", { className: "lm-result", ariaLive: "polite" });
  const outdated = make("p", { className: "lm-outdated", role: "status" });
  const tick = make("span", { className: "lm-passed" }, "✓ Passed");
  const checkButton = button("Check", check);
  const loans = loansUnder(exercise, (borrowed) => (checkButton.focus(), borrowed && check()));
  let [stop, checking] = [null, false];
  let shown = null; // The latest verdict: its box, whether it is a pass, and the code that it is about.

  async function verdictOn(sources) {
    let began;
    const onStart = (stopper) => {
      [stop, began, verdict.textContent] = [stopper, performance.now(), "Checking…"];
      checkButton.textContent = "Stop";
    };
    try {
      const request = { do: "check", lesson: page.lesson, exercise: id, answers: sources, borrowed: borrowedOf(page.exercises) };
      return await ask(request, { seconds: SECONDS, onStart });
    } catch (error) {
      if (!(error instanceof Stopped || error instanceof Crashed)) throw error;
      verdict.textContent = "Stopped. Your answer is safe, and Python is starting again…";
      return ask({ do: "stopped", seconds: error instanceof Stopped ? Math.round((performance.now() - began) / 1000) : null });
    } finally {
      [stop, checkButton.textContent] = [null, "Check"];
    }
  }

  async function check(event) {
    if (checking) return event?.detail < 2 && stop?.(); // Not for the second half of a double click.
    const sources = sourcesOf(page.exercises);
    [checking, shown, verdict.textContent] = [true, null, python.state === "ready" ? "Checking…" : "Python is loading…"];
    follow();
    try {
      const { status, html, uses = [], lent = [], offers = [], failure } = await verdictOn(sources);
      verdict.innerHTML = html; // Escaped by the checker.
      loans.offer(offers);
      const own = [...withWhatItBuildsOn(id), ...uses].filter((other) => !lent.includes(other));
      const code = { ...codeOf(own, sources), ...Object.fromEntries(lent.map((other) => [loanOf(other), true])) };
      shown = { code, html, passed: status === "passed", box: verdict.firstChild };
      if (failure) refine(shown, failure);
      if (shown.passed) keep(id, editor.source, code);
      else if (hasPassed(id) && !changedSince(code).length) keep(id, editor.source, null);
    } catch (error) {
      verdict.textContent = `This could not be checked. ${error.message}`;
    }
    checking = false;
    follow();
    if (hasPassed(id) && isBorrowed(id)) setBorrowed(id, false);
    if (hasPassed(id)) passes.dispatchEvent(new CustomEvent("pass", { detail: id }));
  }

  // The verdict is not kept waiting for its cause, and a later check may have replaced it by the time that is found.
  async function refine(mine, failure) {
    const waiting = make("p", { className: "lm-looking" }, "Looking for the cause…");
    mine.box.append(waiting);
    const html = await lookInto(failure);
    waiting.remove();
    if (!html || shown !== mine || html === mine.html) return;
    verdict.innerHTML = html;
    mine.box = verdict.firstChild;
  }

  // A pass goes as soon as its code changes. A failure stays, since it is what the learner is mending.
  function follow() {
    const lastPass = recall(id)?.passed ? recall(id).passedWith : null;
    const changed = changedSince(shown?.code ?? lastPass ?? {});
    const what = changed.includes(id) ? "Your code" : `“${exerciseCalled(changed[0])?.title}”, which this uses,`;
    const worthSaying = changed.length && !checking && editor.source !== starter;
    const words = worthSaying ? `${what} has changed since this was checked. Check it again.` : "";
    if (outdated.textContent !== words) outdated.textContent = words;
    if (shown?.passed && changed.length) shown.box.remove();
    else if (shown && !shown.box.isConnected) verdict.append(shown.box);
    tick.hidden = !hasPassed(id);
  }

  // An answer that lost its pass only through a change to another is checked again once that other passes.
  passes.addEventListener("pass", ({ detail }) => {
    const ranOn = (key) => key in recall(id).passedWith;
    if (recall(id)?.passed && !hasPassed(id) && [detail, loanOf(detail)].some(ranOn)) check();
  });
  // A pass that was stored without its code is taken to be of the code as it stands.
  if (recall(id)?.passed && !recall(id).passedWith) {
    keep(id, editor.source, codeOf(withWhatItBuildsOn(id), sourcesOf(page.exercises)));
  }
  answers.addEventListener("change", follow);
  follow();
  const keys = make("span", { className: "lm-keys" }, "Shift-Enter checks. Esc, then Tab, moves on.");
  const bar = make("div", { className: "lm-bar" }, checkButton, ...resetButtons(exercise, editor), tick, keys);
  const parts = [editor.element, bar, outdated, verdict, loans.element];
  cell.nextElementSibling.remove();
  cell.replaceWith(make("div", { className: "lm-exercise mathjax_ignore", id: `answer-${id}` }, ...parts));
}

function writtenExercise({ id, title }, stub) {
  const area = make("textarea", { className: "lm-written", id: `answer-${id}`, rows: 6, value: recall(id)?.source ?? "" });
  Object.defineProperty(area, "source", { get: () => area.value, set: (text) => (area.value = text) });
  Object.assign(area, { ariaLabel: `Your answer to “${title}”`, placeholder: "Your answer", oninput: bind(id, area) });
  stub.replaceWith(area);
}

export function liveExercises(article) {
  const cells = [...article.querySelectorAll("div.cell")];
  const stubs = [...article.querySelectorAll("p")].filter((paragraph) => paragraph.textContent === page.stub);
  for (const exercise of page.exercises) {
    const isItsCell = (cell) => cell.textContent.trimStart().startsWith(`# exercise: ${exercise.id}\n`);
    if (exercise.written) writtenExercise(exercise, stubs.shift());
    else codeExercise(exercise, cells.find(isItsCell));
  }
}
