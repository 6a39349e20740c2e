// One of a lesson's cells, or a scratch cell: an editor, a Run button and what it gave.
import { answers, recall } from "./answers.js";
import { editorFor } from "./editor.js";
import { bind, resetButtons } from "./keeping.js";
import { outputFor } from "./outputs.js";
import { button, make } from "./page.js";
import { inWords, join, runnerFor, secondsOf } from "./running.js";

// `facts` has its `id`, the `starter` that it first holds, and all that running.js wants to know.
export function runnableCell(facts, label, built) {
  const { id, starter, isScratch } = facts;
  const editor = editorFor(recall(id)?.source ?? starter, label, () => save(), () => runner.run());
  const save = bind(id, editor);
  const element = make("div", { className: "cell lm-cell mathjax_ignore" });
  let shownFor = starter; // The code that the output came from.
  const onRun = (source) => ((shownFor = source), follow());
  const member = join({ ...facts, element, editor, onRun, output: outputFor(built) });
  const runButton = button("Run", (event) => (isRunning ? event.detail < 2 && runner.stop() : runner.run()));
  let isRunning = false;
  const runner = runnerFor(member, (now) => ([isRunning, runButton.textContent] = [now, now ? "Stop" : "Run"]));
  const [putBack, restore] = resetButtons(facts, editor, [isScratch ? "Clear" : "Put back", "Restore my version"]);
  const remark = make("span", { className: "lm-remark" });

  function follow() {
    putBack.hidden = editor.source === starter;
    const seconds = secondsOf(member);
    const time = seconds < 3 ? "" : `Takes ${facts.isProject ? "up to " : ""}about ${inWords(seconds)}.`;
    remark.textContent = `${editor.source === shownFor || isScratch ? "" : "Edited, and not run since. "}${time}`;
  }

  putBack.addEventListener("click", () => (isRunning || (runner.clear(), onRun(starter)), runButton.focus()));
  answers.addEventListener("change", ({ detail }) => detail === id && follow());
  follow();
  const bar = make("div", { className: "lm-bar" }, runButton, putBack, restore, remark);
  element.append(editor.element, bar, runner.element, member.output.element);
  return { element, bar, editor };
}
