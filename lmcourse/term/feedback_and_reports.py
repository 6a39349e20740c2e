"""Keeping all that people read up to date: each student's feedback, and the teacher's reports."""

from lmcourse.files import write_file
from lmcourse.term.class_report import write_reports
from lmcourse.term.feedback import feedback_page
from lmcourse.term.folder import ClassFolder
from lmcourse.term.notebook_ids import settle_ids
from lmcourse.term.prose_cache import remembering
from lmcourse.term.student_grades import StudentGrade, grades_in


def write_feedback_and_reports(folder: ClassFolder) -> list[StudentGrade]:
    """Write them all afresh, from the results and the gradebook."""
    settle_ids(folder)
    grades = grades_in(folder)
    with remembering(folder.path / ".rendered.json") as as_html:
        for each in grades:
            path = folder.path / "feedback" / each.student.id / f"{each.assignment.name}.html"
            write_file(path, feedback_page(folder, each, as_html))
    listed = {(each.student.id, each.assignment.name) for each in grades}
    for name, assignment in folder.assignments.items():  # A stranger may have turned out to be a group.
        for author in (each for each in assignment.authors.values() if (each, name) not in listed):
            (folder.path / "feedback" / author / f"{name}.html").unlink(missing_ok=True)
    write_reports(folder, grades)
    return grades
