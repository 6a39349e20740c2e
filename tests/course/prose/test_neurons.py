"""What chapter 1 and the primer say that no cell, figure or worked case already holds."""

import math

import pytest

from support import ROOT, TASKS, lesson_code, source_of

LESSON = "01-neurons/neurons"
GPT2, FEED_FORWARD = 124_439_808, 12 * (768 * 3072 + 3072 + 3072 * 768 + 768)


def bowl(w):
    return (2 * w - 3) ** 2


@pytest.mark.parametrize(
    "saying",
    [
        f"1/(1 + {math.exp(-1.2):.3f})",
        f"(-4) = {1 + 0.1 * 4}$, and the loss falls from 1 to {bowl(1.4):.2f}.",
        f"({bowl(1.1):.2f} - {bowl(0.9):.2f})/0.2 = {(bowl(1.1) - bowl(0.9)) / 0.2:.0f}$",
        f"had {8 * 4 + 1} parameters",
        f"has about {GPT2 / 1e6:.0f} million. {'Nearly half' if 0.45 < FEED_FORWARD / GPT2 < 0.5 else '?'}",
    ],
)
def test_the_lesson_says_what_the_arithmetic_gives(saying):
    assert saying in source_of(LESSON)


def test_the_primer_says_what_the_arithmetic_gives():
    primer = (ROOT / "book/labs/sources/primer.md").read_text(encoding="utf-8")
    assert " | ".join(f"{round(math.exp(z), 3):g}" for z in range(-2, 3)) in primer
    assert f"from 9 to {3.001**2:.6f}" in primer


@pytest.mark.slow
def test_the_project_prints_the_same_on_the_learners_own_autograd(capsys):
    cells = lesson_code(LESSON)
    project = "\n".join(cells[next(i for i, cell in enumerate(cells) if cell.startswith("Number, ")) :])
    answers = "\n".join(TASKS[name].solution for name in ("scalar-operations", "backward-count-uses", "backward-pass"))
    printed = []
    for code, number in ((project, "Scalar"), (project.replace("# Number, ", "Number, "), "Value")):
        namespace = {}
        exec(f"{cells[0]}\n{answers}", namespace)
        capsys.readouterr()
        exec(code, namespace)
        printed.append([line for line in capsys.readouterr().out.splitlines() if not line.startswith("{")])
        assert type(namespace["network"].bias).__name__ == number
    assert printed[0] == printed[1] and len(printed[0]) == 4
