"""Still plots and sounds of what a notebook has computed, in one style. Each has a caption that says what it shows.

They need only NumPy and the standard library, so the book's Python draws the same ones.
"""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from html import escape
from wave import Wave_write

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcourse.figures.stills import clouds, lines, tiles
from lmcourse.figures.stills.card import SHOWN_WIDTH, Card


def curves(
    series: Mapping[str, ArrayLike],
    across: str,
    up: str,
    caption: str,
    *,
    xs: ArrayLike | None = None,
    log_across: bool = False,
    log_up: bool = False,
    limits: tuple[float, float] | None = None,
) -> None:
    """Up to six named lines. `across` and `up` name the axes, `xs` is 0, 1, 2... by default, and `limits` bound y."""
    _show(lines.curves(series, across, up, xs, log_across, log_up, limits), caption)


def images(pictures: ArrayLike, titles: Sequence[object], caption: str, *, columns: int = 10) -> None:
    """Square pictures, flat or not, each under its title. If any entry is below 0, orange is above and blue below."""
    _show(tiles.images(pictures, titles, columns), caption)


def regions(score: Callable[[Floats], ArrayLike], points: ArrayLike, labels: ArrayLike, caption: str) -> None:
    """Labelled points (n, 2) on a model's map. `score` gives each row of points a number, above 0 for class 1."""
    _show(clouds.regions(score, points, labels), caption)


def scatter(samples: Mapping[str, ArrayLike], real: ArrayLike, caption: str) -> None:
    """A square panel for each named set of points (n, 2), beside one for the real points. All have the same axes."""
    _show(clouds.scatter(samples, real), caption)


def sound(wave: ArrayLike, rate: int, caption: str) -> None:
    """A player for a wave whose full scale is -1 to 1. It is not made louder or softer, so that two can be compared."""
    samples = np.asarray(wave, dtype=float)
    if samples.ndim == 0 or samples.shape[1:] not in ((), (1,), (2,)):
        raise ValueError(f"a wave must have the shape (samples,), or (samples, 2) for stereo, not {samples.shape}")
    if not rate >= 1:
        raise ValueError(f"rate is the number of samples a second, such as 8000, not {rate}")
    file = io.BytesIO()
    with Wave_write(file) as writer:
        writer.setparams((samples.shape[1] if samples.ndim == 2 else 1, 2, rate, 0, "NONE", ""))
        writer.writeframes(np.round(np.nan_to_num(samples).clip(-1, 1) * 32767).astype(np.int16).tobytes())
    source = _address("audio/wav", file.getvalue())
    player = f'<audio controls aria-label="{escape(caption)}" style="max-width:100%" src="{source}"></audio>'
    _display({"text/html": player + _caption(caption), "text/plain": f"Sound: {caption}"})


def _show(card: Card, caption: str) -> None:
    """JupyterLab takes the Markdown, which it shows even in a notebook that it does not trust. The book takes the SVG.

    Neither is stored in an instructor's notebook or compared by nbval, as HTML would be.
    """
    image = card.image()
    alternative = escape(card.alternative).replace("$", "&#36;").replace("\\", "&#92;")  # Or it is taken for maths.
    tag = f'<img alt="{alternative}" src="{_address("image/svg+xml", image.encode())}">'
    _display({"image/svg+xml": image, "text/markdown": tag, "text/plain": "Plot"})
    _display({"text/html": _caption(caption), "text/plain": caption})


def _display(bundle: dict[str, str]) -> None:
    from IPython.display import display

    display(bundle, raw=True)


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _caption(words: str) -> str:
    style = f"max-width:{SHOWN_WIDTH}px;font-size:13.5px;opacity:.8"
    return f'<div class="lm-caption" style="{style}">{escape(words)}</div>'
