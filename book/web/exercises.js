// An editor in place of each answer cell, and a Check button in place of the cell under it.
import { answers, changedSince, everySource, hasPassed, keep, recall, sourcesOf } from "./answers.js";
import { borrowedOf, isBorrowed, loanOf, setBorrowed } from "./answers.js";
import { editorFor } from "./editor.js";
import { bind, resetButtons } from "./keeping.js";
import { loansUnder } from "./loans.js";
import { outputFor } from "./outputs.js";
import { button, make, page } from "./page.js";
import { ask, Crashed, python, Stopped } from "./python.js";
import { cellsToSend, join, runnerFor } from "./running.js";
import { scratchButton } from "./scratch.js";
import { lookInto, wakeTutor } from "./tutor.js";

const SECONDS = 30; // Three times the notebook's limit, as Python is that much slower here.
const exerciseCalled = (id) => page.exercises.find((exercise) => exercise.id === id);
const nameOf = (id) => (exerciseCalled(id) ? `“${exerciseCalled(id).title}”` : "A cell of the lesson");
const withWhatItBuildsOn = (id) => [id, ...exerciseCalled(id).buildsOn.flatMap(withWhatItBuildsOn)];
const codeOf = (ids, sources) => Object.fromEntries(ids.map((id) => [id, sources[id] ?? null]));
const passes = new EventTarget(); // It sends "pass", whose `detail` is the exercise's id.

export function codeExercise(exercise, cell) {
  const { id, title, starter } = exercise;
  const editor = editorFor(recall(id)?.source ?? starter, `Your answer to “${title}”`, () => save(), check);
  const save = bind(id, editor);
  if (!exercise.byHand) editor.element.addEventListener("focusin", wakeTutor);
  const verdict = make("div", { className: "lm-result", ariaLive: "polite" });
  const outdated = make("p", { className: "lm-outdated", role: "status" });
  const tick = make("span", { className: "lm-passed" }, "✓ Passed");
  const checkButton = button("Check", check);
  const loans = loansUnder(exercise, (borrowed) => (checkButton.focus(), borrowed && check()));
  const element = make("div", { className: "lm-exercise mathjax_ignore", id: `answer-${id}` });
  const member = join({ id, element, editor, changes: [], output: outputFor() });
  const runner = runnerFor(member, (isRunning) => (checkButton.textContent = isRunning ? "Stop" : "Check"));
  const printed = make("pre");
  const prints = make("div", { className: "lm-printed", hidden: true }, "While it was checked, your code printed:", printed);
  let [stop, checking] = [null, false];
  let shown = null; // The latest verdict: its box, whether it is a pass, and the code that it is about.

  async function verdictOn(sources) {
    let began;
    const onStart = (stopper) => {
      [stop, began, verdict.textContent] = [stopper, performance.now(), "Checking…"];
      checkButton.textContent = "Stop";
    };
    try {
      const work = { answers: sources, borrowed: borrowedOf(page.exercises), cells: cellsToSend() };
      const onPart = (text) => (printed.append(text), (prints.hidden = false));
      return await ask({ do: "check", lesson: page.lesson, exercise: id, ...work }, { seconds: SECONDS, onStart, onPart });
    } catch (error) {
      if (!(error instanceof Stopped || error instanceof Crashed)) throw error;
      verdict.textContent = "Stopped. Your answer is safe.";
      const seconds = error instanceof Stopped ? Math.round((performance.now() - began) / 1000) : null;
      return { ...(await ask({ do: "stopped", seconds })), wasStopped: true };
    } finally {
      [stop, checkButton.textContent] = [null, "Check"];
    }
  }

  // As a notebook would run the cell. False if the learner stopped it.
  async function runOwnLines() {
    if (!(await ask({ do: "has_own_lines", source: editor.source }))) return (runner.clear(), true);
    [stop, verdict.textContent] = [runner.stop, ""];
    return runner.run().finally(() => (stop = null));
  }

  async function showVerdict() {
    const sources = everySource();
    const { status, html, uses = [], lent = [], offers = [], failure, wasStopped } = await verdictOn(sourcesOf(page.exercises));
    verdict.innerHTML = html; // Escaped by the checker.
    prints.hidden ||= status !== "passed" && !wasStopped; // A failure shows what its own case printed.
    loans.offer(offers);
    const own = [...withWhatItBuildsOn(id), ...uses].filter((other) => !lent.includes(other));
    const code = { ...codeOf(own, sources), ...Object.fromEntries(lent.map((other) => [loanOf(other), true])) };
    shown = { code, html, passed: status === "passed", box: verdict.firstChild };
    if (failure) refine(shown, failure);
    if (shown.passed) keep(id, editor.source, code);
    else if (hasPassed(id) && !changedSince(code).length) keep(id, editor.source, null);
  }

  async function check(event, withOwnLines = true) {
    if (checking) return event?.detail < 2 && stop?.(); // Not for the second half of a double click.
    [checking, shown, verdict.textContent] = [true, null, python.state === "ready" ? "Checking…" : "Python is loading…"];
    [printed.textContent, prints.hidden] = ["", true];
    follow();
    try {
      if (!withOwnLines || (await runOwnLines())) await showVerdict();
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
    const what = changed.includes(id) ? "Your code" : `${nameOf(changed[0])}, which this uses,`;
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
    if (recall(id)?.passed && !hasPassed(id) && [detail, loanOf(detail)].some(ranOn)) check(null, false);
  });
  // A pass that was stored without its code is taken to be of the code as it stands.
  if (recall(id)?.passed && !recall(id).passedWith) {
    keep(id, editor.source, codeOf(withWhatItBuildsOn(id), sourcesOf(page.exercises)));
  }
  answers.addEventListener("change", follow);
  follow();
  const keys = make("span", { className: "lm-keys" }, "Shift+Enter runs and checks. Esc, then Tab, moves on.");
  const resets = resetButtons(exercise, editor, ["Reset", "Restore my answer"]);
  const bar = make("div", { className: "lm-bar" }, checkButton, ...resets, tick, keys, scratchButton(element));
  element.append(editor.element, bar, runner.element, member.output.element, outdated, verdict, prints, loans.element);
  cell.nextElementSibling.remove();
  cell.replaceWith(element);
}

function writtenExercise({ id, title }, stub) {
  const area = make("textarea", { className: "lm-written", id: `answer-${id}`, rows: 6, value: recall(id)?.source ?? "" });
  Object.defineProperty(area, "source", { get: () => area.value, set: (text) => ((area.value = text), area.oninput()) });
  Object.assign(area, { ariaLabel: `Your answer to “${title}”`, placeholder: "Your answer", oninput: bind(id, area) });
  const [, restore] = resetButtons({ id, starter: "" }, area, ["Reset", "Restore my answer"]); // A backup may replace it.
  stub.replaceWith(area, restore);
}

export function writtenExercises(article) {
  const stubs = [...article.querySelectorAll("p")].filter((paragraph) => paragraph.textContent === page.stub);
  for (const exercise of page.exercises.filter(({ written }) => written)) writtenExercise(exercise, stubs.shift());
}
