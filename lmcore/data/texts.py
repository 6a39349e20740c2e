"""Text to count and cut: the course's own pages, or any file of yours."""

import re
from importlib.resources import files
from pathlib import Path

from lmcore.tokenizer import END_OF_TEXT
from lmcore.tokenizer.splitting import split_words

MAX_BYTES = 20_000_000

# A sentence ends at a stop (with any closing quotes) before a space, at a stop of a script that
# needs no space, or at a blank line. One line break alone is only a wrapped line.
_SENTENCE_END = re.compile(r"""([.!?]+["'’”)]*(?=\s|$)|[。！？។៕।؟]+)|\n\s*\n""")


def prose() -> str:
    """A few pages of plain English, written for this course."""
    return (files(__package__) / "prose.txt").read_text(encoding="utf-8")


def khmer_words() -> dict[str, str]:
    """Some everyday Khmer words, each with its meaning."""
    lines = (files(__package__) / "khmer.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def read_text(path: str | Path) -> str:
    """A UTF-8 text file of at most `MAX_BYTES`, or an error that says what is wrong with it."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"there is no file at {file.resolve()}")
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{file} is larger than {MAX_BYTES // 10**6} MB: use a part of it")
    not_text = f"{file} is not UTF-8 text: open it in an editor and save it as plain text, encoding UTF-8"
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(not_text) from None
    if "\0" in text:
        raise ValueError(not_text)
    if not text.strip():
        raise ValueError(f"{file} is empty")
    return text


def sentences(text: str) -> list[list[str]]:
    """Each sentence as a list of lower-case words and punctuation marks.

    >>> sentences("The cat sat. Did it?")
    [['the', 'cat', 'sat', '.'], ['did', 'it', '?']]
    """
    marked = _SENTENCE_END.sub(lambda end: (end[1] or "") + END_OF_TEXT, text)
    cut = (split_words(sentence.lower()) for sentence in marked.split(END_OF_TEXT))
    return [words for chunks in cut if (words := [chunk.strip() for chunk in chunks if not chunk.isspace()])]
