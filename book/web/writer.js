// The story model writes (lmcourse/web/writer.py). Choosing a token shows what else it could have been.
import { controlsFor } from "./controls.js";
import { button, make } from "./page.js";
import { ask, python } from "./python.js";

const CONTROLS = {
  prompt: { kind: "Text", label: "It begins", value: "Once upon a time", limit: 200 },
  temperature: { kind: "Slider", label: "Temperature", low: 0, high: 2, step: 0.1, value: 0.7 },
  top_k: { kind: "Choice", label: "Top-k", options: [1, 2, 5, 10, 40, 200, 4096], value: 4096 },
  top_p: { kind: "Slider", label: "Top-p", low: 0.05, high: 1, step: 0.05, value: 0.9 },
};
const visible = (text) => text.replaceAll(" ", "␣").replaceAll("\n", "↵");
const percent = (share) => (share > 0 && share < 0.001 ? "under 0.1%" : `${(100 * share).toFixed(1)}%`);
const chosen = (step) => step.rivals.find(({ id }) => id === step.id);

export function storyWriter() {
  const { fieldset, values } = controlsFor(CONTROLS, () => {});
  const story = make("div", { className: "lm-story", role: "group", ariaLabel: "The story. Arrow keys move between tokens." });
  const rivals = make("div", { className: "lm-rivals" });
  const status = make("div", { className: "lm-status", role: "status" });
  let [prompt, steps, writing] = ["", [], false];

  function explain(place) {
    const step = steps[place];
    const tokens = [...story.querySelectorAll("[role=button]")];
    tokens.forEach((token, index) => Object.assign(token, { tabIndex: index === place ? 0 : -1, ariaPressed: index === place }));
    tokens[place].focus();
    const rows = step.rivals.map((rival) => {
      const take = button(visible(rival.text), () => write([...steps.slice(0, place), { ...step, id: rival.id }]));
      const meter = make("meter", { value: rival.model, ariaHidden: "true" });
      take.disabled = rival.id === step.end;
      const cells = [[take], [meter, percent(rival.model)], [rival.chance ? percent(rival.chance) : "ruled out"]];
      return make("tr", { className: rival.id === step.id ? "lm-chosen" : "" }, ...cells.map((cell) => make("td", {}, ...cell)));
    });
    const heads = ["Token", "The model gave it", "With your settings"].map((head) => make("th", {}, head));
    const caption = make("caption", {}, "Choose another token, and the story goes on from there.");
    rivals.replaceChildren(make("table", {}, caption, make("tr", {}, ...heads), ...rows));
  }

  function add(step) {
    const place = steps.push(step) - 1;
    const token = make("span", { role: "button", tabIndex: place ? -1 : 0, onclick: () => explain(place) }, chosen(step).text);
    token.ariaLabel = chosen(step).text.trim() || "blank";
    token.style.setProperty("--doubt", 1 - chosen(step).model);
    token.onkeydown = (event) => {
      const next = place + { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
      if (steps[next]) (event.preventDefault(), explain(next));
    };
    story.append(token);
  }

  async function write(kept = []) {
    if (writing) return;
    [writing, steps, prompt] = [true, [], kept.length ? prompt : values.prompt.trimEnd()];
    story.replaceChildren(make("b", {}, prompt));
    rivals.replaceChildren();
    kept.forEach(add);
    if (kept.length) story.lastChild.focus();
    status.textContent = python.state === "ready" ? "Writing…" : "Python is loading…";
    const request = { do: "write", ...values, prompt, kept: kept.map(({ id }) => id), seed: Math.floor(Math.random() * 1e9) };
    const advice = "The stronger a token’s colour, the less the model expected it. Click one to see what else it could have been.";
    const onPart = (part) => (part.stopped ? (status.textContent = `${part.stopped} ${advice}`) : add(part));
    await ask(request, { onPart }).catch((error) => (status.textContent = `It could not write. ${error.message}`));
    writing = false;
  }

  fieldset.append(button("Write a story", () => write()));
  fieldset.querySelector("input").addEventListener("keydown", (event) => event.key === "Enter" && write());
  return make("div", { className: "lm-writer mathjax_ignore" }, fieldset, story, status, rivals);
}
