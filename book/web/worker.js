// Python, off the page's own thread. Each request goes to lmcourse/web/replies.py.
const beside = (name) => new URL(name, import.meta.url);

// When one of its files is missing or damaged, Pyodide only logs it, and then waits for ever. This is rejected at once.
function failureToLoad() {
  let reject;
  const promise = new Promise((_, rejecter) => (reject = rejecter));
  const [plainFetch, plainInstantiate] = [fetch, WebAssembly.instantiateStreaming];
  const fail = (name, cause) => (reject(new Error(`${name} ${cause}`)), promise);
  globalThis.fetch = async (address, options) => {
    const name = String(address).split("/").pop();
    const response = await plainFetch(address, options).catch(() => fail(name, "could not be fetched"));
    return response.ok ? response : fail(name, `gave ${response.status}`);
  };
  WebAssembly.instantiateStreaming = (...parts) =>
    plainInstantiate(...parts).catch((error) => fail("pyodide.asm.wasm", `could not be used (${error.message})`));
  return promise;
}

const download = async (address) => (await fetch(address)).arrayBuffer();

const WEIGHTS = "lmcore/pretrained/stories/model.safetensors";

// Most pages never read this file, so it is downloaded when Python first opens it. Python cannot wait for a promise.
function addLazyFile({ FS, ERRNO_CODES }, path) {
  const file = FS.create(path);
  const usual = file.stream_ops;
  function open() {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
    request.open("GET", beside(path.split("/").pop()), false);
    try {
      request.send();
    } catch {} // With no network, the status is 0.
    if (request.status !== 200) throw new FS.ErrnoError(ERRNO_CODES.EIO);
    file.stream_ops = usual;
    FS.writeFile(path, new Uint8Array(request.response), { canOwn: true });
  }
  file.stream_ops = { ...usual, open };
}

async function start(runtime) {
  const loading = import(`${runtime}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL: runtime }));
  const archives = [new URL("numpy.zip", runtime), beside("course.zip")].map(download);
  const [python, ...libraries] = await Promise.all([loading, ...archives]);
  for (const library of libraries) python.unpackArchive(library, "zip"); // Into the working folder, on the path.
  addLazyFile(python, WEIGHTS);
  return python.pyimport("lmcourse.web.replies").answer;
}

let answer;

onmessage = async ({ data }) => {
  try {
    if (data.runtime) {
      answer = await Promise.race([failureToLoad(), start(data.runtime)]);
      postMessage({ reply: null });
    } else {
      const reply = answer(JSON.stringify(data), (part) => postMessage({ part: JSON.parse(part) }));
      postMessage({ reply: JSON.parse(reply) });
    }
  } catch (error) {
    postMessage({ error: String(error.message).trim().split("\n").pop(), fatal: error.name !== "PythonError" });
  }
};
