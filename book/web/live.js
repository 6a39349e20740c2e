// Brings a page to life. All the course's own logic stays in Python: this only shows it.
import { answers } from "./answers.js";
import { liveBackup } from "./backup.js";
import { liveCells } from "./cells.js";
import { writtenExercises } from "./exercises.js";
import { liveFigure } from "./figures.js";
import { make, page } from "./page.js";
import { livePractice } from "./practice.js";
import { downloadFromHeader, lessonBar, progressInContents } from "./progress.js";
import { python, start } from "./python.js";
import { storyWriter } from "./writer.js";

const article = document.querySelector("article.bd-article"); // The search page has none.
const figures = [...document.querySelectorAll(".lm-live")];
const writers = [...document.querySelectorAll(".lm-writer")];

function showState() {
  const sign = make("div", { className: "lm-sign", role: "status" });
  const warning = make("p", { className: "lm-warning", role: "alert" });
  const update = () => {
    article.dataset.python = python.state;
    sign.textContent = python.state === "loading" ? "Python is loading…" : answers.trouble;
    warning.textContent = python.trouble && `${python.trouble} You can still read everything, with each figure at its first setting.`;
  };
  python.addEventListener("change", update);
  answers.addEventListener("change", update);
  article.append(sign);
  article.querySelector("h1").after(warning);
}

progressInContents();
if (page.cells.length || figures.length || writers.length) {
  showState();
  start();
  figures.forEach(liveFigure);
  for (const place of writers) place.replaceWith(storyWriter());
}
if (page.cells.length) liveCells(article);
if (page.keepsOutputs) {
  const words = "This lab needs more than a browser has, so its cells run only in its notebook. Under each is what it gave there.";
  article.querySelector("h1").after(make("p", { className: "lm-warning" }, words));
}
if (page.lesson) {
  writtenExercises(article);
  livePractice(article);
  article.querySelector("h1").after(lessonBar());
  article.append(lessonBar());
  downloadFromHeader();
}
if (article) liveBackup(article);
