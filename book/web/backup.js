// The learner's controls for keeping their work safe and for moving it, and the reminder to use them.
import { answers, everyEntry, everySource } from "./answers.js";
import { backUp, bringIn } from "./backup-files.js";
import { backups, isPersistent, record, settle, unsettled } from "./backup-record.js";
import { button, make, page, site } from "./page.js";
import { python } from "./python.js";

const MUCH = 10; // Answers and cells that are in no file: most of a lesson.
const SAFARI = "Safari may delete it once you have used Safari on seven days without a click or a tap in this book.";
let dialog;

function reportLine({ words, refused, lesson, title }) {
  const line = make("p", { className: refused ? "lm-refused" : "" }, words);
  if (lesson && lesson !== page.lesson && lesson in page.lessons) {
    line.append(" ", make("a", { href: new URL(`notebooks/${lesson}.html`, site) }, `Open “${title}”`));
  }
  return line;
}

function newDialog() {
  const [state, said] = [make("p"), make("div", { className: "lm-said", role: "status" })];
  const say = (...reports) => said.replaceChildren(...reports.map(reportLine));
  const chooser = make("input", { type: "file", multiple: true, hidden: true });
  const choose = () => chooser.click(); // Of any type, since browsers and mail programs rename notebooks.
  const row = (label, onclick, words) => [button(label, onclick), make("span", {}, words)];

  function save() {
    const any = Object.keys(everyEntry()).length;
    say({ words: any ? `Your browser is saving ${backUp()}.` : "This browser has no work to back up yet." });
  }

  chooser.onchange = async () => {
    const files = [...chooser.files];
    chooser.value = ""; // Or choosing the same file again would do nothing.
    say({ words: python.state === "ready" ? "Reading…" : "Python is loading…" });
    const reports = await bringIn(files);
    const hint = { words: "Nothing was run. An answer from a notebook gets its tick when you press Check." };
    say(...reports, ...(reports.some(({ lesson }) => lesson) ? [hint] : []));
    if (!element.open) element.showModal();
    said.scrollIntoView({ block: "nearest" });
  };

  async function update() {
    const { made } = record();
    const last = made && `Your last backup was on ${new Date(made).toLocaleDateString("en-GB", { dateStyle: "long" })}.`;
    const promise = (await isPersistent()) ? "has agreed" : "has not promised";
    state.textContent = `This browser ${promise} to keep it when the disk is nearly full. ${last || "You have made no backup here."}`;
  }

  const element = make(
    "dialog",
    { className: "lm-backup", ariaLabel: "Back up or restore your work" },
    make("h2", {}, "Your work"),
    make("p", {}, `It is kept in this browser alone. Clearing the browser’s data deletes it, and so does closing a private window. ${SAFARI}`),
    state,
    make(
      "div",
      { className: "lm-choices" },
      ...row("Back up", save, "One file, with your answers and edits from every lesson."),
      ...row("Restore a backup", choose, "Adds its work to what is here. Whatever it replaces is set aside."),
      ...row("Bring in notebooks", choose, "The same, from .ipynb files of any lessons."),
    ),
    chooser,
    said,
    button("Close", () => element.close()),
  );
  element.addEventListener("keydown", (event) => event.stopPropagation()); // The page's own shortcuts.
  element.addEventListener("close", () => say());
  backups.addEventListener("change", update);
  update();
  return document.body.appendChild(element);
}

export const backupButton = () => button("Back up or restore", () => (dialog ??= newDialog()).showModal());

// One that is above the learner's place may go while they work, but never comes: it would move the page.
function reminder(mayCome) {
  const words = make("span");
  const putOff = button("Not now", () => settle(everySource()));
  const line = make("p", { className: "lm-reminder", hidden: unsettled() < MUCH }, words, button("Back up", backUp), putOff);
  function update() {
    const count = unsettled();
    line.hidden = count < MUCH || (line.hidden && !mayCome);
    words.textContent = `${count} answers and cells of yours are in no backup. A browser can lose them, and Safari may delete them after a week away.`;
  }
  let timer;
  answers.addEventListener("change", () => (clearTimeout(timer), (timer = setTimeout(update, 500))));
  backups.addEventListener("change", update);
  update();
  return line;
}

// For the pages where work is done, and the welcome page. Python, which reads the files, has been started on each.
export function liveBackup(article) {
  if (!article.dataset.python || page.keepsOutputs) return;
  if (!page.lesson) article.querySelector("h1").after(make("div", { className: "lm-bar" }, backupButton()));
  article.querySelector("h1 + .lm-bar").after(reminder(false));
  if (page.cells.length) article.append(reminder(true));
}
