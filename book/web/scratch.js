// The scratch cell. It goes wherever it is called, and sees the variables of the cells above it. None sees its own.
import { everySource } from "./answers.js";
import { runnableCell } from "./cell.js";
import { button, make, page } from "./page.js";

export const idOfCell = (id) => `cell.${page.name?.replace("/", ".")}.${id}`;
let scratch;

function loose(id, heading) {
  const cell = runnableCell({ id, starter: "", changes: [], isScratch: true }, heading);
  cell.element.classList.add("lm-scratch");
  cell.element.prepend(make("p", { className: "lm-heading" }, heading));
  return cell;
}

export function scratchButton(cell) {
  const call = button("Scratch cell", () => (cell.after(scratch.element), scratch.editor.focus()));
  call.classList.add("lm-quiet");
  return call;
}

// An edited cell is known by a digest of the lesson's text for it, which a new edition may have changed.
export function scratchCells() {
  scratch = loose(idOfCell("scratch"), "Scratch cell: try anything, with the variables of the cells above it");
  const known = new Set(["scratch", ...page.cells.map(({ id }) => id)].map(idOfCell));
  const strays = Object.entries(everySource()).filter(([id, source]) => id.startsWith(idOfCell("")) && !known.has(id) && source);
  return [scratch, ...strays.map(([id]) => loose(id, "Your copy of a cell that this edition no longer has"))].map(({ element }) => element);
}
