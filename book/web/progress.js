// How many exercises have passed, in the contents and on the lesson, and the notebook that holds the answers.
import { answers, borrowedOf, everySource, hasPassed, sourcesOf } from "./answers.js";
import { saveFile } from "./backup-files.js";
import { backupButton } from "./backup.js";
import { button, make, page, site } from "./page.js";

const passed = (ids) => ids.filter(hasPassed).length;
const unfetched = (error) => `The notebook could not be fetched: ${error.message}.`;

function follow(update) {
  answers.addEventListener("change", update);
  update();
}

export function progressInContents() {
  for (const link of document.querySelectorAll(".bd-sidebar-primary a.reference")) {
    const ids = page.lessons[new URL(link.href).pathname.match(/notebooks\/([^/]+\/[^/]+?)(\.html)?$/)?.[1]];
    if (!ids?.length) continue;
    const badge = link.appendChild(make("span", { className: "lm-badge", title: "Exercises passed" }));
    follow(() => {
      const count = passed(ids);
      badge.textContent = count ? `${count === ids.length ? "✓ " : ""}${count}/${ids.length}` : "";
    });
  }
}

const codeCell = (id, source) => ({ cell_type: "code", id, metadata: {}, source, outputs: [], execution_count: null });

// The text of this lesson's cells that have been typed in, by the cell's own id.
function edits() {
  const start = `cell.${page.lesson.replace("/", ".")}.`;
  const own = Object.entries(everySource()).filter(([id]) => id.startsWith(start));
  return Object.fromEntries(own.map(([id, source]) => [id.slice(start.length), source]));
}

async function download() {
  const response = await fetch(new URL(`_sources/notebooks/${page.lesson}.ipynb`, site));
  if (!response.ok) throw new Error(`the site gave ${response.status}`);
  const [notebook, sources, { scratch, ...edited }] = [await response.json(), sourcesOf(page.exercises), edits()];
  for (const cell of notebook.cells) cell.source = sources[cell.id] || (edited[cell.id] ?? cell.source);
  for (const id of borrowedOf(page.exercises)) {
    const cell = codeCell(`borrow-${id}`.slice(0, 64), `from lmcourse import borrow\n\nborrow("${id}")`);
    notebook.cells.splice(notebook.cells.findIndex((each) => each.id === id) + 1, 0, cell);
  }
  const gone = Object.keys(edited).filter((id) => edited[id] && !notebook.cells.some((cell) => cell.id === id));
  notebook.cells.push(...gone.map((id) => codeCell(`earlier-${id}`, edited[id]))); // From an earlier edition.
  if (scratch?.trim()) notebook.cells.push(codeCell("scratch", scratch));
  saveFile(`${page.lesson.split("/")[1]}.ipynb`, "application/x-ipynb+json", notebook);
}

// The theme's own link would give the blank notebook, under the same name.
export function downloadFromHeader() {
  const link = document.querySelector("a.btn-download-source-button");
  const onclick = () => download().catch((error) => alert(unfetched(error)));
  const title = "Download my notebook, with my answers";
  link?.replaceWith(make("button", { type: "button", className: link.className, title, onclick }, ...link.childNodes));
}

export function lessonBar() {
  const [ids, count] = [page.lessons[page.lesson], make("span")];
  const failed = (error) => (count.textContent = unfetched(error));
  follow(() => {
    const borrowed = borrowedOf(page.exercises).length;
    count.textContent = `${passed(ids)} of ${ids.length} exercises passed${borrowed ? `, ${borrowed} borrowed` : ""}`;
  });
  const buttons = [button("Download my notebook", () => download().catch(failed)), backupButton()];
  return make("div", { className: "lm-bar" }, ...buttons, count);
}
