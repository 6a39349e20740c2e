// Looking into a failed check. The second Python does it, since an edit that it tries may never end.
import { secondPython } from "./python.js";

const SECONDS = 6;
let isAwake = false;

// Called as soon as a learner turns to an answer, so that it has loaded by their first check.
export function wakeTutor() {
  if (isAwake) return;
  isAwake = true;
  secondPython().ask({ do: "diagnose" }).catch(() => (isAwake = false));
}

// The verdict's box with what was found, or null. If the work is cut short, the last finding counts.
export async function lookInto(failure) {
  let html = null;
  const options = { seconds: SECONDS, onPart: (part) => (html = part) };
  await secondPython().ask({ do: "diagnose", ...failure }, options).catch(() => {});
  return html;
}
