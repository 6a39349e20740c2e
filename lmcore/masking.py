"""Constrained decoding: ruling tokens out of one reply as it grows (chapter 15, Constraints)."""

from collections.abc import Sequence

import numpy as np

from lmcore.arrays import Floats
from lmcore.constraints import Constraint


class Mask:
    """Follows a reply through a constraint's states. With no constraint, it allows everything."""

    def __init__(self, constraint: Constraint | None, end_ids: Sequence[int]) -> None:
        self.constraint, self.end_ids = constraint, list(end_ids)
        self.state = constraint.start if constraint else None

    def __call__(self, logits: Floats) -> Floats:
        """The logits, with -inf for each token that may not come next. An end token may, once the text is complete."""
        if not self.constraint:
            return logits
        allowed = self.constraint.allowed(self.state).copy()
        if allowed.shape != logits.shape:
            raise ValueError(f"the constraint is for {len(allowed):,} tokens, and the model has {len(logits):,}")
        allowed[self.end_ids] = self.constraint.may_end(self.state)
        if not allowed.any():
            raise ValueError("this model's vocabulary cannot spell what the constraint asks for next")
        return np.where(allowed, logits, -np.inf)

    def advance(self, token: int) -> None:
        if self.constraint:
            self.state = self.constraint.after(self.state, token)

    @property
    def finished(self) -> bool:
        """The text is complete and nothing else could come, so the model need not be asked."""
        if not self.constraint:
            return False
        return self.constraint.may_end(self.state) and not self.constraint.allowed(self.state).any()
