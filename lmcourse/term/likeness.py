"""Answers that are the same as another's, or as the model's. They are for the teacher to look at, and cost nothing."""

import builtins
import keyword
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lmcourse.exercises.record import BY_HAND, Record
from lmcourse.term.assignments import Item
from lmcourse.term.frozen import Frozen
from lmcourse.term.people import group_key
from lmcourse.term.repeats import said_once
from lmcourse.term.student_grades import StudentGrade

FEWEST_WORDS = 15
FEWEST_TOKENS = 32  # Names, numbers and operators, beyond the starter's. That is about four lines.
_RUN = 3  # Words in a phrase.
_SHARE = 0.6  # Of the shorter answer's phrases, that the other must have.
_COMMON = 20  # A phrase that so many unlike answers have tells nothing, and following it up would take quadratic time.

_COMMENT_OR_STRING = re.compile(r"""#[^\n]*|(?:\b[rbf]{1,2})?("{3}|'{3}|"|')(?:\\.|[^\\])*?(?:\1|\\?\Z)""", re.DOTALL)
_TOKEN = re.compile(r"(\.?\d[\d_.]*(?:[eE][+-]?\d+)?)|(\.?\w+)|([-+*/%@<>=!&|^~])")
_FIXED_NAMES = {*keyword.kwlist, *dir(builtins)}
_MODEL = None  # In the place of an author.


@dataclass(frozen=True)
class Alike:
    item: Item
    grades: list[StudentGrade]
    versions: list[tuple[list[StudentGrade], list[str]]]  # Each answer as it was written, after those who wrote it.
    model: str  # The model answer or solution, if they are like that too.


def alike_in(grades: Sequence[StudentGrade], frozen: Sequence[Frozen]) -> Iterator[Alike]:
    """In one assignment. One from version 0.1 may have no frozen copy, and then only its writing can be compared."""
    members = defaultdict(list)
    for each in grades:
        members[each.result.author].append(each)
    answers = {author: {x.id: x.answer for x in some[0].result.outcomes} for author, some in members.items()}
    records = {record.id: (each, record) for each in frozen for record in each.sheet.exercises}
    for item in grades[0].assignment.items:
        notebook, record = records.get(item.id, (None, None))
        reference = notebook.references.get(item.id, []) if notebook else []
        texts: dict[str | None, str] = {author: theirs.get(item.id, "") for author, theirs in answers.items()}
        if item.written:
            texts[_MODEL] = "".join(reference)
            sets = same_writing(texts, "".join(notebook.cells_of(item.id)[0]["source"]) if notebook else "")
        elif record and record.kind != BY_HAND:
            texts[_MODEL] = "\n\n".join(each for each in reference if _name_of(each) in record.names)
            sets = same_code(texts, record)
        else:
            continue
        for authors in sets:
            found = [each for author in sorted(filter(None, authors)) for each in members[author]]
            if _MODEL in authors or not _are_one_group(found):
                versions = said_once((each, [texts[each.result.author]]) for each in found)
                yield Alike(item, found, versions, texts[_MODEL] if _MODEL in authors else "")


def same_writing(texts: Mapping[str | None, str], question: str) -> list[list[str | None]]:
    """Each answer joins the earlier one that it is most like, or starts a set. Quoting the question is no likeness."""
    asked, fewest = _phrases(question), FEWEST_WORDS - _RUN + 1
    phrases = {author: _phrases(text) - asked for author, text in texts.items()}
    sets: dict[str | None, list[str | None]] = {}
    users: dict[tuple[str, ...], list[str | None]] = defaultdict(list)
    for author in sorted(phrases, key=lambda author: (author is not _MODEL, -len(phrases[author]))):
        own = phrases[author]
        shared = Counter(first for phrase in own if len(users[phrase]) < _COMMON for first in users[phrase])
        counts = {first: len(own & phrases[first]) for first, count in shared.items() if count >= fewest // 2}
        like = [x for x, count in counts.items() if count >= max(fewest, _SHARE * min(len(own), len(phrases[x])))]
        if like:
            sets[max(like, key=lambda first: (counts[first], first or ""))].append(author)
        else:
            sets[author] = [author]
            for phrase in own:
                users[phrase].append(author)
    return [authors for authors in sets.values() if len(authors) > 1]


def same_code(texts: Mapping[str | None, str], record: Record) -> list[list[str | None]]:
    fewest, sets = len(_tokens(record.starter, record)) + FEWEST_TOKENS, defaultdict(list)
    for author, text in texts.items():
        if len(tokens := _tokens(text, record)) >= fewest:
            sets[tokens].append(author)
    return [authors for authors in sets.values() if len(authors) > 1]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return set(zip(*(words[start:] for start in range(_RUN)), strict=False))


def _tokens(code: str, record: Record) -> tuple[str | int, ...]:
    """Of its definitions, without comments, strings or brackets. Each variable is known by when it first appears."""
    blocks = re.split(r"\n(?=[^\s)\]}])", _COMMENT_OR_STRING.sub("", code))
    kept = [block for block in blocks if block.startswith(("def ", "class ")) or _name_of(block) in record.names]
    variables: dict[str, int] = {}
    tokens: list[str | int] = []
    for figure, name, operator in _TOKEN.findall("\n".join(kept)):
        if name and name not in _FIXED_NAMES and not name.startswith("."):
            tokens.append(variables.setdefault(name, len(variables)))
        else:
            tokens.append("a number" if figure else name or operator)
    return tuple(tokens)


def _name_of(statement: str) -> str:
    """What it defines or assigns to."""
    found = re.match(r"(?:@.*\n)*(?:def|class) +(\w+)|(\w+) *=", statement)
    return found[1] or found[2] if found else ""


def _are_one_group(grades: Sequence[StudentGrade]) -> bool:
    """Though each of them has handed in a copy."""
    groups = [set(map(group_key, each.student.groups)) - {""} for each in grades]
    return bool(set.intersection(*groups))
