// When two spellings are the same word, for the search page. `Stemmer` and `stopwords` are Sphinx's (language_data.js).
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[-–_@][\p{L}\p{M}\p{N}]+)*/gu; // A word, or several that are joined: top-p.
const IDLE_WORDS = new Set([...stopwords, ..."an can do does explain how i me my s what when where which why work works".split(" ")]);

// British to American. The book and the query both pass through these, so it does no harm that they also change "noise".
const SPELLINGS = [
  [/(?<=..[iy])s(?=e|ing|a)/g, "z"],
  [/(?<=...)our/g, "or"],
  [/(?<=..[bt])r(?:e|(?=ed|ing))(?=s?$|ed|ing)/, "er"],
  [/ll(?=ed|ing|er)/, "l"],
  [/(?<=...)ogue/, "og"],
  [/(?<=defen|licen|offen|practi)[sz]/, "c"],
  [/(?<=learn|spel|spoil|burn)t$/, "ed"],
  ...Object.entries({ grey: "gray", maths: "math", programme: "program", judgement: "judgment", artefact: "artifact", sceptic: "skeptic" }),
];

const IZE_ENDING = /(?<=...iz)(?:e|ed|er|ing|ation)s?$/; // Left to itself, the stemmer makes "token" of "tokenizer".

const stemmer = new Stemmer();
const roots = new Map();

// Without case, accents, spaces or hyphens, and as an American would spell it.
function spellingOf(words) {
  const american = (word) => SPELLINGS.reduce((spelt, rule) => spelt.replace(...rule), word);
  return (words.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").match(WORD) ?? []).map(american).join("");
}

// What the forms of a word share: "Tokenisers" and "tokenizer" have one root, and so have "n-grams" and "ngram".
function rootOf(word) {
  if (!roots.has(word)) roots.set(word, stemmer.stemWord(spellingOf(word).replace(IZE_ENDING, "")));
  return roots.get(word);
}

// The root of each word in a text. A compound gives its own, and those of its parts.
function rootsIn(text) {
  return (text.match(COMPOUND) ?? []).flatMap((whole) => [...new Set([whole, ...whole.match(WORD)])].map(rootOf));
}
