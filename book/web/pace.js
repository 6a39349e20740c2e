// How many times as long cells take here as the book expects. It is learnt from those that have run.
const KEY = "lmcourse/pace";

export function pace() {
  try {
    return Number(localStorage.getItem(KEY)) || 1;
  } catch {
    return 1; // Storage is turned off.
  }
}

// One odd run, as when a laptop sleeps, can move it only so far.
export function notePace(took, expected) {
  const change = Math.min(Math.max(took / (expected * pace()), 1 / 4), 4);
  try {
    localStorage.setItem(KEY, pace() * Math.sqrt(change));
  } catch {}
}
