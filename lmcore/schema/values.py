"""The pattern of any JSON value that obeys a schema: an object, an array, a listed value or a plain one."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lmcore.automata.parsing import LONGEST_PATTERN
from lmcore.schema.numbers import bounds, integer_pattern, number_pattern
from lmcore.schema.strings import string_pattern
from lmcore.schema.subschemas import Subschema

_PLAIN_TYPES: dict[str, list[type]] = {
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "null": [type(None)],
}
_COMMA = ", ?"


def value_pattern(schema: Subschema) -> str:
    return _joined("|", (pattern for option in schema.alternatives() for pattern in _patterns(option)), schema)


def _patterns(schema: Subschema) -> list[str]:
    """One for each type, or for each listed value."""
    listed = schema.listed()
    implied = list(_PLAIN_TYPES) if listed is not None else ["object"] if "properties" in schema.rules else []
    kinds = schema.rules.get("type", implied)
    kinds = kinds if isinstance(kinds, list) else [kinds]
    if not kinds or not all(isinstance(kind, str) and kind in _BY_TYPE for kind in kinds):
        raise schema.refusal(f"needs an enum, or a type out of {', '.join(_BY_TYPE)}; not {schema.rules.get('type')!r}")
    if listed is None:
        return [_BY_TYPE[kind](schema) for kind in kinds]
    if not (isinstance(listed, list) and listed and all(_obeys(value, kinds, schema) for value in listed)):
        raise schema.refusal("has an enum or const, which must give plain values that obey its other rules")
    return [_exactly(value) for value in listed]


def _obeys(value: Any, kinds: list[str], schema: Subschema) -> bool:
    if not any(type(value) in _PLAIN_TYPES.get(kind, []) for kind in kinds):
        return False
    if "const" in schema.rules and "enum" in schema.rules and not _is_among(value, schema.rules["enum"]):
        return False
    if type(value) is str:
        return bool(re.fullmatch(string_pattern(schema), json.dumps(value, ensure_ascii=False)))
    lowest, highest = bounds(schema)
    return type(value) not in (int, float) or lowest <= value <= highest


def _is_among(value: Any, enum: Any) -> bool:
    """True equals 1 in Python, but not in JSON."""
    return isinstance(enum, list) and (value, type(value) is bool) in [(each, type(each) is bool) for each in enum]


def _object(schema: Subschema) -> str:
    """One that lists its properties has just those. Any other is a dictionary."""
    properties, required = schema.rules.get("properties", {}), schema.rules.get("required", [])
    if not isinstance(properties, Mapping):
        raise schema.refusal("needs an object of 'properties'")
    if not isinstance(required, list) or not all(isinstance(name, str) and name in properties for name in required):
        raise schema.refusal("needs a 'required' that lists names among its 'properties'")
    if "properties" not in schema.rules:
        return _dictionary(schema)
    if "propertyNames" in schema.rules:
        raise schema.refusal("uses 'propertyNames' beside 'properties', which is not supported")
    members = (
        f"{_exactly(name)}: ?(?:{value_pattern(schema.inside(rules, f'.{name}'))})"
        for name, rules in properties.items()
    )
    return rf"\{{{_joined(_COMMA, members, schema)}\}}"


def _dictionary(schema: Subschema) -> str:
    if not isinstance(rules := schema.rules.get("additionalProperties"), Mapping):
        raise schema.refusal("needs 'properties', or a type for its values in 'additionalProperties'")
    names = schema.inside(schema.rules.get("propertyNames", {}), ".<name>")
    name = value_pattern(names.combined({"type": "string"}, names.rules))
    member = f"(?:{name}): ?(?:{value_pattern(schema.inside(rules, '.*'))})"
    return rf"\{{(?:{member}(?:{_COMMA}{member})*)?\}}"


def _array(schema: Subschema) -> str:
    """All the "prefixItems" of a tuple come first. Then come "items", until there are enough."""
    fewest, most = schema.counts("minItems", "maxItems")
    prefix, rest = schema.rules.get("prefixItems", []), schema.rules.get("items", False)
    if not isinstance(prefix, list):
        raise schema.refusal("needs a list of 'prefixItems'")
    items = [schema.inside(rules, f"[{index}]") for index, rules in enumerate(prefix[:most])]
    head = _joined(_COMMA, (f"(?:{value_pattern(item)})" for item in items), schema)
    if len(items) == most or (rest is False and len(items) >= max(fewest, 1)):
        return rf"\[{head}\]"
    if rest is False:
        raise schema.refusal("needs a type for its 'items'")
    item = f"(?:{value_pattern(schema.inside(rest, '[]'))})"
    written = max(len(items), 1)  # Every item after these has a comma before it.
    more = f"{{{max(fewest - written, 0)},{'' if most is None else most - written}}}"
    body = f"{head or item}(?:{_COMMA}{item}){more}"
    return rf"\[{body}\]" if items or fewest else rf"\[(?:{body})?\]"


def _exactly(value: Any) -> str:
    return re.escape(json.dumps(value, ensure_ascii=False, allow_nan=False))


def _joined(between: str, patterns: Iterable[str], schema: Subschema) -> str:
    """It stops as soon as the pattern is too long: a few references can stand for millions of values."""
    kept, length = [], -len(between)
    for pattern in patterns:
        kept.append(pattern)
        if (length := length + len(between) + len(pattern)) > LONGEST_PATTERN:
            raise schema.refusal(f"is too large: its pattern would have over {LONGEST_PATTERN:,} characters")
    return between.join(kept)


_BY_TYPE: dict[str, Callable[[Subschema], str]] = {
    "object": _object,
    "array": _array,
    "string": string_pattern,
    "integer": integer_pattern,
    "number": number_pattern,
    "boolean": lambda _: "true|false",
    "null": lambda _: "null",
}
