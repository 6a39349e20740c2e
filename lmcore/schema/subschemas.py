"""One part of a JSON Schema: its keywords, where it stands, and the parts that it refers to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any
from urllib.parse import unquote

_HONOURED = {
    *("$ref", "allOf", "anyOf", "oneOf", "type", "enum", "const"),
    *("properties", "required", "additionalProperties", "propertyNames"),
    *("items", "prefixItems", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "format", "pattern"),
}
_REMARKS = {  # These restrict no value.
    *("$schema", "$id", "$comment", "$defs", "definitions", "title", "description", "default", "examples"),
    *("deprecated", "readOnly", "writeOnly", "discriminator"),
}
# The second of each pair applies to whatever the first leaves out, so the two cannot come from different places.
_PAIRS = [{"properties", "additionalProperties"}, {"prefixItems", "items"}]


@dataclass(frozen=True)
class Subschema:
    rules: Any
    root: Any  # The whole schema, in which a $ref is looked up.
    path: str = ""  # Such as "orders[].price".
    references: tuple[str, ...] = ()  # Each $ref that was followed on the way here.

    def inside(self, rules: Any, step: str) -> "Subschema":
        return replace(self, rules=rules, path=(self.path + step).removeprefix("."))

    def refusal(self, problem: str) -> ValueError:
        return ValueError(f"the property {self.path!r} {problem}" if self.path else f"the schema {problem}")

    def counts(self, lower: str, upper: str) -> tuple[int, int | None]:
        """The values of a pair of keywords such as minLength and maxLength."""
        fewest, most = self.rules.get(lower, 0), self.rules.get(upper)
        limits = [0, fewest] if most is None else [0, fewest, most]
        if any(type(limit) is not int for limit in limits) or limits != sorted(limits):
            raise self.refusal(f"needs whole numbers with 0 <= {lower} <= {upper}")
        return fewest, most

    def alternatives(self) -> Iterator["Subschema"]:
        """A value may obey any one of these. None has a $ref, allOf, anyOf or oneOf, or an unknown keyword."""
        rules = self._restrictions(self.rules)
        if "$ref" in rules:
            reference = rules.pop("$ref")
            if reference in self.references:
                raise self.refusal(f"is recursive: {reference} contains itself, and no pattern can nest without limit")
            followed = replace(self, references=(*self.references, reference))
            yield from followed.combined(rules, self._look_up(reference)).alternatives()
        elif keyword := next((name for name in ("allOf", "anyOf", "oneOf") if name in rules), None):
            listed = rules.pop(keyword)
            if not isinstance(listed, list) or not listed or (keyword == "allOf" and len(listed) > 1):
                raise self.refusal(f"needs a list of {'just' if keyword == 'allOf' else 'at least'} one in {keyword!r}")
            options = [self.combined(rules, option) for option in listed]
            for option in options:
                yield from option.alternatives()
            if keyword == "oneOf" and not all(one._excludes(other) for one, other in combinations(options, 2)):
                raise self.refusal("uses 'oneOf', which needs objects that one property's const or enum tells apart")
        else:
            yield replace(self, rules=rules)

    def combined(self, outer: dict[str, Any], inner: Any) -> "Subschema":
        """Both sets of rules at once. The keywords beside a $ref or an anyOf hold as well as those inside it."""
        inner = self._restrictions(inner)
        clashes = {keyword for keyword in outer.keys() & inner.keys() if outer[keyword] != inner[keyword]}
        clashes.update(*(pair & outer.keys() for pair in _PAIRS if pair & inner.keys()))
        if clashes:
            raise self.refusal(f"has rules from two places that cannot be combined, at {min(clashes)!r}")
        return replace(self, rules=inner | outer)

    def listed(self) -> Any:
        """The values that a const or enum gives, or None."""
        return [self.rules["const"]] if "const" in self.rules else self.rules.get("enum")

    def _restrictions(self, rules: Any) -> dict[str, Any]:
        if not isinstance(rules, Mapping):
            raise self.refusal("must be a JSON object")
        if unknown := rules.keys() - _HONOURED - _REMARKS:
            raise self.refusal(f"uses {', '.join(sorted(map(repr, unknown)))}, which is not supported")
        return {keyword: value for keyword, value in rules.items() if keyword in _HONOURED}

    def _look_up(self, reference: Any) -> Any:
        """A reference is a JSON Pointer, in which ~1 stands for / and ~0 for ~."""
        start, *steps = unquote(str(reference)).split("/")
        found = self.root if start == "#" else None
        for step in steps:
            found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, Mapping) else None
        if found is None:
            raise self.refusal(f"has a '$ref' to {reference!r}, which is not in this schema")
        return found

    def _excludes(self, other: "Subschema") -> bool:
        """Whether no text of either can obey both, as in a discriminated union. Every property is always written."""
        return all(
            any(not any(value in theirs[name] for value in mine[name]) for name in mine.keys() & theirs.keys())
            for mine in self._tags()
            for theirs in other._tags()
        )

    def _tags(self) -> Iterator[dict[str, list[Any]]]:
        """For each alternative that is an object, those properties whose values are all listed."""
        for option in self.alternatives():
            properties, tags = option.rules.get("properties"), {}
            if option.rules.get("type") == "object" and isinstance(properties, Mapping):
                for name, rules in properties.items():
                    first, *others = islice(option.inside(rules, f".{name}").alternatives(), 2)
                    if not others and isinstance(first.listed(), list):
                        tags[name] = first.listed()
            yield tags
