// The files that the learner has given to Python, by the names that their code opens. They never leave the browser.
import { button, make } from "./page.js";

export const files = new Map();
const MOST_MB = 100;

export function chooser(label, onFiles) {
  const input = make("input", { type: "file", multiple: true, hidden: true });
  input.onchange = () => {
    const chosen = [...input.files];
    input.value = ""; // So that the same file can be chosen again.
    if (chosen.length) onFiles(chosen);
  };
  return [button(label, () => input.click()), input];
}

export function fileChooser() {
  const status = make("span", { role: "status" }, "The page can open only the files that you give it.");
  async function give(chosen) {
    const huge = chosen.find(({ size }) => size > MOST_MB * 1e6);
    if (huge) return (status.textContent = `“${huge.name}” is larger than ${MOST_MB} MB. Use a part of it.`);
    try {
      // A copy, since a browser will not read a file that has been saved again since it was chosen.
      for (const file of chosen) files.set(file.name, new Blob([await file.arrayBuffer()]));
    } catch (error) {
      return (status.textContent = `That could not be read. ${error.message}`);
    }
    const names = chosen.map(({ name }) => `"${name}"`).join(" and ");
    status.textContent = `Until you leave this page, your code can open ${names}, with no folder in front. Run the cell again.`;
  }
  return make("p", { className: "lm-bar" }, ...chooser("Choose a file", give), status);
}
