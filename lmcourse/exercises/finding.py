"""Something that can be said of a wrong answer."""

from typing import NamedTuple


class Finding(NamedTuple):
    id: str  # Short, and the same for every fault of its kind. Empty if the words name no specific fault.
    words: str
