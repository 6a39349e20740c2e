"""Lets stock nbgrader work on this repository: run it from this folder."""

from lmcourse.authoring.lesson import CODE_STUB
from lmcourse.environment import put_programs_on_path
from lmcourse.grading.submission import WRITTEN_STUB

put_programs_on_path()

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "lmcourse"
c.CourseDirectory.source_directory = "solutions"
# `generate_assignment --force` empties this folder, so it must never be notebooks/.
c.CourseDirectory.release_directory = "release"
# nbgrader releases every file that is not a notebook, and the .md sources and .solutions.json files hold the answers.
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "*.md", "*.solutions.json"]

c.ClearSolutions.code_stub = {"python": CODE_STUB}
c.ClearSolutions.text_stub = WRITTEN_STUB
