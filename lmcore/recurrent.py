"""Layers that read a sequence one step at a time, and carry a state (chapters 8 and 9).

Each `step` is its equations written with Tensors, so backpropagation through time is the ordinary backward pass.
The gates lie side by side in one matrix, in PyTorch's order.
"""

import math
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator

from lmcore.functions import sigmoid, tanh
from lmcore.joining import stack
from lmcore.layers import Layer
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, as_tensor

State = TypeVar("State", Tensor, tuple[Tensor, Tensor])


class Recurrent(Layer, Generic[State]):
    """Write `step`. (batch, time, inputs) -> the hidden state after each step, (batch, time, width)"""

    blocks = 1  # How many weighted sums of `width` numbers a step needs.

    def __init__(self, inputs: int, width: int, rng: Generator) -> None:
        self.width = width
        self.input_weights = Tensor(rng.normal(0, 1 / math.sqrt(inputs), (inputs, self.blocks * width)))
        # Small enough that, to begin with, a state left alone fades and does not blow up.
        self.state_weights = Tensor(rng.normal(0, 1 / math.sqrt(3 * width), (width, self.blocks * width)))
        self.bias = Tensor(np.zeros(self.blocks * width))

    def step(self, x: Tensor, state: State) -> State:
        """From one input (batch, inputs) and the old state, the new state."""
        raise NotImplementedError(f"{type(self).__name__} needs a `step` method")

    def blank(self, batch: int) -> State:
        """The state before anything has been read."""
        raise NotImplementedError(f"{type(self).__name__} needs a `blank` method")

    def states(self, xs: Operand, start: State | None = None) -> list[State]:
        """The state after each step. After `backward`, each holds the gradient that reached it."""
        xs, inputs = as_tensor(xs, like=self.bias), self.input_weights.shape[0]
        if len(xs.shape) != 3 or xs.shape[2] != inputs or not xs.shape[1]:
            raise ValueError(
                f"weights of shape {self.input_weights.shape} need (batch, time, {inputs}), not {xs.shape}"
            )
        states = [self.blank(xs.shape[0]) if start is None else start]
        require_same(_hidden(states[0]).shape, (xs.shape[0], self.width), ("the starting state", "a hidden state"))
        for t in range(xs.shape[1]):
            states.append(self.step(xs[:, t], states[-1]))
        return states[1:]

    def __call__(self, xs: Operand, start: State | None = None) -> Tensor:
        return stack([_hidden(state) for state in self.states(xs, start)], axis=1)

    def _zeros(self, batch: int) -> Tensor:
        return Tensor(np.zeros((batch, self.width), self.bias.value.dtype))

    def _split(self, z: Tensor) -> list[Tensor]:
        return [z[..., block * self.width : (block + 1) * self.width] for block in range(self.blocks)]


class RNN(Recurrent[Tensor]):
    """A plain recurrent layer. The state is h, and all of it is rewritten at every step."""

    def blank(self, batch: int) -> Tensor:
        return self._zeros(batch)

    def step(self, x: Tensor, state: Tensor) -> Tensor:
        return tanh(x @ self.input_weights + state @ self.state_weights + self.bias)


class LSTM(Recurrent[tuple[Tensor, Tensor]]):
    """Long short-term memory: a recurrent layer whose gates decide what its cell keeps, writes and shows.

    The state is (h, c). The blocks are the input gate, the forget gate, the candidate and the output gate.
    """

    blocks = 4

    def __init__(self, inputs: int, width: int, rng: Generator, forget_bias: float = 1.0) -> None:
        super().__init__(inputs, width, rng)
        self.bias.value[width : 2 * width] = forget_bias

    def blank(self, batch: int) -> tuple[Tensor, Tensor]:
        return self._zeros(batch), self._zeros(batch)

    def step(self, x: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        h, c = state
        write, keep, candidate, show = self._split(x @ self.input_weights + h @ self.state_weights + self.bias)
        c = sigmoid(keep) * c + sigmoid(write) * tanh(candidate)
        return sigmoid(show) * tanh(c), c


class GRU(Recurrent[Tensor]):
    """A gated recurrent unit: one gate decides both what is kept and what is written.

    The state is h. The blocks are the reset gate, the update gate, which is the share kept, and the candidate.
    """

    blocks = 3

    def __init__(self, inputs: int, width: int, rng: Generator, keep_bias: float = 1.0) -> None:
        super().__init__(inputs, width, rng)
        self.bias.value[width : 2 * width] = keep_bias

    def blank(self, batch: int) -> Tensor:
        return self._zeros(batch)

    def step(self, x: Tensor, state: Tensor) -> Tensor:
        new, old = self._split(x @ self.input_weights + self.bias), self._split(state @ self.state_weights)
        reset, keep = sigmoid(new[0] + old[0]), sigmoid(new[1] + old[1])
        candidate = tanh(new[2] + reset * old[2])
        return candidate + keep * (state - candidate)


def _hidden(state: Tensor | tuple[Tensor, Tensor]) -> Tensor:
    return state[0] if isinstance(state, tuple) else state
