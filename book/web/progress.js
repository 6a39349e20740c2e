// How many exercises have passed, in the contents and on the lesson, and the notebook that holds the answers.
import { answers, borrowedOf, hasPassed, sourcesOf } from "./answers.js";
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

async function download() {
  const response = await fetch(new URL(`_sources/notebooks/${page.lesson}.ipynb`, site));
  if (!response.ok) throw new Error(`the site gave ${response.status}`);
  const [notebook, sources] = [await response.json(), sourcesOf(page.exercises)];
  for (const cell of notebook.cells) cell.source = sources[cell.id] || cell.source;
  for (const id of borrowedOf(page.exercises)) {
    const source = `from lmcourse import borrow\n\nborrow("${id}")`;
    const cell = { cell_type: "code", id: `borrow-${id}`.slice(0, 64), metadata: {}, source, outputs: [], execution_count: null };
    notebook.cells.splice(notebook.cells.findIndex((each) => each.id === id) + 1, 0, cell);
  }
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  make("a", { href: URL.createObjectURL(file), download: `${page.lesson.split("/")[1]}.ipynb` }).click();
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
  return make("div", { className: "lm-bar" }, button("Download my notebook", () => download().catch(failed)), count);
}
