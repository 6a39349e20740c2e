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

const LOOK_EVERY = 150; // Milliseconds.
const SIGINT = 2;

// Python reads entry 0 of this between its steps, and takes it for a signal. The page takes `address` away to stop it.
function stopSignal(address) {
  let next = performance.now() + LOOK_EVERY;
  function isThere() {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    try {
      request.send();
    } catch {}
    next = performance.now() + LOOK_EVERY;
    return request.status === 200;
  }
  return {
    get 0() {
      return performance.now() < next || isThere() ? 0 : SIGINT;
    },
    set 0(_) {},
  };
}

// Python reads them where they lie, a piece at a time, so that GPT-2's file is never in memory whole.
function mount({ FS }, files) {
  if (FS.analyzePath("/given").exists) FS.unmount("/given");
  else FS.mkdir("/given");
  const blobs = [...files.values()].map((data, place) => ({ name: String(place), data }));
  FS.mount(FS.filesystems.WORKERFS, { blobs }, "/given");
  return Object.fromEntries([...files.keys()].map((name, place) => [name, `/given/${place}`]));
}

async function start(runtime) {
  const loading = import(`${runtime}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL: runtime }));
  const archives = [new URL("numpy.zip", runtime), beside("course.zip")].map(download);
  const [python, ...libraries] = await Promise.all([loading, ...archives]);
  for (const library of libraries) python.unpackArchive(library, "zip"); // Into the working folder, on the path.
  addLazyFile(python, `${python.FS.cwd()}/${WEIGHTS}`); // A lesson's cells run in another folder.
  const answer = python.pyimport("lmcourse.web.replies").start();
  return ({ goOn, ...request }) => {
    if (request.files) request.files = mount(python, request.files);
    python.setInterruptBuffer(goOn && stopSignal(goOn));
    try {
      return JSON.parse(answer(JSON.stringify(request), (part) => postMessage({ part: JSON.parse(part) })));
    } finally {
      python.setInterruptBuffer(undefined);
    }
  };
}

let answer;

onmessage = async ({ data }) => {
  try {
    if (data.runtime) {
      answer = await Promise.race([failureToLoad(), start(data.runtime)]);
      postMessage({ reply: null });
    } else {
      postMessage({ reply: answer(data) });
    }
  } catch (error) {
    const said = String(error.message).trim().split("\n").pop().replace(/^\S*CourseError: /, "");
    postMessage({ error: said, fatal: error.name !== "PythonError" });
  }
};
