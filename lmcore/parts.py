"""Finding the layers and Tensors inside a layer, however they are kept (chapter 2)."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

from lmcore.tensor import Tensor


class Holder:
    """Something whose attributes may be Tensors, other Holders, or lists, tuples and dicts of them.

    A Tensor that an operation gave is an activation, and is passed over. The exception is an attribute in which
    `__init__` put a Tensor: that stays a parameter, so `self.weights = Tensor(start) * 0.1` is one.
    """

    _built: frozenset[str] = frozenset()  # Those attributes.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__init__" in vars(cls):
            cls.__init__ = _noting_tensors(cls.__init__)  # type: ignore[method-assign]


def walk(root: object) -> Iterator[tuple[str, Holder | Tensor]]:
    """Each Holder, and each Tensor that is no activation, once, with its path, such as "steps.0.bias"."""
    seen: set[int] = set()

    def visit(thing: object, path: str, built: bool) -> Iterator[tuple[str, Holder | Tensor]]:
        if id(thing) in seen or (isinstance(thing, Tensor) and thing.computed and not built):
            return
        seen.add(id(thing))
        if isinstance(thing, Holder | Tensor):
            yield path.removeprefix("."), thing
        for name, part in _inside(thing):
            yield from visit(part, f"{path}.{name}", name in thing._built if isinstance(thing, Holder) else built)

    return visit(root, "", built=True)


def _inside(thing: object) -> Iterable[tuple[object, object]]:
    if isinstance(thing, Holder):
        return vars(thing).items()
    if isinstance(thing, Mapping):
        return thing.items()
    return enumerate(thing) if isinstance(thing, list | tuple) else ()


def _noting_tensors(build: Callable[..., None]) -> Callable[..., None]:
    @wraps(build)
    def build_and_note(self: Holder, *arguments: Any, **options: Any) -> None:
        build(self, *arguments, **options)
        self._built = frozenset(name for name, kept in vars(self).items() if _keeps_a_tensor(kept))

    return build_and_note


def _keeps_a_tensor(kept: object) -> bool:
    return not isinstance(kept, Holder) and any(isinstance(part, Tensor) for _, part in walk(kept))
