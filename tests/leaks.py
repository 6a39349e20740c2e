"""A search of a folder for anything that students must not see."""

import html
import json
import re

from lmcourse.authoring.declaration import Written, tidy
from lmcourse.authoring.search import INDEX
from lmcourse.exercises.record import BY_HAND

from support import TASKS


def squeezed(text):
    return re.sub(r"\s+", "", text)


def secrets():
    """Each solution, each of its long lines, each formula, each fresh case, each `why` and each model answer."""
    for task in TASKS.values():
        if isinstance(task.declared, Written):
            yield task.id, tidy(task.declared.answer).splitlines()[0]
            continue
        yield from ((task.id, case) for case in task.declared.fresh)
        # A blank cell's statement gives the signatures.
        given = squeezed(task.starter + "".join(f"def {x}:" for x in re.findall(r"`(\w+\(.*?\))`", task.statement)))
        lines = [line for line in task.solution.splitlines() if squeezed(line) not in given]
        assert lines
        yield task.id, "".join(lines)
        if task.declared.why:
            yield task.id, task.declared.why
        if task.variation:
            yield task.id, task.variation.solution
        if task.declared.kind != BY_HAND:
            yield from ((task.id, line) for line in lines if len(squeezed(line)) >= 45)
    yield from (("any", marker) for marker in ("BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "check_hidden", "Mistake("))


def strings_in(value):
    if isinstance(value, dict | list):
        return "".join(map(strings_in, value.values() if isinstance(value, dict) else value))
    return str(value)


def leaks(folder):
    texts = []
    for path in folder.rglob("*"):
        if path.is_file() and "_static" not in path.parts and path.stem != "extending":  # That shows how to author.
            text = path.read_text(encoding="utf-8", errors="ignore")
            if path.name == INDEX:
                places = json.loads(text[text.index("[") : text.rindex("]") + 1])
                text = strings_in([place for place in places if "/extending.html" not in place["address"]])
            elif path.suffix in (".ipynb", ".json"):
                text = strings_in(json.loads(text))
            texts.append(html.unescape(re.sub(r"<[^>]+>", "", text)) if path.suffix == ".html" else text)
    assert texts
    everything = squeezed("".join(texts))
    return [(exercise, secret) for exercise, secret in secrets() if squeezed(secret) in everything]
