// Under an exercise: a Borrow button for each that it waits on, and a way to give back what is borrowed.
import { answers, isBorrowed, setBorrowed } from "./answers.js";
import { button, make, page } from "./page.js";

// `onPress` is told whether the button borrowed something, or gave it back.
export function loansUnder({ id, buildsOn }, onPress) {
  const element = make("div");
  let offers = [];

  function rowFor(other) {
    const { title } = page.exercises.find((exercise) => exercise.id === other);
    const press = (borrowed) => () => (setBorrowed(other, borrowed), onPress(borrowed));
    const words = other === id ? "Borrowed. It earns no mark until your own passes." : `This uses the course’s “${title}”.`;
    const giveBack = Object.assign(button("Give it back", press(false)), { ariaLabel: `Give it back: “${title}”` });
    const offer = make("p", { className: "lm-loan" }, button(`Borrow “${title}”`, press(true)));
    const held = make("p", { className: "lm-loan" }, make("span", {}, words), giveBack);
    element.append(offer, held);
    return () => ([offer.hidden, held.hidden] = [isBorrowed(other) || !offers.includes(other), !isBorrowed(other)]);
  }

  const isBuiltOn = page.exercises.some((exercise) => exercise.buildsOn.includes(id));
  const rows = [...(isBuiltOn ? [id] : []), ...buildsOn].map(rowFor);
  const follow = () => rows.forEach((update) => update());
  answers.addEventListener("change", follow);
  follow();
  return { element, offer: (ids) => ((offers = ids), follow()) };
}
