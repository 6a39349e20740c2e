// Looking into a failed check. It has a Python of its own, since an edit that it tries may never end.
import { newPython } from "./python.js";

const SECONDS = 6;
let tutor;

// Called as soon as a learner turns to an answer, so that it has loaded by their first check.
export function wakeTutor() {
  if (tutor && tutor.python.state !== "failed") return;
  (tutor = newPython()).start();
  tutor.ask({ do: "diagnose" }).catch(() => {});
}

// The verdict's box with what was found, or null. If the work is cut short, the last finding counts.
export async function lookInto(failure) {
  let html = null;
  wakeTutor();
  await tutor.ask({ do: "diagnose", ...failure }, { seconds: SECONDS, onPart: (part) => (html = part) }).catch(() => {});
  return html;
}
