"""Pages under the names by which an LMS knows whose they are. docs/returning.md gives each one's rules."""

import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lmcourse.grading.submission import is_notebook
from lmcourse.term.owners import BLIND
from lmcourse.term.people import could_be, lms_key
from lmcourse.term.results import Result
from lmcourse.term.returning import Outbox
from lmcourse.term.student_grades import StudentGrade

WHERE = {
    "canvas": 'In Canvas, open the assignment and choose "Re-Upload Submissions".',
    "moodle": 'In Moodle, open the assignment\'s submissions and choose "Upload multiple feedback files in a zip".',
    "brightspace": 'In Brightspace, open the assignment\'s submissions, choose "Add Feedback Files", and then publish.',
}
_CANVAS_UPLOAD = re.compile(r"(?:^|_)(?:\d+|anon_[A-Za-z0-9]+)_(\d+_.+)")
_CANVAS_QUIZ = re.compile(r"\d_question_\d+_\d+_")


class _NoWay(Exception):
    """The LMS would not take a page for this hand-in, or would show it to someone else."""


def by_id(outbox: Outbox) -> dict[str, bytes]:
    outbox.reached |= outbox.ready.keys()
    return {f"{name}.html": outbox.own_page(name) for name in outbox.ready}


def for_lms(outbox: Outbox, system: str) -> dict[str, bytes]:
    """One file for each hand-in. The LMS shows it to whoever handed that in: a student, or a whole group."""
    files, page_name = {}, f"{outbox.assignment.name}-feedback.html"
    results = outbox.folder.results(outbox.assignment.name).values()
    uses = Counter(upload for result in results for upload in _canvas_uploads(result))
    for sharers in outbox.by_author().values():
        result, owner = sharers[0].result, _owner(outbox, sharers)
        outbox.miss(sharers, f"their mark is for a hand-in that {system.title()} may not know to be theirs")
        if owner and owner not in outbox.ready:
            continue
        page = outbox.own_page(owner) if owner else outbox.shared_page(sharers[0])
        try:
            if result.system != system or not result.entries:
                raise _NoWay(f"their work was not in a download from {system.title()} that this version has graded")
            if system == "canvas":
                name = _canvas_name(result, uses)
                files[name] = _wrapped(page, PurePosixPath(name), page_name)
            elif system == "moodle":
                files[f"{_moodle_prefix(outbox, sharers, owner)}_assignsubmission_file_{page_name}"] = page
            else:
                files[f"{result.entries[-1]}/{page_name}"] = page
        except _NoWay as reason:
            outbox.miss(sharers, str(reason))
            continue
        members = [each.student.id for each in sharers if each.student.id not in outbox.assignment.placed]
        outbox.reached |= {owner} if owner else set(members)
        if not owner:
            whose = ", ".join(each.student.id for each in sharers)
            outbox.remarks.append(f"The hand-in of {whose} may be a group's, so its page shows no late penalty.")
    return files


def _owner(outbox: Outbox, sharers: Sequence[StudentGrade]) -> str | None:
    """The one student whose own name is on the hand-in. Any other name may be a group's."""
    label, students = sharers[0].result.sent_as, [each.student for each in sharers]
    members = [each for each in students if each.id not in outbox.assignment.placed]
    named = outbox.folder.people.named(label)
    # A middle name may be left out. But a longer name, with theirs in it, may be that of a pair.
    named += [x for x in students if 0 < len(label) <= len(x.name) and could_be(label, x.name, wholly=True)]
    named += [x for x in students if x.name == label and not x.on_roster]
    found = members if label == BLIND else [each for each in students if each in named]
    return found[0].id if len(found) == 1 and members in ([], found) else None


def _canvas_uploads(result: Result) -> dict[str, str]:
    """The name in the download of each uploaded file, by its number and its own name."""
    names = [name for name in result.entries if not _CANVAS_QUIZ.search(name)]
    return {found[1]: name for name in names if (found := _CANVAS_UPLOAD.search(name))}


def _canvas_name(result: Result, uses: Counter[str]) -> str:
    """That of a file which they uploaded. A group that is graded individually has the same file under each name."""
    uploads = _canvas_uploads(result)
    if any(uses[each] > 1 for each in uploads):
        raise _NoWay("they were graded one by one for a group's file, and Canvas would show each page to the group")
    if not uploads:
        raise _NoWay("Canvas takes back only a file that was uploaded to an assignment, not a quiz's or a text entry")
    name = max(uploads.values(), key=lambda name: (name.lower().endswith(".zip"), is_notebook(PurePosixPath(name))))
    return re.sub(r"_link(?=[^_]*$)", "_Link", name)  # Canvas would take it for a web address, and leave it out.


def _wrapped(page: bytes, sent: PurePosixPath, page_name: str) -> bytes:
    """Canvas gives it the name of the student's own file, so it has to be a file of that kind."""
    if sent.suffix.lower() == ".zip":
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(zipfile.ZipInfo(page_name), page)
        return content.getvalue()
    return _as_notebook(page.decode()).encode() if is_notebook(sent) else page


def _as_notebook(page: str) -> str:
    """Jupyter strips the maths from an output that it did not make, leaving x2 for x². Running the cell restores it."""
    stored = re.sub(r"(?s)<title>.*?</title>", "", page)
    stored = re.sub(r"(?s)<math\b.*?</math>", "<em>[run this cell to see the formula]</em>", stored)
    frame = f'<div><iframe width="100%" height="700" srcdoc="{html.escape(page)}"></iframe></div>'
    cell = new_code_cell(
        f"# Your feedback\nfrom IPython.display import HTML\nHTML({frame!r})",
        id="feedback",
        metadata={"jupyter": {"source_hidden": True}},
        outputs=[new_output("display_data", {"text/html": stored})],
    )
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return str(nbformat.writes(new_notebook(cells=[cell], metadata={"kernelspec": kernel})))


def _moodle_prefix(outbox: Outbox, sharers: Sequence[StudentGrade], owner: str | None) -> str:
    """Moodle reads the number after the first underscore. Some versions take a group's for a participant's."""
    prefix = sharers[0].result.entries[0].partition("_assignsubmission_")[0]
    if not (found := re.fullmatch(r"[.~]*(.*)_(\d+)", prefix)):
        raise _NoWay("Moodle takes no feedback file for its default group")
    key, theirs = lms_key("worksheet", outbox.assignment.name), [each.student for each in sharers]
    participant = outbox.folder.people.find({key: found[2]}, "")
    if participant and (participant.id != owner if owner else participant not in theirs):
        raise _NoWay(f"its number is also that of {participant.id}, to whom Moodle might give the page")
    return f"{found[1].replace('_', ' ')}_{found[2]}"
