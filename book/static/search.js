// The search page (book/templates/search.html). Each result is a link to a place, and the sentence there that fits best.
const MOST_RESULTS = 40;
const SENTENCE_END = /(?<=[.?!]”?)\s+(?=[A-Z“])/;

// A child that is a string is always text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function highlighted(text, roots) {
  const mark = (word) => (rootsIn(word).some((root) => roots.has(root)) ? element("mark", {}, word) : word);
  const marked = (words) => words.split(new RegExp(`(${COMPOUND.source})`, "u")).map(mark);
  return text.split(FORMULA).flatMap((part, index) => (index % 2 ? element("span", { className: "math" }, part) : marked(part)));
}

// An entry is short, so it is shown whole. Of a section, it is the first sentence or line of code with most of the words.
function snippet({ kind, prose, code }, roots) {
  if (kind === "term" || kind === "name") return highlighted(prose[0] ?? "", roots);
  const sentences = prose.flatMap((paragraph) => paragraph.split(SENTENCE_END));
  const lines = [...sentences, ...code.split("\n")];
  const fits = lines.map((line) => new Set(rootsIn(withoutFormulas(line)).filter((root) => roots.has(root))).size);
  const inProse = Math.max(0, ...fits.slice(0, sentences.length));
  const best = fits.indexOf(inProse || Math.max(...fits));
  const shown = highlighted(lines[best], roots);
  return best < sentences.length ? shown : [element("code", {}, ...shown)];
}

function result(place, roots) {
  const title = place.title === place.page ? place.page : `${place.page} › ${place.title}`;
  return element("li", {}, element("a", { href: place.address }, title), element("p", {}, ...snippet(place, roots)));
}

function summary(query, { found, hasAll }) {
  if (!found.length) return `Nothing in the book matches “${query}”.`;
  const count = `${found.length} ${found.length === 1 ? "place has" : "places have"}`;
  const shown = found.length > MOST_RESULTS ? ` These are the best ${MOST_RESULTS}.` : "";
  return hasAll ? `${count} “${query}”.${shown}` : `No place has every word of “${query}”, but ${count} some.${shown}`;
}

function searchPage(page) {
  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  const field = Object.assign(page.querySelector("input"), { value: query });
  field.focus();
  if (!query) return;
  const answer = search(query, indexOf(PLACES));
  page.querySelector("ul").append(...answer.found.slice(0, MOST_RESULTS).map((place) => result(place, answer.roots)));
  page.querySelector("[role=status]").textContent = summary(query, answer);
}

searchPage(document.querySelector(".bd-search-container"));
