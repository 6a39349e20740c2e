// A figure's first frame is already in the page. Here it gets its controls, and Python draws the other frames.
import { answers, borrowedOf, hasPassed, recall, sourcesOf } from "./answers.js";
import { controlsFor } from "./controls.js";
import { make, page } from "./page.js";
import { ask, Crashed, python, Stopped } from "./python.js";
import { cellsToSend } from "./running.js";

const SECONDS = 20; // For a frame that is drawn with the learner's function.

export function liveFigure(box) {
  const { module, name, using, controls, held } = JSON.parse(box.dataset.figure);
  const exercise = page.exercises.find(({ names }) => names.includes(using));
  const { fieldset, values } = controlsFor(controls, redraw);
  const stillNote = box.lastElementChild;
  const frame = make("div", {}, box.querySelector("figure"));
  const status = make("div", { className: "lm-status", role: "status" });
  let [drawing, stale, refused] = [false, false, null];
  const theirs = () => (exercise && hasPassed(exercise.id) ? recall(exercise.id).source : null);

  async function draw() {
    const source = theirs() === refused ? null : theirs();
    const work = () => ({ answers: sourcesOf(page.exercises), borrowed: borrowedOf(page.exercises), cells: cellsToSend() });
    const mine = source && { name: using, lesson: page.lesson, ...work() };
    try {
      const request = { do: "draw", module, name, settings: { ...values }, using: mine, held: exercise ? "" : held };
      frame.innerHTML = await ask(request, { seconds: (mine || request.held) && SECONDS }); // The drawing kit escapes all text.
      if (source) return "";
      if (theirs()) return "Your function had to be stopped, so this is drawn with the course’s own.";
      return exercise ? `Once “${exercise.title}” passes, this is drawn with your own function.` : "";
    } catch (error) {
      if (source && (error instanceof Stopped || error instanceof Crashed)) [refused, stale] = [source, true];
      return `This could not be drawn. ${error.message}`;
    }
  }

  // While a frame is being drawn, only the last of the moves since is remembered.
  async function redraw() {
    stale = true;
    if (drawing) return;
    [drawing, box.ariaBusy] = [true, "true"];
    while (stale) {
      stale = false;
      const waiting = () => (status.textContent = python.state === "ready" ? "Working…" : "Python is loading…");
      const timer = setInterval(waiting, 250);
      const remark = await draw();
      clearInterval(timer);
      status.textContent = remark;
    }
    [drawing, box.ariaBusy] = [false, "false"];
  }

  box.replaceChildren(fieldset, frame, status, stillNote);
  const follow = () => (stillNote.hidden = !(fieldset.hidden = status.hidden = python.state === "failed"));
  python.addEventListener("change", follow);
  follow();

  let last = theirs();
  answers.addEventListener("change", () => last !== theirs() && ((last = theirs()), redraw()));
  // Drawing it once as it comes near makes the first move as quick as the rest.
  const nearing = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && (nearing.disconnect(), redraw()),
    { rootMargin: "300px" },
  );
  nearing.observe(box);
}
