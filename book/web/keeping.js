// What is typed in an answer or a cell is kept at once, and can be set aside and taken back.
import { answers, keep, keepAside, recall, setAside } from "./answers.js";
import { button } from "./page.js";

// Show in `input` what another tab has saved, and return a function that saves what is typed here.
export function bind(id, input) {
  answers.addEventListener("change", ({ detail }) => {
    if (detail === id && recall(id) && recall(id).source !== input.source) input.source = recall(id).source;
  });
  return () => recall(id)?.source !== input.source && keep(id, input.source);
}

// Reset sets an answer aside. Restoring takes the latest back and sets aside what it replaces, so none is ever lost.
export function resetButtons({ id, starter }, editor, [resetLabel, restoreLabel]) {
  const others = () => setAside(id).filter((source) => source !== editor.source);
  const work = () => (editor.source.trim() && editor.source !== starter ? [editor.source] : []);
  const reset = button(resetLabel, () => {
    keepAside(id, [...others(), ...work()]);
    editor.source = starter;
  });
  const restore = button(restoreLabel, () => {
    const latest = others().at(-1);
    keepAside(id, [...work(), ...others()]);
    editor.source = latest;
    keepAside(id, others());
    if (restore.hidden) reset.focus();
  });
  const follow = () => (restore.hidden = !others().length);
  answers.addEventListener("change", follow);
  follow();
  return [reset, restore];
}
