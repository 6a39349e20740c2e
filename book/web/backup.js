// The learner's controls for keeping their work safe, and for moving it.
export function liveBackup(article) {}
