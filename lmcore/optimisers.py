"""From gradients to a step (chapter 3), and weight decay (chapter 4). The conventions are PyTorch's.

>>> weight = Tensor(1.0)
>>> (weight * 1).backward()
>>> AdamW([weight], learning_rate=0.1, weight_decay=0.5).step()
>>> round(float(weight), 6)
0.85
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from lmcore.arrays import Floats
from lmcore.tensor import Tensor

Memory = dict[str, Any]  # What an optimiser remembers about one parameter.


class Optimiser:
    """The base of every optimiser. Its `step` moves each parameter that has a gradient.

    Write `direction`. `weight_decay` is an L2 penalty: it adds that share of the weight to the gradient.
    """

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, weight_decay: float = 0.0) -> None:
        self.parameters = list(dict.fromkeys(parameters))
        if not self.parameters or not all(isinstance(parameter, Tensor) for parameter in self.parameters):
            raise ValueError("an optimiser needs a list of Tensors, such as `model.parameters()`")
        self.learning_rate = _within("learning_rate", learning_rate, math.inf)
        self.weight_decay = _within("weight_decay", weight_decay, math.inf)
        self.memories: list[Memory] = [{} for _ in self.parameters]

    def step(self) -> None:
        """Move each parameter that the latest loss reached. That uses the gradients up, so none is applied twice."""
        if not (gradients := latest_gradients(self.parameters)):
            raise ValueError("no parameter has a gradient: call `backward()` on a loss that was computed from them")
        for parameter, memory in zip(self.parameters, self.memories, strict=True):
            if parameter in gradients:
                change = float(self.learning_rate) * self._with_decay(parameter.value, gradients[parameter], memory)
                parameter.value = np.asarray(parameter.value - change)
            parameter.gradient = None

    def direction(self, gradient: Floats, memory: Memory) -> Floats:
        """What the learning rate multiplies."""
        raise NotImplementedError(f"{type(self).__name__} needs a `direction` method")

    def _with_decay(self, weight: Floats, gradient: Floats, memory: Memory) -> Floats:
        return self.direction(gradient + self.weight_decay * weight if self.weight_decay else gradient, memory)


class SGD(Optimiser):
    """Step along the gradient or, with `momentum`, along a fading sum of all the gradients so far."""

    def __init__(
        self, parameters: Iterable[Tensor], learning_rate: float, momentum: float = 0.0, weight_decay: float = 0.0
    ) -> None:
        super().__init__(parameters, learning_rate, weight_decay)
        self.momentum = _within("momentum", momentum, 1)

    def direction(self, gradient: Floats, memory: Memory) -> Floats:
        memory["velocity"] = self.momentum * memory.get("velocity", 0) + gradient
        return memory["velocity"]


class RMSProp(Optimiser):
    """Divide each entry of the gradient by its own recent size."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        learning_rate: float,
        beta: float = 0.99,
        epsilon: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, learning_rate, weight_decay)
        self.beta, self.epsilon = _within("beta", beta, 1), _within("epsilon", epsilon, math.inf)

    def direction(self, gradient: Floats, memory: Memory) -> Floats:
        memory["square"] = self.beta * memory.get("square", 0) + (1 - self.beta) * gradient * gradient
        return gradient / (np.sqrt(memory["square"]) + self.epsilon)


class Adam(Optimiser):
    """A running mean of the gradient, over the root of a running mean of its square."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        learning_rate: float,
        betas: tuple[float, float] = (0.9, 0.999),
        epsilon: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, learning_rate, weight_decay)
        self.betas = [_within("each of betas", beta, 1) for beta in betas]
        self.epsilon = _within("epsilon", epsilon, math.inf)

    def direction(self, gradient: Floats, memory: Memory) -> Floats:
        beta1, beta2 = self.betas
        steps = memory["steps"] = memory.get("steps", 0) + 1
        memory["mean"] = beta1 * memory.get("mean", 0) + (1 - beta1) * gradient
        memory["square"] = beta2 * memory.get("square", 0) + (1 - beta2) * gradient * gradient
        # Both started at 0, and so far hold only a share 1 - beta ** steps of what they should.
        mean, square = memory["mean"] / (1 - beta1**steps), memory["square"] / (1 - beta2**steps)
        return mean / (np.sqrt(square) + self.epsilon)


class AdamW(Adam):
    """Adam whose decay goes round the running means, and shrinks the weight from before the step."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        learning_rate: float,
        betas: tuple[float, float] = (0.9, 0.999),
        epsilon: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(parameters, learning_rate, betas, epsilon, weight_decay)

    def _with_decay(self, weight: Floats, gradient: Floats, memory: Memory) -> Floats:
        return self.direction(gradient, memory) + self.weight_decay * weight


def latest_gradients(parameters: Iterable[Tensor]) -> dict[Tensor, Floats]:
    """From the last `backward` that reached any of them, or set by hand since. One from an earlier loss is stale."""
    parameters = list(parameters)
    latest = max((parameter.reached_at for parameter in parameters), default=0)
    return {each: each.gradient for each in parameters if each.gradient is not None and each.gradient_at >= latest}


def clip_gradients(parameters: Iterable[Tensor], limit: float) -> float:
    """If all the gradients, as one long vector, are longer than `limit`, scale them to it. Returns the old length."""
    if not limit > 0:
        raise ValueError(f"the limit on a gradient's length must be above 0, not {limit}")
    gradients = latest_gradients(parameters)
    # In float64, because it is just when gradients explode that their squares overflow float32.
    length = math.sqrt(sum(np.square(gradient, dtype=np.float64).sum() for gradient in gradients.values()))
    if length > limit:
        for parameter, gradient in gradients.items():
            parameter.gradient = gradient * float(limit / length)
    return length


def _within(name: str, value: float, above: float) -> float:
    if not 0 <= value < above:
        raise ValueError(f"{name} must be at least 0 and {'below 1' if above == 1 else 'finite'}, not {value}")
    return float(value)
