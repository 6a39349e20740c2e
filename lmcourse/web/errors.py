"""An error in a cell, told by the lines of the page's own editors."""

import traceback
from collections.abc import Mapping

from lmcourse.exercises.usual_errors import in_plain_words

_MOST_LINES = 6
# What a notebook has and a browser lacks.
_ON_THE_DESKTOP = {
    "scipy": "SciPy",
    "sklearn": "scikit-learn",
    "huggingface_hub": "a download from the Hugging Face hub",
    **{name: f"`{name}`" for name in ("matplotlib", "regex", "safetensors", "torch", "ipywidgets", "jinja2")},
}


def lacking(error: BaseException) -> str:
    """What the code needs that only a notebook has, if that is the cause."""
    return _ON_THE_DESKTOP.get(str(error.name).split(".")[0], "") if isinstance(error, ModuleNotFoundError) else ""


def explained(error: BaseException, places: Mapping[str, str]) -> dict[str, str]:
    """`places` has words for each file name that is a cell's."""
    frames = [(x.filename, x.lineno, x.line) for x in traceback.extract_tb(error.__traceback__)]
    message = str(error)[:1000]
    if isinstance(error, SyntaxError):
        frames, message = [*frames, (str(error.filename), error.lineno, error.text)], error.msg
    lines = [
        f"Line {number} of {places[file]}:\n    {(text or '').strip()}"
        for file, number, text in frames
        if file in places
    ]
    kind = MemoryError if isinstance(error, MemoryError) else type(error)  # NumPy has a private one.
    said = f"{kind.__name__}: {message}".removesuffix(": ")
    return {
        "error": said,
        "where": "\n".join(list(dict.fromkeys(lines))[-_MOST_LINES:]),
        "advice": _advice(error, said),
    }


def _advice(error: BaseException, said: str) -> str:
    if needed := lacking(error):
        return f"This needs {needed}, which the page does not have. It runs in the lesson's notebook."
    match error:
        case MemoryError():
            return (
                "This browser has no more memory to give Python, which can have 4 GB at most. Use smaller arrays, "
                "or close other tabs and reload the page. Your code is kept."
            )
        case SyntaxError(text=str(line)) if line.strip().startswith(("%", "!")):
            return "A line that starts with % or ! is a command of Jupyter's. The page runs only Python."
        case NotImplementedError():
            return "The function still has its `raise NotImplementedError` line. Put your own code in its place."
        case AssertionError():
            return "What that `assert` says is not so."
    found = in_plain_words(said)
    return found.words if found else ""
