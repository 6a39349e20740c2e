"""An exercise's known mistakes, made two at a time, so that a learner who makes both is told of both."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from lmcourse.authoring.declaration import Mistake
from lmcourse.diagnosis.bench import Bench
from lmcourse.exercises.known_mistakes import is_telling, signature
from lmcourse.exercises.probe import quietly
from lmcourse.exercises.record import Record


def pairs_of(
    record: Record, mistakes: Sequence[Mistake], solution: str, namespace: dict[str, Any]
) -> dict[str, list[int]]:
    """By their signatures. A pair is left out if it raises, or if anything else known gives the same values."""
    bench, found = Bench(namespace, record.all_names, record.visible, record.tolerance), []
    swapping = [(number, mistake) for number, mistake in enumerate(mistakes, start=1) if not mistake.code]
    for (first, one), (second, other) in combinations(swapping, 2):
        if not all(old in one.source(solution) for old in other.swap):
            continue
        with quietly():
            if bench.define(_both(one, other, solution)):
                continue
            runs = [bench.run(case) for case in record.visible]
        outcomes = [run.outcome for run in runs]
        raises = any(
            run.error and not bench.is_right(case, run) for case, run in zip(record.visible, runs, strict=True)
        )
        if not raises and is_telling(record, outcomes):
            found.append((signature(outcomes), [first, second]))
    met = Counter([*(key for key, _ in found), *(signature(mistake.outcomes) for mistake in record.mistakes)])
    return {key: pair for key, pair in found if met[key] == 1}


def _both(one: Mistake, other: Mistake, solution: str) -> str:
    source = one.source(solution)
    for old, new in other.swap.items():
        source = source.replace(old, new)
    return source
