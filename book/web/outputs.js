// What a cell shows under it: first what it gave when the book was built, and then what it gives here.
import { liveFigure } from "./figures.js";
import { fileChooser } from "./files.js";
import { make } from "./page.js";

// A carriage return goes back to the start of its line, as a progress bar expects.
const overwritten = (text) => text.replace(/[^\n]*\r(?=[^\n])/g, "");
const withCode = (words) => words.split("`").map((part, place) => (place % 2 ? make("code", {}, part) : part));

export function outputFor(built) {
  const fresh = make("div", { className: "cell_output", hidden: true });
  const element = make("div", { className: "lm-output" }, ...(built ? [built] : []), fresh);
  let [stream, isOld] = [null, false]; // `isOld`: the last run's output is still up, until this one has some.

  function show(isBuilt) {
    fresh.hidden = isBuilt || !fresh.hasChildNodes();
    if (built) built.hidden = !isBuilt;
  }

  function clear() {
    [stream, isOld, element.ariaBusy] = [null, false, "false"];
    fresh.replaceChildren();
  }

  function append(...parts) {
    if (isOld) clear();
    stream = null;
    fresh.append(...parts);
    show(false);
  }

  function print(text) {
    if (isOld || !stream) {
      const pre = make("pre", { tabIndex: 0 });
      append(make("div", { className: "output stream" }, make("div", { className: "highlight" }, pre)));
      stream = { pre, text: "", box: fresh.lastChild };
    }
    const { pre, box } = stream;
    stream.text = overwritten(stream.text + text);
    pre.textContent = stream.text.replaceAll("\r", "");
    box.hidden = !stream.text.trim();
  }

  function add({ text, html, image, note }) {
    if (text) return print(text);
    if (note) return append(make("p", { className: "lm-status" }, note));
    if (image) return append(make("img", { src: image, alt: "A plot, described in the caption below." }));
    append(make("div", { className: "output text_html", innerHTML: html })); // As a notebook shows what its code made.
    fresh.lastChild.querySelectorAll(".lm-live").forEach(liveFigure);
  }

  function end({ error, where, advice, wantsFile } = {}) {
    if (error) {
      const parts = [make("pre", { tabIndex: 0 }, where && `${where}\n`, make("b", {}, error))];
      if (advice && !wantsFile) parts.push(make("p", {}, ...withCode(advice)));
      append(make("div", { className: "lm-error", role: "alert" }, ...parts, ...(wantsFile ? [fileChooser()] : [])));
    }
    append();
  }

  return {
    element,
    add,
    end,
    begin: () => ([isOld, element.ariaBusy] = [true, "true"]),
    putBack: () => (clear(), show(true)),
    get isBuilt() {
      return Boolean(built && !built.hidden);
    },
  };
}
