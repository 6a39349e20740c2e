"""The syntax tree of a regular expression."""

from dataclasses import dataclass

from lmcore.automata.characters import Ranges, union


@dataclass
class Characters:
    ranges: Ranges  # Any one of these.


@dataclass
class Sequence:
    parts: list["Tree"]


@dataclass
class Choice:
    options: list["Tree"]


@dataclass
class Repeat:
    part: "Tree"
    fewest: int
    most: int | None


@dataclass
class Anchor:
    at_start: bool  # Or else at the end.


@dataclass
class Unsupported:
    name: str


Tree = Characters | Sequence | Choice | Repeat | Anchor | Unsupported


def in_order(parts: list[Tree]) -> Tree:
    """A sequence of these. One sequence inside another adds nothing, so its parts join those around it."""
    parts = [inner for part in parts for inner in parts_of(part)]
    return parts[0] if len(parts) == 1 else Sequence(parts)


def one_of(options: list[Tree]) -> Tree:
    """A choice among these, made small: `cat|car` becomes `ca[rt]`."""
    if len(options) == 1:
        return options[0]
    rows, shared = [parts_of(option) for option in options], 0
    while all(len(row) > shared + 1 and row[shared] == rows[0][shared] for row in rows):
        shared += 1
    endings = [in_order(row[shared:]) for row in rows]
    sets = [ending.ranges for ending in endings if isinstance(ending, Characters)]
    return in_order([*rows[0][:shared], Characters(union(sets)) if len(sets) == len(endings) else Choice(endings)])


def parts_of(tree: Tree) -> list[Tree]:
    return tree.parts if isinstance(tree, Sequence) else [tree]
