"""Freeing an autograd's graph without recursion.

Python frees a chain of objects by calls within calls. A browser's stack has room for a few hundred, which a recurrent
network's graph soon passes, and then Python itself stops.
"""

from typing import Any

from lmcore.scalar import Scalar
from lmcore.tensor import Tensor

_waiting: list[object] = []  # The inputs of the nodes that have been freed.
_is_freeing = False


def _let_go(node: Any) -> None:
    global _is_freeing
    _waiting.append(getattr(node, "inputs", ()))
    node.inputs = ()
    if not _is_freeing:
        try:
            _is_freeing = True
            while _waiting:
                _waiting.pop()  # This may free more nodes, which only add to the list.
        finally:
            _is_freeing = False


def free_graphs_in_a_loop() -> None:
    Scalar.__del__ = Tensor.__del__ = _let_go  # type: ignore[attr-defined]
