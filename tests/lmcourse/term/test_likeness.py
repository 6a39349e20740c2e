"""Answers that are the same as another's."""

import random
import time

import pytest

from lmcourse.exercises.record import Record
from lmcourse.term.likeness import same_code, same_writing

from made_class import MadeClass
from support import words_in

ESSAY = (
    "The second model is better because it gives the held-out text a higher probability, and a low loss on the "
    "training text only shows that the first has learnt its examples by heart, which tells us nothing about new ones."
)
OTHER = "I would pick the second model: the first does well on the training text, but that is no use for new sentences."
STARTER = 'def spread(values):\n    """How far apart they are."""\n    pass'
CODE = """def spread(values):
    total = 0
    for value in values:
        total += value
    centre = total / len(values)
    squares = [(value - centre) ** 2 for value in values]
    if len(values) < 2:
        raise ValueError("too few")
    return (sum(squares) / (len(values) - 1)) ** 0.5
"""


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (ESSAY, ESSAY.upper().replace(" ", "\n ").replace(",", ""), True),
        (ESSAY, ESSAY.replace("better", "*best*").replace("shows", "proves").replace("by heart", "well"), True),
        (ESSAY, f"{OTHER} {ESSAY}", True),
        (ESSAY, OTHER, False),
        (
            "The second model, because its perplexity is lower.",
            "The second model, because its perplexity is lower.",
            False,
        ),
        ("", "", False),
    ],
)
def test_writing(one, other, is_same):
    assert bool(same_writing({"ada": one, "bob": other}, "Which is better?")) == is_same


def test_quoting_the_question_is_no_likeness():
    assert not same_writing({"ada": f"{ESSAY} Yes.", "bob": f"> {ESSAY}\n\nNo."}, ESSAY)


@pytest.mark.parametrize(
    ("starter", "other", "is_same"),
    [
        (STARTER, CODE.replace("total", "t").replace("centre", "mu").replace(" / ", "/"), True),
        (STARTER, "import math\n" + CODE.replace("= 0\n", "= 0  # it's mine\n# really\n") + "print(spread([1]))", True),
        (STARTER, CODE.replace(":\n", ':\n    """My # own\nwork."""\n', 1).replace('"too few"', "'no'"), True),
        (STARTER, CODE.replace("total / len(values)", "statistics.mean(values)"), False),
        (CODE.replace(" - 1", ""), CODE, False),  # It is a bug to find.
    ],
)
def test_code(starter, other, is_same):
    record = Record("spread", "", "build it", 1, starter, ["spread"])
    short = dict.fromkeys(["cy", "di"], "def spread(values):\n    return max(values) - min(values)")
    answers = {"ada": CODE, "bob": other, "ed": starter, "flo": starter} | short
    assert same_code(answers, record) == [["ada", "bob"]] * is_same


def test_a_group_is_not_compared_with_itself(tmp_path):
    made = MadeClass(tmp_path, ["ada", "bob", "cy", "di"], "one")
    made["one"].authors["bob"] = "ada"
    made.hand_in("ada", "one", 8, text=ESSAY)
    for student in ("cy", "di"):
        made.folder.people.students[student].groups = ["Team 2"]
        made.hand_in(student, "one", 8, text=OTHER)
    assert "alike" not in made.words()
    made.hand_in("cy", "one", 8, text=ESSAY)
    assert "ada · bob · cy : Book 2, Why is much the same as one another's" in made.words()


def test_a_large_class_takes_no_quadratic_time():
    chance = random.Random(0)
    opening = "in my view the answer to this is that"
    texts = {f"s{n}": " ".join([opening, *(str(chance.randrange(999)) for _ in range(30))]) for n in range(4000)}
    start = time.process_time()
    assert same_writing(texts | {"copy": texts["s3999"]}, "") == [["s3999", "copy"]]
    assert time.process_time() - start < 5  # There are 8 million pairs.


def test_the_model_answer_is_pointed_out_to_the_teacher_alone_and_costs_nothing(term):
    long = "def halve(x):\n" + "".join(f"    x = x + {n} - {n}\n" for n in range(6)) + "    return x / 2 * 1"
    heads, tails = term.lesson("1-heads"), term.lesson("2-tails")
    heads.write_text(heads.read_text("utf-8").replace("The model answer.", ESSAY), "utf-8")
    tails.write_text(tails.read_text("utf-8").replace("    return x / 2 * 1", long.partition("\n")[2]), "utf-8")
    for student, why, halve in [
        ("ada", f"<i>{ESSAY}", long.replace("x", "y")),
        ("bob", OTHER, "halve = lambda x: x/2"),
    ]:
        term.hand_in(student, why=why)
        term.hand_in(student, "2-tails", halve=halve)
    said = term.grade()
    assert "ada : Heads 4, Why is much the same as the model answer" in term.report()
    assert "ada : Tails 1, The halve is the same as the solution" in term.report()
    html = (term.folder / "same-answers.html").read_text(encoding="utf-8")
    assert f"The model answer {ESSAY} ada <i>{ESSAY}" in words_in(html) and "<i>" not in html
    assert term.marks() == dict.fromkeys(["ada", "bob"], ("needs marking", "11"))
    elsewhere = said + term.page("ada") + (term.folder / "grades.csv").read_text(encoding="utf-8")
    assert "same as" not in elsewhere and "alike" not in elsewhere
