"""A solution as a learner reads it: in a notebook, in a terminal, or in the book."""

from dataclasses import dataclass
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.markup import with_code
from lmcourse.solutions import Solution, find_solution


@dataclass(frozen=True, repr=False)
class _Output:
    """Outside a kernel, IPython's `display` prints an object, and would print a bare bundle as a dict."""

    text: str
    rich: dict[str, str]

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": self.text, **self.rich}


def solution(exercise_id: str, course: str | Path | None = None) -> None:
    """Show an exercise's solution and why it works, or a written question's model answer.

    `course` is the folder of a clone, for when the course was not installed from one.
    """
    from IPython.display import display

    try:
        if not isinstance(exercise_id, str):
            raise CourseError('give the id of the exercise, in quotation marks: `solution("its-id")`')
        found = find_solution(exercise_id, Path(course).expanduser() if course else None)
    except CourseError as error:
        display(_Output(f"Not shown: {error}", {"text/html": f"<b>Not shown:</b> {with_code(str(error))}"}))
    else:
        markdown = f"**{name_of(found)}: {found.title}**\n\n{as_markdown(found)}"
        display(_Output(as_plain_text(found), {"text/markdown": markdown}))


def name_of(found: Solution) -> str:
    return "Solution" if found.code else "A model answer"


def as_markdown(found: Solution) -> str:
    """Without its name and title."""
    code, why = found.code and f"```python\n{found.code}\n```", found.why and f"*Why it works.* {found.why}"
    return _paragraphs(code, found.result, why, found.model_answer)


def as_plain_text(found: Solution) -> str:
    """The code stays at the margin, so that it can be pasted."""
    why = found.why and f"Why it works. {found.why}"
    return _paragraphs(f"{name_of(found)}: {found.title}", found.code, found.result, why, found.model_answer)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
