"""A teacher's own lesson, kept outside the course, and a student who works it from what its bundle shows."""

import json
import re
from contextlib import chdir
from unittest.mock import patch

from support import position

SUMS = """# Sums

Nothing here is in the book.

## Two numbers

### Exercise: Add and multiply

What is <<a>> plus <<b:()>>? And what is their product?

```{code-cell} ipython3
# exercise: private-sums
total = ...
product = ...
### BEGIN SOLUTION
total = a + b
product = a * b
### END SOLUTION
```

```{code-cell} ipython3
:tags: [declaration]
Exercise(
    kind="by hand",
    points=2,
    numbers={"a": (311, steps(301, 399)), "b": (-217, range(-299, -200))},
    general_hints=2,
    hints=["Mind the sign.", "Work in columns.", "Start from <<a>>."],
    mistakes=[
        Mistake("You took <<b>> away.", code="total = a - b"),
        Mistake("The product is negative.", code="product = -product"),
    ],
)
```

### Exercise: The zigzag

Write `zigzag(x)`, which is 41 times `x`.

```{code-cell} ipython3
# exercise: private-zigzag
def zigzag(x):
    ### BEGIN SOLUTION
    return 40 * x + x
    ### END SOLUTION
```

```{code-cell} ipython3
:tags: [declaration]
Exercise(
    kind="transfer",
    points=3,
    visible=["zigzag(2)"],
    fresh=["zigzag(7013)"],
    hints=["Think of rows.", "Think of columns.", "Use a star."],
    mistakes=[Mistake("One too few.", {" + x": ""}), Mistake("Two too few.", {"+ x": "- x"})],
    also_right=["def zigzag(x): return 41 * x"],
)
```

### Exercise: Explain

Say why.

```{code-cell} ipython3
:tags: [declaration]
Written(id="private-why", rubric=["names the secret reason."], answer="The secret reason is order.")
```

## The end
"""
ZIGZAG = {"private-zigzag": "def zigzag(x): return 41 * x"}


def work_out_sums(question):
    a, b = (int(number.replace("−", "-")) for number in re.findall(r"−?\d{3}", question)[:2])
    return f"total = {a + b}\nproduct = {a * b}"


def outputs_of(source, namespace, folder):
    """What a cell displays, as Jupyter would save it."""
    shown = []

    def display(data, metadata=None, raw=True):
        shown.append({"output_type": "display_data", "data": data, "metadata": metadata or {}})

    with chdir(folder), patch("IPython.display.display", display):
        exec(source, namespace)
    return shown


def worked_from(path, typed, solvers, answers=None):
    """The bundle's notebook with this id typed in. Each solver is given its question, and returns the answer."""
    stored, answers = json.loads(path.read_bytes()), dict(answers or {})
    stored["cells"][position(stored, "your-id")]["source"] = f"student_id = {typed!r}"
    for name, solve in solvers.items():
        cell = stored["cells"][position(stored, f"{name}-question")]
        cell["outputs"] = outputs_of("".join(cell["source"]), {"student_id": typed}, path.parent)
        answers[name] = solve(cell["outputs"][0]["data"]["text/plain"])
    for name, source in answers.items():
        cell = stored["cells"][position(stored, name)]
        cell["source"] = f"# exercise: {name}\n{source}" if cell["cell_type"] == "code" else source
    return stored


def with_id(stored, source):
    stored["cells"][position(stored, "your-id")]["source"] = source
    return stored
