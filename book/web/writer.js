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
const idsOf = (items) => items.map(({ id }) => id);

export function storyWriter() {
  const { fieldset, values } = controlsFor(CONTROLS, followSettings);
  const story = make("div", { className: "lm-story", role: "group", ariaLabel: "The story. Arrow keys move between tokens." });
  const rivals = make("div", { className: "lm-rivals", role: "group", ariaLabel: "What else the token could have been" });
  const status = make("div", { className: "lm-status", role: "status" });
  const tokens = () => [...story.querySelectorAll(":scope > span")];
  let [prompt, steps, writing] = ["", [], false];
  let [opened, asking, stale] = [null, false, false]; // `opened` has the token's `place`, and the `cells` for its chances.

  function close() {
    if (!opened) return;
    Object.assign(tokens()[opened.place], { ariaPressed: false }).focus();
    rivals.remove();
    opened = null;
  }

  function explain(place) {
    const step = steps[place];
    const cells = step.rivals.map(() => make("td", {}, "…"));
    const rows = step.rivals.map((rival, index) => {
      const take = button(visible(rival.text), () => write([...steps.slice(0, place), { ...step, id: rival.id }]));
      const meter = make("meter", { value: rival.model, ariaHidden: "true" });
      take.disabled = rival.id === step.end;
      const row = [make("td", {}, take), make("td", {}, meter, percent(rival.model)), cells[index]];
      return make("tr", { className: rival.id === step.id ? "lm-chosen" : "" }, ...row);
    });
    const heads = ["Token", "The model gave it", "With your settings"].map((head) => make("th", {}, head));
    const advice = make("p", {}, "Choose another token, and the story goes on from there.", button("Close", close));
    rivals.replaceChildren(make("table", {}, make("tr", {}, ...heads), ...rows), advice);
    tokens().forEach((token, index) => Object.assign(token, { tabIndex: index === place ? 0 : -1, ariaPressed: index === place }));
    tokens()[place].after(rivals);
    tokens()[place].focus({ preventScroll: true });
    rivals.scrollIntoView({ block: "nearest" });
    opened = { place, cells };
    followSettings();
  }

  // While Python works out one set of chances, only the last of the moves since is remembered.
  async function followSettings() {
    stale = true;
    if (asking) return;
    [asking, rivals.ariaBusy] = [true, "true"];
    while (stale && opened) {
      stale = false;
      const { place, cells } = opened;
      const request = { do: "chances", ...values, prompt, kept: idsOf(steps.slice(0, place)), rivals: idsOf(steps[place].rivals) };
      try {
        (await ask(request)).forEach((chance, index) => (cells[index].textContent = chance ? percent(chance) : "ruled out"));
      } catch (error) {
        cells.forEach((cell) => (cell.textContent = "unknown"));
        status.textContent = `The chances could not be worked out. ${error.message}`;
      }
    }
    [asking, rivals.ariaBusy] = [false, "false"];
  }

  function add(step) {
    const place = steps.push(step) - 1;
    const token = make("span", { role: "button", tabIndex: place ? -1 : 0 }, chosen(step).text);
    token.onclick = () => (opened?.place === place ? close() : explain(place));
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
    [writing, opened, steps, prompt] = [true, null, [], kept.length ? prompt : values.prompt.trimEnd()];
    story.replaceChildren(make("b", {}, prompt));
    kept.forEach(add);
    if (kept.length) story.lastChild.focus();
    status.textContent = python.state === "ready" ? "Writing…" : "Python is loading…";
    const request = { do: "write", ...values, prompt, kept: idsOf(kept), seed: Math.floor(Math.random() * 1e9) };
    const advice = "The stronger a token’s colour, the less the model expected it. Click one to see what else it could have been.";
    const onPart = (part) => (part.stopped ? (status.textContent = `${part.stopped} ${advice}`) : add(part));
    await ask(request, { onPart }).catch((error) => (status.textContent = `It could not write. ${error.message}`));
    writing = false;
  }

  story.addEventListener("keydown", (event) => event.key === "Escape" && close());
  fieldset.append(button("Write a story", () => write()));
  fieldset.querySelector("input").addEventListener("keydown", (event) => event.key === "Enter" && write());
  return make("div", { className: "lm-writer mathjax_ignore" }, fieldset, story, status);
}
