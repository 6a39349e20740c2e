// The page's side of a worker. Jobs run one at a time. The only way to stop one is to start Python afresh.
import { assets } from "./page.js";

export class Stopped extends Error {}
export class Crashed extends Error {}
export class Unavailable extends Error {}

const START_SECONDS = 300;

export function newPython() {
  // Its `state` is "loading", "ready" or "failed", and it sends "change".
  const python = Object.assign(new EventTarget(), { state: "loading", trouble: "" });
  let worker;
  let started;
  let queue = Promise.resolve();

  function announce(state, trouble = "") {
    Object.assign(python, { state, trouble }).dispatchEvent(new Event("change"));
  }

  function exchange(request, signal, onPart) {
    return new Promise((resolve, reject) => {
      signal.onabort = () => reject(new Stopped("it took too long"));
      worker.onerror = (event) => reject(new Crashed(event.message ?? "its script could not be fetched"));
      worker.onmessage = ({ data }) => {
        if ("part" in data) onPart(data.part);
        else if ("reply" in data) resolve(data.reply);
        else reject(new (data.fatal ? Crashed : Error)(data.error));
      };
      worker.postMessage(request);
    }).finally(() => (signal.onabort = null));
  }

  function start() {
    worker?.terminate();
    announce("loading");
    started = (async () => {
      try {
        if (location.protocol === "file:") {
          throw new Error("a browser will not run it from a file. Serve the book with “lmcourse book --serve”");
        }
        worker = new Worker(new URL(`${COURSE_FOLDER}/worker.js`, assets), { type: "module" });
        await exchange({ runtime: new URL(`${RUNTIME_FOLDER}/`, assets).href }, AbortSignal.timeout(1000 * START_SECONDS));
        announce("ready");
      } catch (error) {
        worker?.terminate();
        announce("failed", `Python could not start: ${error.message}.`);
      }
    })();
  }

  // `seconds` count from when the job begins, and `onStart` is then given a function that stops it.
  function ask(request, { seconds, onStart, onPart } = {}) {
    const job = queue.then(async () => {
      await started;
      if (python.state === "failed") throw new Unavailable(python.trouble);
      const stopper = new AbortController();
      const timer = seconds && setTimeout(() => stopper.abort(), 1000 * seconds);
      onStart?.(() => stopper.abort());
      try {
        return await exchange(request, stopper.signal, onPart);
      } catch (error) {
        if (error instanceof Stopped || error instanceof Crashed) start();
        throw error;
      } finally {
        clearTimeout(timer);
      }
    });
    queue = job.catch(() => {});
    return job;
  }

  return { python, start, ask };
}

export const { python, start, ask } = newPython();
