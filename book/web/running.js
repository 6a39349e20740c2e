// Running a cell, after those that it needs. Python says which those are (lmcourse/web/kernel.py).
import { everySource, isBorrowed } from "./answers.js";
import { files } from "./files.js";
import { lackOfGpt2 } from "./gpt2.js";
import { notePace, pace } from "./pace.js";
import { button, make, page } from "./page.js";
import { Crashed, inTurn, python, Stopped } from "./python.js";

const TOO_LONG = 180; // Seconds. Past this a smaller run is offered, if there is one.
const AFTER_SMALLER = "That assert states what the full run gives, and a cell above holds a smaller one. “Put back” there returns it.";
const AFRESH = "Python has started afresh. Your code is kept, and the cells that others need will run again.";

// The page's cells: {id, element, editor, changes, output}, and perhaps `seconds`, `smaller` and `isScratch`.
const members = [];
export const join = (member) => (members.push(member), member);

const sent = ({ id, editor, changes }) => ({ id, source: editor.source, changes, borrowed: isBorrowed(id) });
export const cellsToSend = () => members.filter(({ isScratch }) => !isScratch).map(sent);

const isAbove = (one, other) => one.element.compareDocumentPosition(other.element) & Node.DOCUMENT_POSITION_FOLLOWING;
const upTo = (member) => [...members.filter((other) => !other.isScratch && isAbove(other, member)), member];
const isSmall = (member) => Boolean(member.smaller) && member.editor.source === member.smaller.source;
const expectedOf = (member) => (isSmall(member) ? member.smaller.seconds : member.seconds) ?? 0;
export const secondsOf = (member) => pace() * expectedOf(member);
const total = (some) => some.reduce((sum, member) => sum + secondsOf(member), 0);
// A project's time depends on whose code runs, so it says nothing about the machine.
const showsPace = (member) => expectedOf(member) > 0 && !member.isProject && member.editor.source === member.starter;

export function inWords(seconds) {
  if (seconds > 100) return `${Math.round(seconds / 60)} minutes`;
  return `${seconds < 12 ? Math.round(seconds) : 5 * Math.round(seconds / 5)} seconds`;
}

function goTo(member) {
  return button("Go to that cell", () => (member.element.scrollIntoView({ block: "center" }), member.editor.focus()));
}

