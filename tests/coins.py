"""A course of two tiny lessons that a test can edit, and a class that is taught from it."""

import json
from dataclasses import dataclass, replace

from nbgrader.api import Gradebook
from sqlalchemy import URL

from lmcourse.authoring.lesson import read_lesson
from lmcourse.authoring.notebooks import build_notebook
from lmcourse.authoring.recording import record_lesson

from classroom import feedback, grade, lmcourse, rows_of, sandbox_flags
from support import code_cell, position, save, words_in

COINS, HEADS, TAILS = "02-loss", "1-heads", "2-tails"
RIGHT = {
    "pair": "low = 1\nhigh = 2",
    "double": "def double(x): return x + x",
    "quadruple": "def quadruple(x): return double(double(x))",
    "halve": "def halve(x): return x / 2",
}
WRONG_DOUBLE = "def double(x): return x"


@dataclass(frozen=True)
class Edition:
    """1-heads has 7 automatic points and 2 written. 2-tails has 4 automatic."""

    high: int = 2
    double_points: int = 3
    double_name: str = "double"
    halve_fresh: str = "halve(10)"
    training: str = "trained = sum(range(10))"


def exercise(name, answer, declared):
    mistakes = 'mistakes=[Mistake("Too many.", {"* 1": "* 3"}), Mistake("Far too many.", {"* 1": "* 5"})]'
    cells = [f"# exercise: {name}\n{answer}", f':tags: [declaration]\nExercise(hints="abc", {mistakes}, {declared})']
    return f"### Exercise: The {name}\n\nWork it out.\n" + "".join(f"\n```{{code-cell}}\n{x}\n```\n" for x in cells)


def coded(name, function, body, points, fresh, builds_on=""):
    answer = f"{builds_on}def {function}(x):\n    ### BEGIN SOLUTION\n    return {body} * 1\n    ### END SOLUTION"
    cases = f'visible=["{function}(4)"], fresh=["{fresh}"], also_right=["def {function}(x): return {body}"]'
    return exercise(name, answer, f'kind="build it", points={points}, {cases}')


def lessons(edition):
    start, double = "```{code-cell} ipython3\nimport math\nfrom lmcourse import check\n```\n", edition.double_name
    pair = f"low = ...\nhigh = ...\n### BEGIN SOLUTION\nlow = 1\nhigh = {edition.high} * 1\n### END SOLUTION"
    heads = [
        f"# Heads\n\n{start}\n## Twice\n\n```{{code-cell}} ipython3\n{edition.training}\n```\n",
        exercise("pair", pair, 'kind="by hand", points=2'),
        coded("double", double, "2 * x", edition.double_points, f"{double}(7)"),
        coded("quadruple", "quadruple", f"{double}({double}(x))", 2, "quadruple(7)", "# builds on: double\n"),
        "### Exercise: Why\n\nSay why.\n\n```{code-cell} ipython3\n:tags: [declaration]\n"
        'Written(id="why", rubric=["says why.", "says it well."], answer="The model answer.")\n```\n',
        "## The end\n",
    ]
    return {
        HEADS: "\n".join(heads),
        TAILS: f"# Tails\n\n{start}\n{coded('halve', 'halve', 'x / 2', 4, edition.halve_fresh)}",
    }


class Term:
    def __init__(self, root, folder="class"):
        self.root, self.course, self.folder, self.inbox = root, root / "course", root / folder, root / "in"
        self.edition = Edition()
        self.edit()
        self._blank = {
            name: json.dumps(build_notebook(record_lesson(read_lesson(self.lesson(name))), instructor=False))
            for name in (HEADS, TAILS)
        }

    def lesson(self, name):
        return self.course / "solutions" / COINS / f"{name}.md"

    def edit(self, **changes):
        self.edition = replace(self.edition, **changes)
        for name, text in lessons(self.edition).items():
            self.lesson(name).parent.mkdir(parents=True, exist_ok=True)
            self.lesson(name).write_text(text, encoding="utf-8")

    def notebook(self, name=HEADS, above=(), below=(), release=None, **changes):
        """Right, but for `changes`. None leaves an answer blank. `above` and `below` are cells of the student's."""
        released = release and (self.folder / "release" / release / f"{name}.ipynb").read_bytes()
        stored = json.loads(released or self._blank[name])
        for cell in stored["cells"]:
            if (source := (RIGHT | changes).get(cell["id"])) is not None:
                cell["source"] = f"# exercise: {cell['id']}\n{source}" if cell["cell_type"] == "code" else source
        first = min(position(stored, cell["id"]) for cell in stored["cells"] if "nbgrader" in cell["metadata"])
        stored["cells"][first - 1 : first - 1] = map(code_cell, above)
        stored["cells"] += map(code_cell, below)
        return stored

    def hand_in(self, student, name=HEADS, at=None, **options):
        path = save(self.notebook(name, **options), self.inbox / student / f"{name}.ipynb")
        if at:
            (path.parent / "timestamp.txt").write_text(at, encoding="utf-8")
        return path

    def do(self, command, *arguments):
        course = ["--course", self.course] if command in ("release", "amend") else []
        flags = sandbox_flags() if command == "amend" else []
        return lmcourse("class", command, *arguments, *course, *flags, "--class", self.folder)

    def roster(self, *lines):
        return self.do("roster", self.file("roster.csv", *lines))

    def file(self, name, *lines):
        (self.root / name).write_text("\n".join(lines), encoding="utf-8")
        return self.root / name

    def grade(self, *options, source=None):
        return grade(source or self.inbox, self.folder, self.course, *options)

    def export(self, system, lines, *options, name=COINS):
        """What it said, and the rows that it wrote."""
        out = self.root / "out.csv"
        return self.do("export", name, f"--{system}", self.file("sheet.csv", *lines), "--out", out, *options), rows_of(
            out
        )

    def rows(self, name=COINS):
        return {row["student"]: row for row in rows_of(self.folder / "grades.csv") if row["assignment"] == name}

    def marks(self, name=COINS, column="score"):
        return {student: (row["status"], row[column]) for student, row in self.rows(name).items()}

    def page(self, student, name=COINS):
        return words_in(feedback(self.folder, student, name))

    def report(self):
        return words_in((self.folder / "report.html").read_text(encoding="utf-8"))

    def give(self, student, exercise_id, score, comment=None, name=COINS, extra=None, notebook=None):
        """As formgrader does it."""
        place = (notebook or (TAILS if exercise_id == "halve" else HEADS), name, student)
        with Gradebook(URL.create("sqlite", database=str(self.folder / "gradebook.db"))) as book:
            mark = book.find_grade(exercise_id if exercise_id.endswith("why") else f"{exercise_id}-check", *place)
            mark.manual_score, mark.extra_credit, mark.needs_manual_grade = score, extra, False
            book.find_comment(exercise_id, *place).manual_comment = comment
            book.db.commit()
        self.do("report")
