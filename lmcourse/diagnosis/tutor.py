"""All that can be found out about one failing answer, in the order of what it costs."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lmcourse.diagnosis import arguments, habits, watching
from lmcourse.diagnosis.bench import Bench, Endless, Run
from lmcourse.diagnosis.inquiry import Inquiry
from lmcourse.diagnosis.mending import mend
from lmcourse.diagnosis.search import Search
from lmcourse.diagnosis.source import Source, as_written
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.record import Case


def findings(inquiry: Inquiry, define: Callable[[], dict[str, Any]], seconds: float) -> Iterator[Finding | None]:
    """Each takes the place of the one before, so whoever has to stop this process keeps the last that it gave.

    `define` runs the inquiry's program.
    """
    for found in _findings(inquiry, define, time.process_time() + seconds):
        yield found and found._replace(words=as_written(found.words, inquiry["typed"]))


def _findings(inquiry: Inquiry, define: Callable[[], dict[str, Any]], deadline: float) -> Iterator[Finding | None]:
    code, cases = Source("\n".join(inquiry["own"])), [Case(**case) for case in inquiry["cases"]]
    outside = [habits.about_variables(*each) for each in habits.notebook_variables(code, inquiry["variables"])]
    ignored = list(habits.ignored_parameters(code, inquiry["names"]))
    sure = habits.plain_faults(code)
    read = [*outside, *sure, *ignored]
    yield _joined(read)

    bench = Bench(define(), inquiry["all_names"], cases, inquiry["tolerance"])
    is_broken, runs = bench.define(code.text), bench.run_all()
    case, run = cases[inquiry["case"] - 1], runs[inquiry["case"] - 1]
    if is_broken or bench.is_right(case, run):  # What fails in the notebook is not this code, or not this code alone.
        yield _joined(outside)
        return
    facts = [] if outside or sure else list(_facts(code, bench, inquiry["names"], case, run))
    line = 0 if facts or read or isinstance(run.error, Endless) else watching.line_of(run.error)
    where = [Finding("", f"It happens at the line {code.line(line)}.")] if line else []
    yield _joined([*facts, *where, *read])

    is_named = sure or ignored or any(fact.id in ("misspelt", "not-imported") for fact in facts)
    if not is_named and (found := mend(Search(bench, code, runs, inquiry["mistakes"], deadline), inquiry)):
        yield _joined([*facts, *(x for x in where if code.line(line) not in found.words), *outside, found])


def _facts(code: Source, bench: Bench, own_names: Sequence[str], case: Case, run: Run) -> Iterator[Finding]:
    if run.error:
        yield from watching.at_the_error(code, run.error)
    yield from watching.origin_of_nan(code, bench, case, run)
    if not isinstance(run.error, Endless):
        yield from arguments.changed_inputs(bench, own_names, case)
        yield from arguments.one_row_only(bench, own_names, case)


def _joined(found: Sequence[Finding]) -> Finding | None:
    """Under the id of the first that has one."""
    ids, words = [each.id for each in found if each.id], dict.fromkeys(each.words for each in found)
    return Finding("".join(ids[:1]), " ".join(words)) if found else None
