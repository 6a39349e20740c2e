// Which of the book's places (lmcourse/authoring/search.py) answer a query, and in what order.
const FORMULA = /(\\\(.*?\\\))/;
const withoutFormulas = (text) => text.split(FORMULA).filter((_, index) => index % 2 === 0).join(" ");
const phraseOf = (text) => ` ${(text.match(WORD) ?? []).map(rootOf).join(" ")} `;

// Added to a place's score when the whole query is its name. It is a little more if the word's ending is the same too.
const [NAMED, SAME_ENDING] = [{ term: 150, page: 100, section: 30, name: 20 }, 1.2];
// Added when the query is a term that the place teaches, or has in bold, or when its words stand together there.
const [TEACHES, DEFINES, PHRASE] = [60, 12, 4];
// The share of the rest that each kind of place keeps: lmcore's entries should not crowd out the lessons.
const SHARE = { term: 1, page: 1, section: 1, name: 0.45 };
// What one word counts for, by where it stands. A word that only begins as the query's does counts for a share of that.
const [IN_TITLE, IN_BOLD, IN_PROSE, IN_CODE, BEGINNING] = [6, 3, 1, 0.2, 0.3];

function counted(place) {
  const counts = new Map();
  const prose = withoutFormulas(place.prose.join("\n"));
  const parts = [[place.title, IN_TITLE], [place.defines.join(" "), IN_BOLD], [prose, IN_PROSE], [place.code, IN_CODE]];
  for (const [text, weight] of parts) {
    for (const root of rootsIn(text)) counts.set(root, (counts.get(root) ?? 0) + weight);
  }
  return { place, counts, prose, names: namesOf(place) };
}

// A term also goes by its other name, and lmcore.bpe.learn_merges by bpe.learn_merges and learn_merges.
function namesOf({ kind, title, defines }) {
  if (kind === "name") return title.split(".").map((_, start, parts) => parts.slice(start).join("."));
  return kind === "term" ? [title, ...defines] : [title];
}

// Each word of a query that counts, as the roots that would match it, and what each is worth.
function wantedBy(query, vocabulary) {
  const typed = query.match(COMPOUND) ?? [];
  const telling = typed.filter((word) => !IDLE_WORDS.has(word.toLowerCase()));
  // A compound that the book never joins is looked for as its parts.
  const words = (telling.length ? telling : typed).flatMap((word) => (vocabulary.has(rootOf(word)) ? word : word.match(WORD)));
  const matches = words.map(rootOf).map((root) => {
    const longer = root.length < 4 ? [] : [...vocabulary].filter((other) => other.startsWith(root));
    return new Map([...longer.map((other) => [other, BEGINNING]), [root, 1]]);
  });
  return { words, matches };
}

function indexOf(places) {
  const all = places.map(counted);
  const vocabulary = new Set(all.flatMap(({ counts }) => [...counts.keys()]));
  return { all, vocabulary, meanSize: all.reduce((sum, { counts }) => sum + counts.size, 0) / all.length };
}

// For each place, how much of one word it has, by BM25: a rare word counts for more, and a repeat for less and less.
function relevances(match, { all, meanSize }) {
  const hits = all.map(({ counts }) => [...match].reduce((sum, [root, worth]) => sum + worth * (counts.get(root) ?? 0), 0));
  const rarity = Math.log(1 + all.length / (1 + hits.filter(Boolean).length));
  return all.map(({ counts }, at) => (2 * rarity * hits[at]) / (hits[at] + 1 + counts.size / meanSize));
}

// The places that have every word of the query or, failing that, those that have any. `roots` are those to highlight.
function search(query, index) {
  const { words, matches } = wantedBy(query, index.vocabulary);
  const wholes = new Set([query, words.join(" ")].map(rootOf).filter(Boolean)); // "Layer norm" is "LayerNorm".
  const isQuery = (name) => wholes.has(rootOf(name));
  const likeness = (name) => (!isQuery(name) ? 0 : spellingOf(name) === spellingOf(query) ? SAME_ENDING : 1);
  const taughtAt = index.all.filter(({ place, names }) => place.see && names.some(isQuery)).map(({ place }) => place.see);
  const byWord = matches.map((match) => relevances(match, index));

  const scored = index.all.map(({ place, counts, prose, names }, at) => {
    const named = NAMED[place.kind] * Math.max(...names.map(likeness));
    const bonus = Math.max(named, TEACHES * taughtAt.includes(place.address)) + DEFINES * place.defines.some(isQuery);
    const hasAll = bonus > 0 || [...wholes].some((whole) => counts.has(whole)) || byWord.every((each) => each[at]);
    const together = hasAll && words.length > 1 && phraseOf(`${place.title} ${prose}`).includes(phraseOf(words.join(" ")));
    const relevance = byWord.reduce((sum, each) => sum + each[at], PHRASE * together);
    return { place, hasAll, score: bonus + SHARE[place.kind] * relevance };
  });
  const found = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const complete = found.filter(({ hasAll }) => hasAll);
  return {
    found: (complete.length ? complete : found).map(({ place }) => place),
    hasAll: complete.length > 0,
    roots: new Set([...wholes, ...matches.flatMap((match) => [...match.keys()])]),
  };
}
