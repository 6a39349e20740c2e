"""Marking many papers. Workers give verdicts, and this process alone writes them down."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from lmcourse.errors import CourseError
from lmcourse.exercises.verdict import PASSED, Verdict
from lmcourse.grading.extract import Answer
from lmcourse.grading.marking import Work
from lmcourse.grading.runner import require_working
from lmcourse.grading.sandbox import Bubblewrap, Unconfined
from lmcourse.grading.trials import Question
from lmcourse.term import formgrader, gradebook, pools
from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen
from lmcourse.term.ownership import Owners
from lmcourse.term.paper import Paper, Scheme
from lmcourse.term.results import Result

Marked = tuple[Paper, Result]
Progress = Callable[[Iterable[Marked], int], Iterable[Marked]]


@dataclass(frozen=True)
class Machines:
    sandbox: bool = True
    scheduler: str | None = None


@dataclass
class Batch:
    pool: Executor
    depth: int  # How many papers to keep in the pool's queue.
    sandbox: Unconfined
    answers_run: int = 0

    def scheme(self, folder: ClassFolder, assignment: Assignment, frozen: Sequence[Frozen]) -> Scheme:
        """Cases may use the course's code, so after an upgrade the solutions are tried on them first."""
        jobs = []
        for each in (each for each in frozen if each.code != pools.code_version()):
            answers = {record.id: Answer(each.references[record.id], []) for record in each.sheet.automatic}
            jobs.append(
                self._submit(Work([Question(x, answers[x.id], each.hidden[x.id]) for x in each.sheet.automatic]))
            )
        unsound = {name for job in jobs for name, verdict in _verdicts(job).items() if verdict.status != PASSED}
        return Scheme(assignment, frozen, Owners(folder, assignment), unsound)

    def marked(self, papers: Iterable[Paper]) -> Iterator[Marked]:
        queue: deque[tuple[Paper, list[Future[dict[str, Verdict]]]]] = deque()

        def finished(keep: int) -> Iterator[Marked]:
            while len(queue) > keep:
                paper, jobs = queue.popleft()
                yield paper, paper.result(map(_verdicts, jobs))

        for paper in papers:
            self.answers_run += sum(bool(each.answer.program) for work in paper.works for each in work.waiting)
            queue.append((paper, [self._submit(work) for work in paper.works]))
            yield from finished(self.depth)
        yield from finished(0)

    def _submit(self, work: Work) -> Future[dict[str, Verdict]]:
        return self.pool.submit(pools.job, work, self.sandbox, pools.code_version())


@contextmanager
def open_batch(machines: Machines, course: Path, *secrets: Path) -> Iterator[Batch]:
    unseen = tuple(path.resolve() for path in (course, course / "solutions", *secrets))
    sandbox = Bubblewrap(unseen) if machines.sandbox else Unconfined()
    if machines.scheduler is None:
        require_working(sandbox)
    with pools.open_pool(machines.scheduler) as (pool, depth):
        yield Batch(pool, depth, sandbox)


def write_down(folder: ClassFolder, book: Gradebook, scheme: Scheme, marked: Iterable[Marked]) -> None:
    """Each result goes last. If the run is killed before that, the next one does all of that paper again."""
    gradebook.add_assignment(book, scheme.assignment.name, scheme.frozen)
    formgrader.prepare(folder)
    for paper, result in marked:
        for attempt, notebook in paper.arrived:
            folder.keep_notebook(result, attempt, notebook)
        gradebook.store(book, folder.people.students[result.author], scheme.assignment, result)
        formgrader.write_notebooks(folder, scheme.frozen, result)
        folder.keep(result)


def _verdicts(job: Future[dict[str, Verdict]]) -> dict[str, Verdict]:
    try:
        return job.result()
    except (CourseError, OSError):
        raise
    except Exception as error:  # Dask has its own errors for a lost worker and a lost scheduler.
        raise CourseError(f"grading stopped ({error!r}). What is done is kept: run the command again") from error
