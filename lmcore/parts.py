"""Finding the layers and Tensors inside a layer, however they are kept, and telling parameters from activations."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

from lmcore.tensor import Tensor


class Holder:
    """Something whose attributes may be Tensors, other Holders, or lists, tuples and dicts of them.

    A Tensor that an operation gave, or that the Holder was called on, is an activation. The exception is an attribute
    in which `__init__` put a Tensor: that stays a parameter, so `self.weights = Tensor(start) * 0.1` is one.
    """

    _built: Collection[str] = ()  # Those attributes.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, watched in {"__init__": _noting_parameters, "__call__": _noting_inputs}.items():
            if name in vars(cls):
                setattr(cls, name, watched(vars(cls)[name]))


def walk(root: Holder) -> Iterator[tuple[str, Tensor]]:
    """Each Tensor that is no activation, once, with its path, such as "steps.0.bias"."""
    seen: set[int] = set()

    def visit(thing: object, path: str, holder: Holder | None) -> Iterator[tuple[str, Tensor]]:
        """`holder` is the one that keeps the thing, or None if it does so in an attribute for parameters."""
        if id(thing) in seen or (holder is not None and _is_activation(thing, holder)):
            return
        seen.add(id(thing))
        if isinstance(thing, Tensor):
            yield path.removeprefix("."), thing
        for name, part in _inside(thing):
            if isinstance(thing, Holder):
                holder = None if name in thing._built else thing
            yield from visit(part, f"{path}.{name}", holder)

    return visit(root, "", None)


def _is_activation(thing: object, holder: Holder) -> bool:
    return isinstance(thing, Tensor) and (thing.computed or any(holder is each for each in thing.given_to))


def _inside(thing: object) -> Iterable[tuple[object, object]]:
    if isinstance(thing, Holder):
        return vars(thing).items()
    if isinstance(thing, Mapping):
        return thing.items()
    return enumerate(thing) if isinstance(thing, list | tuple) else ()


def _noting_parameters(build: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(build)
    def build_and_note(self: Holder, /, *arguments: Any, **options: Any) -> None:
        __tracebackhide__ = True  # A notebook then leaves this step out of an error's report.
        build(self, *arguments, **options)
        self._built = {name for name, kept in vars(self).items() if _keeps_a_tensor(kept)}

    return build_and_note


def _noting_inputs(call: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(call)
    def note_and_call(self: Holder, /, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        for given in (*arguments, *options.values()):
            if isinstance(given, Tensor) and not _is_activation(given, self):
                given.given_to += (self,)
        return call(self, *arguments, **options)

    return note_and_call


def _keeps_a_tensor(kept: object) -> bool:
    """Itself or in a container. Those inside another Holder are that one's affair."""
    if isinstance(kept, Tensor | Holder):
        return isinstance(kept, Tensor)
    return any(_keeps_a_tensor(part) for _, part in _inside(kept))
