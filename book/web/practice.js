// Under "Another one like this": an editor and a Check button in place of each call. These answers are not kept.
import { editorFor } from "./editor.js";
import { button, make, page } from "./page.js";
import { ask, python } from "./python.js";

const SECONDS = 30;

function practice({ id, title, names }, number) {
  const starter = names.map((name) => `${name} = ...`).join("\n");
  const verdict = make("div", { className: "lm-result", ariaLive: "polite" });
  const editor = editorFor(starter, `Your answer to question ${number} like “${title}”`, () => {}, check);

  async function check() {
    verdict.textContent = python.state === "ready" ? "Checking…" : "Python is loading…";
    try {
      const request = { do: "another", lesson: page.lesson, exercise: id, number, source: editor.source };
      verdict.innerHTML = (await ask(request, { seconds: SECONDS })).html; // Escaped by the checker.
    } catch (error) {
      verdict.textContent = `This could not be checked. ${error.message}`;
    }
  }

  const bar = make("div", { className: "lm-bar" }, button("Check", check));
  return make("div", { className: "lm-another mathjax_ignore" }, editor.element, bar, verdict);
}

export function livePractice(article) {
  for (const block of article.querySelectorAll("details div.highlight-python")) {
    const [, id, number] = block.textContent.match(/check_another\("([\w-]+)", (\d+)/) ?? [];
    const exercise = page.exercises.find((each) => each.id === id);
    // An editor is made only when it is asked for: a page would otherwise have nine more.
    const fold = block.closest("details");
    if (exercise) fold.addEventListener("toggle", () => block.replaceWith(practice(exercise, Number(number))), { once: true });
  }
}
