"""`lmcourse grade`: from a download to every student's grade."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lmcourse.authoring.lesson import lesson_paths, read_lesson
from lmcourse.authoring.recording import outline_lesson
from lmcourse.errors import CourseError
from lmcourse.exercises.record import Record, Sheet
from lmcourse.grading.student_files import survey
from lmcourse.material import chapter_named
from lmcourse.term import gradebook, migration
from lmcourse.term.assignments import Assignment, find_assignment
from lmcourse.term.batch import Machines, Progress, open_batch, write_down
from lmcourse.term.feedback_and_reports import write_feedback_and_reports
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen, differences, freeze, kept
from lmcourse.term.inbox import open_download
from lmcourse.term.opening import open_class
from lmcourse.term.owners import author_of, identify
from lmcourse.term.results import MISSING, NEEDS_REVIEW, Result
from lmcourse.term.routing import Router
from lmcourse.term.sources import record_chapter
from lmcourse.term.student_grades import StudentGrade
from lmcourse.term.student_work import Delivery, MarkingScheme, StudentWork


@dataclass(frozen=True)
class Options:
    assignments: Sequence[str] = ()  # By default, all that were handed in.
    machines: Machines = field(default_factory=Machines)
    afresh: bool = False


@dataclass
class Summary:
    grades: list[StudentGrade]
    answers_run: int
    remarks: list[str]


def grade(submissions: Path, class_folder: Path, course: Path, options: Options, progress: Progress) -> Summary:
    if class_folder.resolve() == submissions.resolve():
        raise CourseError("--class must be another folder than the submissions")
    with open_batch(options.machines, course, class_folder, submissions) as batch, open_class(class_folder) as folder:
        sheets = _known_sheets(folder, course)
        chapters = {sheet.chapter for sheet in sheets}
        download = open_download(submissions, {*chapters, *folder.assignments}, class_folder.resolve(), folder.people)
        hand_ins = [survey(parcel.files, sheets) for parcel in download.parcels]
        router, remarks, touched = Router(folder.assignments, chapters), download.remarks, set()
        names = sorted({_named(name, folder, chapters) for name in options.assignments})
        names = names or router.choose(hand_ins, download.from_lms)
        if download.from_lms and len(names) > 1:
            raise CourseError(f"an LMS's download is one assignment: name only {' or '.join(names)}")
        frozen = {name: _frozen(folder, name, course, remarks) for name in names}
        owners = identify(download.parcels, folder.people, folder.assignments[names[0]])
        with gradebook.open_gradebook(folder.gradebook) as book:
            for name in names:
                assignment, deliveries = folder.assignments[name], dict[str, Delivery | None]()
                for owner, parcel, hand_in in zip(owners, download.parcels, hand_ins, strict=True):
                    delivery = router.delivery(name, [each.sheet for each in frozen[name]], parcel, hand_in)
                    has_work = bool(delivery and delivery.notebooks)
                    deliveries[author_of(owner, parcel, has_work, folder.people, assignment, remarks)] = delivery
                assignment.graded = True
                folder.save()
                scheme = batch.scheme(folder, assignment, frozen[name])
                due = list(_due(folder, scheme, deliveries, gradebook.marks_in(book), options.afresh))
                submitted = (StudentWork(folder, scheme, *each) for each in due)
                write_down(folder, book, scheme, progress(batch.marked(submitted), len(due)))
                touched |= {(earlier.author, name) for earlier, *_ in due}
        grades = [each for each in write_feedback_and_reports(folder) if each.assignment.name in names]
    shown = [
        x for x in grades if (x.result.author, x.assignment.name) in touched or x.status in (MISSING, NEEDS_REVIEW)
    ]
    return Summary(shown, batch.answers_run, remarks)


def _known_sheets(folder: ClassFolder, course: Path) -> list[Sheet]:
    """Enough of each notebook to know it by: the class's own, and then the rest of the course's."""
    items = [(each.chapter, item) for each in folder.assignments.values() for item in each.items]
    sheets = [Sheet(chapter, x.notebook, x.notebook_title, [], [Record(x.id, "", "", 0)]) for chapter, x in items]
    set_already, paths = {item.id for _, item in items}, []
    forgiven = [CourseError] if items else []  # A course that is gone or half edited does not stop a term.
    with suppress(*forgiven):
        paths = lesson_paths(course)
    for path in paths:
        with suppress(*forgiven):
            sheet = outline_lesson(read_lesson(path))
            if set_already.isdisjoint(record.id for record in sheet.exercises):
                sheets.append(sheet)
    return sheets


def _named(name: str, folder: ClassFolder, chapters: Collection[str]) -> str:
    if assignment := find_assignment(name, folder.assignments):
        return assignment.name
    try:
        return chapter_named(name, chapters)
    except CourseError:
        return folder.require(name).name if folder.assignments else chapter_named(name, chapters)


def _frozen(folder: ClassFolder, name: str, course: Path, remarks: list[str]) -> list[Frozen]:
    """What has no frozen copy yet is frozen now."""
    assignment = folder.assignments.get(name) or Assignment(name, name)
    if not assignment.frozen:
        recordings = record_chapter(course, assignment.chapter, assignment.notebooks, {})
        made = migration.cases_for(assignment, recordings) if assignment.inherited else freeze(recordings, name, (), {})
        folder.freeze(assignment, made)
        changed = []
    else:
        try:
            recordings = record_chapter(course, assignment.chapter, assignment.notebooks, assignment.private)
            before = folder.frozen(assignment)
            changed = differences(before, freeze(recordings, name, assignment.skipped, kept(recordings, before)))
        except CourseError as error:
            remarks.append(
                f"{name} was marked by its frozen copy, which could not be compared with the course: {error}"
            )
            changed = []
    if changed or assignment.unsure:
        where = f" in {', '.join(changed)}" if changed else ""
        advice = f"`lmcourse class amend {name}` shows whose marks the course's version would change"
        remarks.append(f"The course and {name} now differ{where}. No mark has moved: {advice}.")
    return folder.frozen(assignment)


def _due(
    folder: ClassFolder,
    scheme: MarkingScheme,
    deliveries: Mapping[str, Delivery | None],
    marks: gradebook.Marks,
    afresh: bool,
) -> Iterator[tuple[Result, Delivery | None, list[str]]]:
    """The work in this download, and any that is not finished, each with the answers to run even if unchanged."""
    assignment = scheme.assignment
    blank = Result("", assignment.name, assignment.version)
    results = {author: replace(blank, author=author) for author in deliveries} | folder.results(assignment.name)
    for author, result in sorted(results.items()):
        theirs = marks.get((author, assignment.name), {})
        again = [
            x.id
            for x in result.outcomes
            if (afresh and not assignment.inherited) or (x.doubt and (x.id not in theirs or theirs[x.id].given is None))
        ]
        unfinished = result.version != assignment.version or any(x.id not in theirs for x in result.outcomes)
        if author in deliveries or again or unfinished:
            yield result, deliveries.get(author), again
