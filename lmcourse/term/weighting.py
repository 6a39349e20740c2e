"""The rule by which a term's assignments make one total."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment


@dataclass
class Rule:
    weights: dict[str, float] = field(default_factory=dict)
    drop_lowest: int = 0
    keep: dict[str, bool] = field(default_factory=dict)  # Where the teacher has said whether it may be dropped.

    @property
    def is_equal(self) -> bool:
        """Leaving some out with a weight of 0 says nothing of the others."""
        return not any(self.weights.values())

    def weight_of(self, assignment: Assignment) -> float | None:
        return self.weights.get(assignment.name, 1 if self.is_equal else None)

    def keeps(self, assignment: Assignment) -> bool:
        return self.keep.get(assignment.name, assignment.exam)

    def in_words(self, assignments: Sequence[Assignment]) -> str:
        if self.is_equal:
            said = ["Each assignment counts equally, as a percentage of its points."]
        else:
            weights = {each.name: weight for each in assignments if (weight := self.weight_of(each))}
            shares = (f"{name} {x:g} ({x / sum(weights.values()):.1%})" for name, x in weights.items())
            said = [f"The weights are {', '.join(shares)}."]
        if left_out := [each.name for each in assignments if self.weight_of(each) == 0]:
            said.append(f"Left out, with a weight of 0: {', '.join(left_out)}.")
        if self.drop_lowest:
            which = "one that lowers" if self.drop_lowest == 1 else f"{self.drop_lowest} that lower"
            kept = " or ".join(each.name for each in assignments if self.keeps(each))
            exception = f", but never {kept}" if kept else ""
            said.append(f"For each student, drop the {which} the total most{exception}.")
        else:
            said.append("None is dropped.")
        said.append("Late penalties are taken, missing work counts 0 once it is due, and excused work is left out.")
        return " ".join(said)


def read_weights(typed: Sequence[str]) -> list[tuple[str, float]]:
    found = []
    for text in typed:
        name, _, figure = text.partition("=")
        try:
            weight = float(figure.strip().removesuffix("%"))
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise CourseError(f"--weight {text!r} is not a name and a number of 0 or more, as in week-3=30 or exam=2.5")
        found.append((name.strip(), weight))
    if len({"%" in text for text, (_, weight) in zip(typed, found, strict=True) if weight}) > 1:
        raise CourseError("some weights have a % and some do not: write them all in the same way")
    return found


def best_mean(
    marks: Mapping[str, tuple[float, float]], may_drop: Collection[str], most: int
) -> tuple[float, list[str]]:
    """The highest weighted mean that dropping up to `most` can give, and those dropped. Each is (percent, weight).

    A mark pulls the mean down by its weight times its distance below it. Dropping those that pull hardest raises the
    mean, which may change who they are, so this goes round until it rises no more (Dinkelbach's method).
    """
    exact = {name: (Fraction(percent), Fraction(weight)) for name, (percent, weight) in marks.items()}

    def mean_without(names: Collection[str]) -> Fraction:
        rest = [mark for name, mark in exact.items() if name not in names]
        return Fraction(sum(percent * weight for percent, weight in rest), sum(weight for _, weight in rest))

    dropped: list[str] = []
    while True:
        mean = mean_without(dropped)
        pulls = {name: (percent - mean) * weight for name, (percent, weight) in exact.items() if name in may_drop}
        worst = sorted((name for name in pulls if pulls[name] < 0), key=pulls.__getitem__)[:most]
        if mean_without(worst) <= mean:
            return float(mean), dropped
        dropped = worst
