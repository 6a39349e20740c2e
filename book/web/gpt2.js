// GPT-2's files, for the labs that run it: chosen from this computer, or downloaded from the hub when that is asked for.
// Python finds them in a folder that has the model's name, so a lab's code is the same as in its notebook.
import { chooser, files } from "./files.js";
import { button, make, page } from "./page.js";

const MODEL = "openai-community/gpt2";
const HUB = `https://huggingface.co/${MODEL}/resolve/607a30d783dfa663caf39e06633721c8d4cfcd7e/`;
const CACHE = "lmcourse/gpt2";
const WEIGHTS = "model.safetensors";
const BYTES = { "config.json": 665, "tokenizer.json": 1_355_256, [WEIGHTS]: 548_105_171 };

const inMB = (bytes) => (bytes < 1e5 ? `${bytes} bytes` : `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`);
const sizeOf = (names) => names.reduce((sum, name) => sum + BYTES[name], 0);
const missing = () => page.gpt2.filter((name) => !files.has(`${MODEL}/${name}`));
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
let [panel, recalled] = [null, null];

// Which of GPT-2's files this is, by what it holds, since a browser may have saved it under another name.
async function roleOf(file, called) {
  const start = await file.slice(0, 9).text();
  if (file.size === BYTES[WEIGHTS] && new Uint8Array(await file.slice(8, 9).arrayBuffer())[0] === 123) return WEIGHTS;
  if (/^\s*</.test(start)) throw new Error(`“${called}” is a web page, and not the file that the page is about.`);
  if (called.includes(".safetensors") || file.size > 1e7) {
    const sizes = `“${called}” has ${file.size.toLocaleString("en-GB")} bytes, and GPT-2's ${WEIGHTS} has 548,105,171`;
    throw new Error(`${sizes}. It is cut short, or it is another file.`);
  }
  const read = await file.text().then(JSON.parse).catch(() => null);
  if (read?.model_type === "gpt2" && read.n_layer === 12 && read.n_embd === 768) return "config.json";
  if (Object.keys(read?.model?.vocab ?? {}).length === 50_257) return "tokenizer.json";
  throw new Error(`“${called}” ${read ? "is not one of the files that are needed from" : "is damaged, or is no file of"} ${MODEL}.`);
}

async function download(name, signal, onBytes) {
  const response = await fetch(HUB + name, { signal, referrerPolicy: "no-referrer", cache: "no-store" });
  if (!response.ok) throw new Error(`the hub gave ${response.status}`);
  const counter = new TransformStream({ transform: (chunk, next) => (onBytes(chunk.length), next.enqueue(chunk)) });
  const blob = await new Response(response.body.pipeThrough(counter)).blob();
  if (blob.size !== BYTES[name]) throw new Error(`${inMB(blob.size)} came, of ${inMB(BYTES[name])}`);
  return blob;
}

// A browser may refuse to keep anything, as it does in some private windows and on a host without HTTPS.
async function withCache(work) {
  try {
    return await work(await caches.open(CACHE));
  } catch {
    return null;
  }
}

export function gpt2Panel() {
  const [state, trouble] = [make("p", { role: "status" }), make("p", { className: "lm-error", role: "alert" })];
  const bar = make("progress", { hidden: true, ariaLabel: "The download" });
  const fetchButton = button("", (event) => (stopper ? event.detail < 2 && stopper.abort() : fetchAll()));
  const [chooseButton, input] = chooser("Choose the files", choose);
  const forget = button("Remove the download", async () => (await caches.delete(CACHE), (isKept = false), follow()));
  let [stopper, isKept] = [null, false];

  function follow() {
    const names = missing();
    const memory = names.includes(WEIGHTS) ? " Running it takes about 1.5 GB of memory." : "";
    const lasts = isKept ? "This browser keeps what it has downloaded." : "They stay until you leave this page.";
    state.textContent = names.length
      ? `To run the cells here, the page needs GPT-2's ${listed(names)}. Download from Hugging Face, or choose your own copy.${memory}`
      : `GPT-2's files are ready, so the cells below can run. ${lasts}`;
    fetchButton.textContent = stopper ? "Stop the download" : `Download ${inMB(sizeOf(names))} from huggingface.co`;
    [fetchButton.hidden, chooseButton.hidden, forget.hidden, bar.hidden] = [!names.length, !names.length, !isKept, !stopper];
  }

  async function choose(chosen) {
    const faults = [];
    for (const file of chosen) {
      await roleOf(file, file.name).then((name) => files.set(`${MODEL}/${name}`, file), (error) => faults.push(error.message));
    }
    trouble.textContent = missing().length ? faults.join(" ") : ""; // The rest of a whole folder does no harm.
    follow();
  }

  async function fetchAll() {
    [stopper, trouble.textContent] = [new AbortController(), ""];
    Object.assign(bar, { max: sizeOf(missing()), value: 0 });
    follow();
    for (const name of missing()) {
      try {
        const blob = await download(name, stopper.signal, (bytes) => (bar.value += bytes));
        await roleOf(blob, name);
        isKept = (await withCache((cache) => cache.put(HUB + name, new Response(blob)).then(() => true))) ?? false;
        files.set(`${MODEL}/${name}`, blob);
      } catch (error) {
        const advice = "Check the network and the free space on the disk, and try again. Or fetch it some other way, and choose it here.";
        if (!stopper.signal.aborted) trouble.textContent = `The download of ${name} broke off (${error.message}). ${advice}`;
        break;
      }
    }
    stopper = null;
    follow();
  }

  recalled = withCache(async (cache) => {
    for (const name of page.gpt2) {
      const blob = await (await cache.match(HUB + name))?.blob();
      if (blob?.size === BYTES[name]) [isKept] = [true, files.set(`${MODEL}/${name}`, blob)];
    }
  }).then(follow);
  follow();
  const buttons = make("div", { className: "lm-bar" }, fetchButton, chooseButton, input, forget, bar);
  return (panel = make("div", { className: "lm-gpt2", role: "group", ariaLabel: "GPT-2's files" }, state, buttons, trouble));
}

// What to say in place of running a cell, if this page still lacks some of the files.
export async function lackOfGpt2() {
  await recalled;
  if (!missing().length) return null;
  const goThere = () => (panel.scrollIntoView({ block: "center" }), panel.querySelector("button").focus());
  return [`This needs GPT-2's ${listed(missing())} first. `, button("Get the files", goThere)];
}
