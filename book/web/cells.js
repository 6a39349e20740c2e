// Brings each code cell of the page to life, as an answer or as one of the lesson's own.
import { runnableCell } from "./cell.js";
import { codeExercise } from "./exercises.js";
import { gpt2Panel } from "./gpt2.js";
import { page } from "./page.js";
import { idOfCell, scratchButton, scratchCells } from "./scratch.js";

export function liveCells(article) {
  const built = [...article.querySelectorAll("div.cell")];
  if (page.gpt2.length) built[0].before(gpt2Panel());
  let number = 0;
  page.cells.forEach((facts, place) => {
    const exercise = page.exercises.find(({ id }) => id === facts.id);
    if (exercise) return codeExercise(exercise, built[place]);
    if (facts.isCheck) return;
    const output = built[place].querySelector(".cell_output");
    const { element, bar } = runnableCell({ ...facts, id: idOfCell(facts.id) }, `Code cell ${(number += 1)}`, output);
    bar.append(scratchButton(element));
    built[place].replaceWith(Object.assign(element, { id: `cell-${facts.id}` }));
  });
  article.append(...scratchCells());
}
