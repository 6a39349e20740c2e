"""A teacher's own material reaches only the release that names it, and an exam gives no help."""

import zipfile

import pytest

from lmcourse.errors import CourseError

from classroom import lmcourse
from coins import COINS, HEADS, TAILS
from sums import SUMS, work_out_sums, worked_from
from support import save

HELP = ["Hint 1", "Think of rows", "Mind the sign", "secret reason", "One too few"]


def everything_in(path):
    if path.suffix == ".zip":
        return "".join(zipfile.ZipFile(path).read(name).decode() for name in zipfile.ZipFile(path).namelist())
    return "".join(file.read_text(encoding="utf-8") for file in path.rglob("*") if file.is_file())


def test_an_exam_has_its_private_lesson_and_no_help_and_other_releases_have_neither(term):
    sums, bundles = term.file("sums.md", SUMS), term.folder / "release"
    term.do("release", 2, "--name", "exam", "--notebook", sums, "--notebook", "tails", "--book", "https://example.edu")
    assert all(words in everything_in(bundles / "exam.zip") for words in HELP)
    term.do("release", 2, "--name", "exam", "--exam")
    term.do("release", 2, "--name", "exam", "--due", "2027-01-31")
    term.do("release", 2)
    text = everything_in(bundles / "exam.zip")
    assert "zigzag(2)" in text and "halve" in text and "quadruple" not in text
    assert [words for words in [*HELP, "Too many", "7013", "40 * x"] if words in text] == []
    assert "zigzag" not in everything_in(bundles / f"{COINS}.zip") + everything_in(term.course)

    answers = {"private-zigzag": "def zigzag(x): return 40 * x", "private-why": "Order."}
    stored = worked_from(bundles / "exam" / "sums.ipynb", "s1", {"private-sums": work_out_sums}, answers)
    save(stored, term.inbox / "s1" / "a.ipynb")
    moved = sums.rename(term.course.parent / "class" / "sums.md")
    assert "is gone: put it back" in term.grade() and term.marks("exam") == {"s1": ("needs marking", "2")}
    page = (term.folder / "feedback" / "s1" / "exam.html").read_text(encoding="utf-8")
    assert "One too few" in page and "Two numbers" in page and "/sums.html" not in page and "secret reason" not in page
    assert "names the secret reason" in everything_in(term.folder / "autograded")  # The marker has the rubric.
    term.do("release", 2, "--name", "exam", "--notebook", moved, "--notebook", "tails")
    assert "is gone" not in term.grade()


def test_a_lesson_in_the_clone_that_the_book_does_not_list_is_private_too(term):
    term.lesson("quiz").write_text(SUMS, encoding="utf-8")
    contents = [
        f"  - file: notebooks/{COINS}/{HEADS}",
        f"  - glob: 'notebooks/*/{TAILS[:3]}*'",
        f"# - file: notebooks/{COINS}/quiz",
    ]
    term.file("course/_toc.yml", "chapters:", *contents)
    assert "quiz.md is not in _toc.yml, so it is private" in lmcourse("sync", "--course", term.course)
    assert sorted(path.name for path in term.course.glob("*/*/*.ipynb")) == [
        *[f"{HEADS}.ipynb"] * 2,
        *[f"{TAILS}.ipynb"] * 2,
    ]
    stale = save({}, term.course / "notebooks" / COINS / "quiz.checks.json")
    assert f"Delete {stale}" in lmcourse("sync", "--course", term.course)
    assert f"holds {HEADS}, {TAILS}, for" in term.do("release", 2)
    assert "holds quiz, for" in term.do("release", 2, "--name", "quiz", "--notebook", "quiz")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("course/quiz.md", SUMS, "inside the course's clone"),
        ("1-Heads.md", SUMS, "already a notebook called"),
        ("quiz.md", SUMS.replace("private-zigzag", "halve"), "the exercise id halve is in"),
        (
            "quiz.md",
            SUMS.replace("steps(301, 399)", "[301]").replace("-299", "-205"),
            "different answers, and 25 are needed",
        ),
        ("quiz.md", SUMS.replace("plus <<b", "plus <<c"), "name 'c' is not defined"),
        ("quiz.md", SUMS.replace("hints=2", "hints=3"), "a general hint holds for any numbers"),
        (
            "quiz.md",
            SUMS.replace("hints=2", "hints=2, where='d > 0'"),
            "with other numbers, private-sums gives NameError",
        ),
        ("quiz.ipynb", "{}", "a lesson of your own, which ends in .md"),
    ],
    ids=range(8),
)
def test_a_private_lesson_that_will_not_do_is_refused_with_the_cause(term, name, text, cause):
    with pytest.raises(CourseError, match=cause):
        term.do("release", 2, "--notebook", term.file(name, text))
    assert not term.folder.exists()
