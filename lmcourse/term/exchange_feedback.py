"""Pages in nbgrader's exchange, where a student's `nbgrader fetch_feedback` finds them.

Each is named by a hash of the secret in one of that student's submissions, in a folder that nobody else can list.
"""

from collections import Counter
from pathlib import Path

from nbgrader.utils import notebook_hash

from lmcourse.files import write_file
from lmcourse.term.deadlines import read_stamp
from lmcourse.term.exchange import COURSE_ID, Submission, submissions_in
from lmcourse.term.inbox import TIMESTAMP
from lmcourse.term.people import safe_name
from lmcourse.term.returning import Outbox
from lmcourse.term.student_grades import StudentGrade


def hand_back(outbox: Outbox, exchange: Path) -> int:
    """Returns how many students can now fetch a page."""
    found, refused = submissions_in(exchange, outbox.assignment.name)
    outbox.remarks += refused
    outbox.miss(list(outbox.ready.values()), "nbgrader fetches feedback only for a submission of their own")
    claims = Counter(name for some in found.values() for name in {x for each in some for x in _page_names(each)})
    target = exchange / COURSE_ID / "feedback"
    target.mkdir(mode=0o711, exist_ok=True)
    target.chmod(0o711)
    by_author, count = outbox.by_author(), 0
    for login, submissions in found.items():
        if not (student := outbox.folder.people.called(login)):
            outbox.remarks.append(f"{login} has a submission that is not graded: collect and grade it.")
            continue
        # A login that is not on the roster has no page of its own once `class share` has given its work to someone.
        own = outbox.grades.get(student.id)
        sharers = [own] if own else by_author.get(student.id, [])
        if not any(each.student.id in outbox.ready for each in sharers):
            continue
        times = _graded_times(outbox, sharers[0])
        is_theirs = safe_name(login) == student.id or login.casefold() == student.keys.get("login")
        if not (is_theirs or any(int(each.time) in times for each in submissions)):
            outbox.remarks.append(f"{login} gets nothing: the work of {student.id} did not come from that login.")
            continue
        usable = [x for x in submissions if (names := _page_names(x)) and all(claims[name] == 1 for name in names)]
        if not usable:
            outbox.miss(sharers, "their submission has no notebook, or no secret of its own from a recent nbgrader")
            continue
        graded = [each for each in usable if times and int(each.time) <= max(times)] or usable
        page = outbox.own_page(student.id) if own else outbox.shared_page(sharers[0])
        for name in _page_names(graded[-1]):
            write_file(target / name, page)
            (target / name).chmod(0o644)
        outbox.reached.add(student.id)
        outbox.miss(sharers, f"the page went to the login {login}, which may not be theirs")
        count += 1
        if _is_uncollected(outbox, login, submissions[-1]):
            outbox.remarks.append(f"{login} has submitted again since you collected: the page is on the earlier work.")
    return count


def _page_names(submission: Submission) -> list[str]:
    """One for each notebook that `fetch_feedback` will look up."""
    if (path := submission.folder / "submission_secret.txt") not in submission.files:
        return []
    secret = path.read_text(encoding="utf-8", errors="replace")
    notebooks = [x.stem for x in submission.files if x.parent == submission.folder and x.suffix == ".ipynb"]
    stems = [each.encode(errors="replace").decode() for each in notebooks]
    return [f"{notebook_hash(secret=secret, notebook_id=stem)}.html" for stem in stems if secret]


def _graded_times(outbox: Outbox, grade: StudentGrade) -> list[int]:
    times = (read_stamp(attempt.stamp, outbox.folder.zone) for attempt in grade.result.attempts)
    return [int(time.timestamp()) for time in times if time]


def _is_uncollected(outbox: Outbox, login: str, submission: Submission) -> bool:
    path = outbox.folder.path / "submitted" / safe_name(login) / outbox.assignment.name / TIMESTAMP
    return path.exists() and path.read_text(encoding="utf-8") != submission.stamp
