"""Marking many students' work. Workers give verdicts, and this process alone writes them down."""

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
from lmcourse.grading.sandbox import Bubblewrap, Confinement, Unconfined
from lmcourse.grading.trials import Question
from lmcourse.term import formgrader, gradebook, pools
from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen
from lmcourse.term.notebook_ids import IdChecker
from lmcourse.term.results import Result
from lmcourse.term.student_work import MarkingScheme, StudentWork

Marked = tuple[StudentWork, Result]
Progress = Callable[[Iterable[Marked], int], Iterable[Marked]]


@dataclass(frozen=True)
class Machines:
    sandbox: bool = True
    scheduler: str | None = None


@dataclass
class Batch:
    pool: Executor
    depth: int  # How many students' work to keep in the pool's queue.
    sandbox: Confinement
    answers_run: int = 0

    def scheme(self, folder: ClassFolder, assignment: Assignment, frozen: Sequence[Frozen]) -> MarkingScheme:
        """Cases may use the course's code, so after an upgrade the solutions are tried on them first."""
        jobs = []
        for each in (each for each in frozen if each.code != pools.code_version()):
            answers = {record.id: Answer(each.references[record.id], []) for record in each.sheet.automatic}
            jobs.append(
                self._submit(Work([Question(x, answers[x.id], each.hidden[x.id]) for x in each.sheet.automatic]))
            )
        unsound = {name for job in jobs for name, verdict in _verdicts(job).items() if verdict.status != PASSED}
        return MarkingScheme(assignment, frozen, IdChecker(folder, assignment), unsound)

    def marked(self, submitted: Iterable[StudentWork]) -> Iterator[Marked]:
        queue: deque[tuple[StudentWork, list[Future[dict[str, Verdict]]]]] = deque()

        def finished(keep: int) -> Iterator[Marked]:
            while len(queue) > keep:
                student_work, jobs = queue.popleft()
                yield student_work, student_work.result(map(_verdicts, jobs))

        for student_work in submitted:
            self.answers_run += sum(bool(each.answer.program) for work in student_work.to_run for each in work.waiting)
            queue.append((student_work, [self._submit(work) for work in student_work.to_run]))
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


def write_down(folder: ClassFolder, book: Gradebook, scheme: MarkingScheme, marked: Iterable[Marked]) -> None:
    """Each result goes last. If the run is killed before that, the next one does all of that student's work again."""
    gradebook.add_assignment(book, scheme.assignment.name, scheme.frozen)
    formgrader.prepare(folder)
    for student_work, result in marked:
        for attempt, notebook in student_work.arrived:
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