// `onState` is told when a run starts and ends. `element` says how it is going.
export function runnerFor(member, onState) {
  const [words, clock] = [make("span", { role: "status" }), make("span")];
  const bar = make("progress", { hidden: true, ariaLabel: "How much of the expected time has gone" });
  const element = make("div", { className: "lm-running" }, words, bar, clock);
  const say = (...parts) => words.replaceChildren(...parts);
  let current = null; // The run that is under way: whether it is to stop, and how to stop its present step.

  function offerSmaller(plan, reducible) {
    const seconds = total(plan) - total(reducible) + pace() * reducible.reduce((sum, { smaller }) => sum + smaller.seconds, 0);
    const differs = reducible.map(({ smaller }) => smaller.differs).join(" ");
    return new Promise((resolve) => {
      const small = button(`Run a smaller one (${inWords(seconds)})`, () => {
        for (const each of reducible) each.editor.source = each.smaller.source;
        resolve();
      });
      say(`Here this will take about ${inWords(total(plan))}. ${differs} `, small, " ", button("Run it in full", resolve));
      current.stopStep = resolve;
    }).finally(() => words.contains(document.activeElement) && member.editor.focus());
  }

  async function runOne(ask, step, cells, stored) {
    const request = { do: "run", page: page.name, cells: cells.slice(0, cells.findIndex(({ id }) => id === step.id) + 1), stored, files };
    let began;
    const onStart = (stop) => (([current.stopStep, began] = [stop, performance.now()]), step.output.begin());
    try {
      const reply = await ask(request, { onStart, onPart: step.output.add });
      if (!reply.error && showsPace(step)) notePace((performance.now() - began) / 1000, expectedOf(step));
      if (reply.lacking && step.editor.source === step.starter) step.output.putBack();
      else step.output.end(reply);
      return reply;
    } catch (error) {
      step.output.end();
      throw error;
    } finally {
      step.onRun?.(request.cells.at(-1).source);
    }
  }

  async function runAll(ask, plan, cells, stored) {
    const [began, expected] = [performance.now(), total(plan)];
    const timer = setInterval(() => {
      const seconds = (performance.now() - began) / 1000;
      Object.assign(bar, { hidden: expected < 3 || seconds > expected, max: expected || 1, value: seconds });
      clock.textContent = `${Math.round(seconds)} s${expected < 3 ? "" : ` of about ${inWords(expected)}`}`;
    }, 1000);
    try {
      for (const [place, step] of plan.entries()) {
        if (current.isStopped) throw new Stopped();
        say(step === member ? "Running…" : `First running what it needs, from above: ${place + 1} of ${plan.length - 1}…`);
        const { done, lacking, error } = await runOne(ask, step, cells, stored);
        const who = step === member ? "This cell" : "A cell that this one needs";
        const kept = member.output.isBuilt ? " What it shows is from when the book was built." : "";
        if (lacking && !done) return say(`${who} uses ${lacking.replaceAll("`", "")}, so it runs only in the notebook.${kept}`);
        const isExcused = error?.startsWith("AssertionError") && upTo(member).some(isSmall);
        if (error && step === member) return say(isExcused ? AFTER_SMALLER : "It ended in an error.");
        if (!done) return say(`${who} ended in an error (${error.slice(0, 120)}). `, goTo(step));
      }
      const seconds = (performance.now() - began) / 1000;
      const others = plan.length > 1 ? `, with the ${plan.length > 2 ? `${plan.length - 1} cells` : "cell"} above that it needs` : "";
      say(`Ran${seconds < 2 ? "" : ` in ${inWords(seconds)}`}${others}.`);
    } finally {
      clearInterval(timer);
      [bar.hidden, clock.textContent] = [true, ""];
    }
  }

  // An offer is made out of turn, so that no other cell waits while the learner thinks.
  async function attempt(mayOffer) {
    say(python.state === "ready" ? "Waiting for another cell…" : "Python is loading…");
    const mine = current;
    const givenUp = new Promise((resolve) => (mine.stopStep = resolve));
    const turn = inTurn(async (ask) => {
      if (mine.isStopped) return null;
      mine.stopStep = null;
      say("Running…");
      const [cells, stored] = [upTo(member).map(sent), everySource()];
      const ids = await ask({ do: "plan", page: page.name, cells, stored });
      const plan = ids.map((id) => members.find((each) => each.id === id));
      const reducible = plan.filter((each) => each.smaller && each.editor.source === each.starter);
      if (mayOffer && reducible.length && total(plan) > TOO_LONG) return [plan, reducible];
      await runAll(ask, plan, cells, stored);
    });
    const choice = await Promise.race([turn, givenUp]);
    if (choice && !mine.isStopped) await offerSmaller(...choice);
    if (mine.isStopped) throw new Stopped();
    if (choice) await attempt(false);
  }

  // False if the learner stopped it.
  async function run() {
    if (current) return false;
    current = { isStopped: false };
    onState(true);
    try {
      const lack = await lackOfGpt2();
      if (lack) say(...lack);
      else await attempt(true);
      return true;
    } catch (error) {
      if (error instanceof Stopped) say(`Stopped. ${error.afresh ? AFRESH : "Your code and your variables are kept."}`);
      else if (error instanceof Crashed) say(`Python itself stopped: it ran out of memory, or calls went too deep. ${AFRESH}`);
      else say(`This could not be run. ${error.message}`);
      return !(error instanceof Stopped);
    } finally {
      current = null;
      onState(false);
    }
  }

  function stop() {
    if (!current) return;
    current.isStopped = true;
    say("Stopping…");
    current.stopStep?.();
  }

  return { element, run, stop, say, clear: () => (say(), member.output.putBack()) };
}
