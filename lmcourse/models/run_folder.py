"""The folder of a run of `train` or `tune`: its checkpoint, its lock and its plot."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from lmcore.arrays import Floats
from lmcore.pretrained.storage import read_arrays
from lmcourse.errors import CourseError
from lmcourse.figures.svg import BLUE, ORANGE
from lmcourse.files import write_file

CHECKPOINT = "checkpoint.safetensors"
_OUTPUTS = ("config.json", "model.safetensors", "tokenizer.json", "loss.png")


def read_checkpoint(
    folder: Path, command: str, outputs: Sequence[str] = ()
) -> tuple[dict[str, Floats], dict[str, Any]]:
    """Its arrays and its notes, which are empty for a new run. A folder with anyone else's model is refused."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, and a model is a folder: choose another --out")
    if not (folder / CHECKPOINT).exists():
        for name in (*_OUTPUTS, *outputs):
            if (folder / name).exists():
                raise CourseError(f"{folder} already has a {name}, and no {CHECKPOINT}: choose another --out")
        return {}, {}
    try:
        state, notes = read_arrays(folder / CHECKPOINT)
    except ValueError as error:
        raise CourseError(f"{error}. The run cannot go on from it: choose another --out") from error
    if (owner := notes.get("command", "train")) != command:
        raise CourseError(f"{folder} holds a run of `lmcourse {owner}`: choose another --out")
    return state, notes


def require_same_options(stored: Mapping[str, Any], chosen: Mapping[str, Any], folder: Path) -> None:
    for name, value in chosen.items():
        if value != stored[name]:
            flag = f"--{name.replace('_', '-')}"
            had = f"no {flag}" if stored[name] is None else f"{flag} {stored[name]}"
            raise CourseError(f"{folder} holds a run with {had}: keep that, or choose another --out")


@contextmanager
def sole_use(folder: Path, command: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise CourseError(f"another `lmcourse {command}` is still working in {folder}") from None


def plot_losses(folder: Path, losses: Sequence[float], reviews: Sequence[tuple[int, float]]) -> None:
    """`losses` has each step's, and `reviews` a step and a held-out loss for each point."""
    from matplotlib.figure import Figure  # The course's own kit draws no PNG.

    steps, held_out = zip(*reviews, strict=True)
    training = [np.mean(part) if len(part) else np.nan for part in np.split(np.array(losses), steps)[:-1]]
    figure = Figure((5.4, 3.3), layout="constrained")
    axes = figure.add_subplot(xlabel="step", ylabel="loss, in nats a token")
    marker = "o" if len(steps) <= 15 else ""
    axes.plot(steps, training, f"{marker}-", color=BLUE, markersize=4, label="training, since the last point")
    axes.plot(steps, held_out, f"{marker}--", color=ORANGE, markersize=4, label="held out")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    write_file(folder / "loss.png", png.getvalue())
