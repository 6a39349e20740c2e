// Fits each slide to the window and its body to the slide, and turns the slides by keyboard.
const slides = [...document.querySelectorAll(".slide")];
const MOST_ZOOM = 1.43; // A picture then fills the width that slides.css leaves beside the controls.
const TURNS = { PageDown: 1, PageUp: -1 };
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
let held = false; // Whether a mouse button or a finger is down.

function fitWords(body) {
  const room = body.parentElement;
  let zoom = body.closest(".title, .plot") ? 1 : 1.2;
  do body.style.zoom = zoom;
  while ((room.scrollHeight > room.clientHeight + 1 || room.scrollWidth > room.clientWidth + 1) && (zoom -= 0.05) > 0.4);
}

// A picture keeps its scale while a control is held. If it has outgrown the slide, it then shrinks, and stays so.
function fitPicture(body) {
  if (held) return;
  const room = body.parentElement.clientHeight;
  const zoom = body.style.getPropertyValue("--fit") || MOST_ZOOM;
  const height = body.querySelector(".lm-figure").scrollHeight;
  body.style.setProperty("--room", `${room}px`);
  body.style.setProperty("--fit", height * zoom > room + 1 ? room / (height + 4) : zoom);
}

// Formulas and plots arrive late, and change a body's size.
const watcher = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => fitWords(target))));
document.querySelectorAll(".slide:not(.figure) .body").forEach((body) => watcher.observe(body));

const figures = [...document.querySelectorAll(".slide.figure .body")];
for (const body of figures) {
  new MutationObserver(() => fitPicture(body)).observe(body, { childList: true, subtree: true });
  fitPicture(body);
}

const scale = () => document.body.style.setProperty("--scale", Math.min(document.body.clientWidth / 1280, innerHeight / 720));
addEventListener("resize", scale);
scale();

addEventListener("pointerdown", () => ((held = true), document.body.classList.add("pointing")));
// A menu that opens takes the pointer's release with it, so its choice counts as one.
for (const release of ["pointerup", "pointercancel", "change"]) {
  addEventListener(release, () => ((held = false), figures.forEach(fitPicture)));
}

// A control that was reached with Tab has the arrow keys until Escape. One that was clicked does not, unless it is for typing.
const hasArrows = (target) => target.matches('[type="text"], body:not(.pointing) :is(input, select, audio)');

addEventListener("keydown", (event) => {
  if (event.key === "Tab") document.body.classList.remove("pointing");
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const move = { ...TURNS, ...(hasArrows(event.target) ? { Escape: 0 } : ARROWS) }[event.key];
  if (move === undefined) return;
  event.preventDefault();
  const showing = slides.findIndex((slide) => slide.getBoundingClientRect().bottom > innerHeight / 2);
  const next = slides[showing + move] ?? slides[showing];
  next.focus({ preventScroll: true }); // Tab then goes on from this slide.
  next.scrollIntoView({ block: "center" });
});
