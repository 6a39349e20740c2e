"""What `lmcourse train` does, and prints."""

import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from lmcourse.errors import CourseError, bad_input
from lmcourse.models.plan import training_text
from lmcourse.models.trainer import workers
from lmcourse.models.training_run import Run
from lmcourse.terminal import say


def train(source: str, folder: Path, chosen: Mapping[str, Any]) -> bool:
    """Start a run, or go on with the one in `folder`. Returns whether it got to the end."""
    with bad_input():
        run = Run(training_text(source), folder, chosen)
    steps, size = run.settings.steps, sum(each.value.size for each in run.trainer.model.parameters())
    say(f"{len(run.ids):,} tokens to learn from, of {run.tokenizer.vocab_size:,} kinds. {size:,} parameters.")
    if run.done < steps:
        say(f"Going on from step {run.done:,} of {steps:,}." if run.done else f"Training for {steps:,} steps.")
        _advance(run)
    if run.done < steps:
        say(f"Stopped and saved at step {run.done:,}. The same command goes on from there.")
        return False
    step, loss = run.best
    say(f"Finished. {folder} holds the model from step {step:,}, at {run.bits_per_byte(loss):.3f} bits per byte.")
    say("To hear from it, give that folder to `lmcourse generate` as --model.")
    return True


def _advance(run: Run) -> None:
    steps = run.settings.steps
    with _sole_use(run.folder), _ctrl_c() as pressed, workers() as pool:
        run.save()
        with tqdm(total=steps, initial=run.done, unit="step", leave=False, disable=None) as bar:
            while run.done < steps and not pressed.is_set():
                run.step(pool)
                bar.set_postfix_str(f"loss {run.losses[-1]:.2f}", refresh=False)
                bar.update()
                if run.review_is_due:
                    sample, loss = run.review(), run.held_out[-1][1]
                    with tqdm.external_write_mode():
                        say(f"step {run.done:,}: held-out loss {loss:.3f}, {run.bits_per_byte(loss):.3f} bits per byte")
                        say(f"    {' '.join(sample.split())}", "dim")
        run.save()


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise CourseError(f"another `lmcourse train` is still working in {folder}") from None


@contextmanager
def _ctrl_c() -> Iterator[threading.Event]:
    """Ctrl-C only raises a flag, so that it never lands in the middle of a step."""
    pressed = threading.Event()
    before = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)
