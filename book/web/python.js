// The page's side of a worker. Jobs run one at a time.
import { assets } from "./page.js";

export class Stopped extends Error {}
export class Crashed extends Error {}
export class Unavailable extends Error {}

const START_SECONDS = 300;
const GRACE_SECONDS = 4; // For a job to notice that it is to stop. After that, Python is started afresh.

function newPython() {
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
        if ("part" in data) onPart?.(data.part);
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
      // A busy worker takes no message, and shared memory needs headers that a static host does not send.
      // So the job goes on for as long as the worker can read this address.
      const goOn = (seconds || onStart) && URL.createObjectURL(new Blob());
      const [killer, timers] = [new AbortController(), []];
      let isStopped = false;
      function stop() {
        isStopped = true;
        URL.revokeObjectURL(goOn);
        timers.push(setTimeout(() => killer.abort(), 1000 * GRACE_SECONDS));
      }
      if (seconds) timers.push(setTimeout(stop, 1000 * seconds));
      onStart?.(stop);
      try {
        return await exchange({ ...request, goOn }, killer.signal, onPart);
      } catch (error) {
        const afresh = error instanceof Stopped || error instanceof Crashed;
        if (afresh) start();
        throw isStopped ? Object.assign(new Stopped("It was stopped."), { afresh }) : error;
      } finally {
        timers.forEach(clearTimeout);
        if (goOn) URL.revokeObjectURL(goOn);
      }
    });
    queue = job.catch(() => {});
    return job;
  }

  return { python, start, ask };
}

const first = newPython(); // It holds the cells' variables.
export const { python, start } = first;

let second;

// Another Python, for work that must not wait for the first, or must not put its variables at risk.
export function secondPython() {
  if (!second || second.python.state === "failed") (second = newPython()).start();
  return second;
}

let [runs, lastRun] = [0, Promise.resolve()];

// `work` is given the first Python's `ask`, once all earlier work with the cells has ended.
export function inTurn(work) {
  runs += 1;
  const run = lastRun.then(() => work(first.ask)).finally(() => (runs -= 1));
  lastRun = run.catch(() => {});
  return run;
}

// While a cell is long at work, figures and checks go to the second Python.
export async function ask(request, options) {
  if (runs) await Promise.race([lastRun, new Promise((resolve) => setTimeout(resolve, 700))]);
  return (runs && python.state === "ready" && !request.held ? secondPython() : first).ask(request, options);
}
