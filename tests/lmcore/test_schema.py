"""Schemas against Pydantic and `jsonschema`, and bounded numbers against arithmetic."""

import json
import random
import re
from datetime import UTC, date, datetime, time
from enum import Enum, IntEnum
from functools import cache
from ipaddress import IPv4Address
from itertools import product
from typing import Annotated, Literal
from uuid import UUID

import numpy as np
import pytest
from jsonschema import Draft202012Validator as Validator

from lmcore.automata import DEAD, compile_pattern
from lmcore.schema import schema_pattern

from support import peer

INTEGER, TEXT = {"type": "integer"}, {"type": "string"}
UUID4 = UUID("0b9f6c1e-52d7-4a83-9e41-7c05d2f8a6b3")


class Size(Enum):
    SMALL = "s"
    LARGE = 'the "big" one'


class Level(IntEnum):
    LOW = -1
    HIGH = 10


def random_texts(pattern, count):
    """Walks that choose among states first, so that a closing quote is as likely as all the letters together."""
    automaton, rng = compile_pattern(pattern), random.Random(0)

    @cache
    def ways_on(state):
        row = automaton.moves[state]
        ways = [np.flatnonzero(row == target).tolist() for target in sorted(set(row.tolist()) - {DEAD})]
        return ways + [None] * bool(automaton.accepting[state])

    for _ in range(count):
        state, spelt = 0, bytearray()
        while way := rng.choice(ways_on(state)):
            spelt.append(rng.choice(way))
            state = automaton.walk(spelt[-1:], state)
        yield spelt.decode()


def assert_only_valid_texts(schema):
    validator = Validator(schema, format_checker=Validator.FORMAT_CHECKER)
    texts = set(random_texts(schema_pattern(schema), 60))
    for text in texts:
        validator.validate(json.loads(text))
    return texts


@cache
def pydantic_fields():
    """Each field's annotation, and some values that it allows."""
    pydantic = peer("pydantic")
    field, model = pydantic.Field, pydantic.create_model
    cat = model("Cat", kind=(Literal["cat"], "cat"), lives=(int, field(9, gt=0, lt=10)))
    dog = model("Dog", kind=(Literal["dog", "pup"], ...), size=(Size, field(Size.SMALL, description="How big")))
    home = model("Home", cat=(cat | None, None), dogs=(list[dog], []), __config__={"extra": "forbid"})
    return {
        "enum": (Size, list(Size)),
        "enum of integers": (Level, list(Level)),
        "literal": (Literal["a.b", 3, True, None], ["a.b", 3, True, None]),
        "optional": (str | None, [None, "", 'ខ្មែរ\n"\\\x01']),
        "union": (int | bool | list[float], [-3, False, [], [0.5, 1e-07]]),
        "age": (Annotated[int, field(ge=0, le=120)], [0, 99, 120]),
        "optional and bounded": (Annotated[int | None, field(lt=-5)], [None, -6, -(10**14)]),
        "share": (Annotated[float, field(gt=0, le=1)], [0.001, 0.25, 1.0]),
        "short string": (Annotated[str, field(min_length=1, max_length=3)], ["a", "🌊\tc"]),
        "list": (list[str], [[], ["a"], ["a", "b", "c"]]),
        "sized list": (Annotated[list[bool], field(min_length=2, max_length=3)], [[True] * 2, [False] * 3]),
        "list of lists": (list[list[Level]], [[[], [Level.LOW, Level.HIGH]]]),
        "tuple": (tuple[int, Size], [(1, Size.LARGE)]),
        "empty tuple": (tuple[()], [()]),
        "dictionary": (dict[str, int], [{}, {"a": 1, "b": 2}]),
        "dictionary by enum": (dict[Size, bool], [{Size.SMALL: True}]),
        "nested": (home, [home(), home(cat=cat(lives=1), dogs=[dog(kind="dog"), dog(kind="pup")])]),
        "tagged union": (Annotated[cat | dog, field(discriminator="kind")], [cat(), dog(kind="pup")]),
        "date": (date, [date(1, 1, 1), date(2000, 2, 29)]),
        "time": (time, [time(23, 59, 59, 5, UTC)]),
        "date and time": (datetime, [datetime(2024, 12, 31, 6, 30, tzinfo=UTC)]),
        "uuid": (tuple[UUID, pydantic.UUID4], [(UUID(int=7), UUID4)]),
        "address": (IPv4Address, [IPv4Address("192.0.2.255")]),
        "code": (Annotated[str, field(pattern=r"^[A-Z]{2}-\d+$", max_length=6)], ["AB-1", "AB-123"]),
        "search": (Annotated[str, field(pattern=r'"\w\W|^\\')], ['a"b c', "\\ខ"]),
    }


def test_every_text_validates_in_pydantic_and_what_it_dumps_is_allowed():
    for name, (annotation, values) in pydantic_fields().items():
        model = peer("pydantic").create_model("Record", value=(annotation, ...), note=(None, None))
        schema = model.model_json_schema()
        for text in assert_only_valid_texts(schema):
            model.model_validate_json(text, strict=True)
        for value in values:
            assert re.fullmatch(schema_pattern(schema), model(value=value).model_dump_json()), (name, value)


def test_a_model_that_contains_itself_is_refused():
    class Person(peer("pydantic").BaseModel):
        friends: list["Person"]

    with pytest.raises(ValueError, match=r"the property 'friends\[\]' is recursive: #/\$defs/Person"):
        schema_pattern(Person.model_json_schema())


def test_a_flat_schemas_pattern_is_as_it_was_released():
    fields = {"a": {"type": "string", "maxLength": 2}, "b": {"type": ["integer", "null"]}, "c": {"enum": ["x.y", 1]}}
    assert schema_pattern({"type": "object", "properties": fields}) == (
        r'\{"a": ?(?:"(?:[^"\\\x00-\x1f]|\\(?:["\\/bfnrt]|u(?:[0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}))'
        r'{0,2}"), ?"b": ?(?:-?(?:0|[1-9][0-9]{0,14})|null), ?"c": ?(?:"x\.y"|1)\}'
    )


def test_bounded_integers_are_just_those_of_range():
    texts = [*map(str, range(-1100, 1101)), "-0", "00", "07", "-07", "", "-"]
    ends = [None, -1001, -100, -37, -1, 0, 1, 9, 10, 120, 999]
    for low, high in product(ends, ends):
        expected = range(-1100 if low is None else low, 1101 if high is None else high + 1)
        if expected and (low, high) != (None, None):
            lower = {} if low is None else {"minimum": low} if low % 2 else {"exclusiveMinimum": low - 1}
            upper = {} if high is None else {"exclusiveMaximum": high + 1} if high % 2 else {"maximum": high + 0.5}
            pattern = re.compile(schema_pattern(INTEGER | lower | upper))
            assert list(filter(pattern.fullmatch, texts)) == list(map(str, expected)), (low, high)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-2.5, 0.1), (0.07, 0.3), (-11, -9.95), (1.05, 12)])
def test_bounded_numbers_are_just_those_that_compare_so(low, high):
    texts = [f"{count / 10**places:.{places}f}" for places in range(3) for count in range(-1300, 1300)]
    texts += [f"{bound + step * 1e-14:.15f}" for bound in (low, high) for step in (-1, 1)]
    closed = re.compile(schema_pattern({"type": "number", "minimum": low, "maximum": high}))
    opened = re.compile(schema_pattern({"type": "number", "exclusiveMinimum": low, "exclusiveMaximum": high}))
    assert list(filter(closed.fullmatch, texts)) == [text for text in texts if low <= float(text) <= high]
    assert list(filter(opened.fullmatch, texts)) == [text for text in texts if low < float(text) < high]


def test_a_number_that_would_be_read_as_its_exclusive_bound_is_not_allowed():
    assert float(text := "100.000000000000001") == 100
    assert not re.fullmatch(schema_pattern({"type": "number", "exclusiveMinimum": 100}), text)


def test_dates_are_just_those_of_the_calendar():
    pattern = re.compile(schema_pattern(TEXT | {"format": "date"}))
    days = [*product([2023], range(14), range(33)), *product(range(2500), [2], [28, 29])]
    for year, month, day in days:
        try:
            real = bool(date(year, month, day))
        except ValueError:
            real = False
        assert bool(pattern.fullmatch(f'"{year:04}-{month:02}-{day:02}"')) == real


@pytest.mark.parametrize("prefix", [0, 2])
def test_an_array_has_just_the_lengths_that_it_may(prefix):
    for fewest, most in [(0, None), (1, None), (3, None), (0, 0), (0, 1), (1, 1), (0, 4), (3, 4)]:
        limits = {"minItems": fewest} | ({} if most is None else {"maxItems": most})
        pattern = schema_pattern({"type": "array", "prefixItems": [INTEGER] * prefix, "items": INTEGER} | limits)
        longest = 6 if most is None else most
        expected = range(max(fewest, min(prefix, longest)), longest + 1)
        assert [length for length in range(7) if re.fullmatch(pattern, str([1] * length))] == list(expected)


@pytest.mark.parametrize(
    "rules",
    [
        {"$ref": "#/definitions/a~1b%20c", "maximum": 4},
        {"allOf": [{"$ref": "#/definitions/a~1b%20c"}], "exclusiveMaximum": 5, "default": 3},
        {"anyOf": [{"const": 3}, {"const": 4}], "type": "integer"},
    ],
)
def test_the_keywords_beside_a_reference_hold_too(rules):
    assert assert_only_valid_texts(rules | {"definitions": {"a/b c": INTEGER | {"minimum": 3}}}) == {"3", "4"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({}, "needs an enum"),
        ("string", "must be a JSON object"),
        ({"type": "set"}, "not 'set'"),
        ({"type": "array"}, "a type for its 'items'"),
        ({"type": "array", "items": TEXT, "uniqueItems": True}, "uses 'uniqueItems'"),
        ({"type": "array", "prefixItems": [TEXT], "minItems": 2}, "a type for its 'items'"),
        ({"type": "object", "additionalProperties": True}, "'additionalProperties'"),
        ({"properties": {}, "required": ["a"]}, "'required'"),
        ({"properties": {}, "propertyNames": TEXT}, "'propertyNames'"),
        (INTEGER | {"multipleOf": 2}, "uses 'multipleOf'"),
        (INTEGER | {"format": "int32"}, "uses 'format'"),
        (INTEGER | {"exclusiveMinimum": 1, "exclusiveMaximum": 2}, "no value within its bounds"),
        (INTEGER | {"minimum": 10**15}, "at most 15 digits"),
        (INTEGER | {"minimum": "0"}, "a number for 'minimum'"),
        (INTEGER | {"maximum": float("nan")}, "a number for 'maximum'"),
        (TEXT | {"minLength": 3, "maxLength": 2}, "minLength <= maxLength"),
        (TEXT | {"format": "email"}, "'format' 'email'"),
        (TEXT | {"format": "date", "maxLength": 5}, "'format' .*maxLength"),
        (TEXT | {"format": "date", "pattern": "2"}, "not both"),
        (TEXT | {"pattern": "^(?!a)"}, "'pattern' .*look-ahead"),
        (TEXT | {"pattern": "[a[:digit:]]"}, "'pattern' .*different ways"),
        (TEXT | {"pattern": "^a+b+$", "maxLength": 5}, "'pattern' .*maxLength"),
        ({"$ref": "#/a"}, "'#/a', which is not in this schema"),
        ({"$ref": "other.json#/properties"}, "not in this schema"),
        ({"$ref": "#"}, "recursive"),
        ({"allOf": [TEXT, TEXT]}, "just one in 'allOf'"),
        ({"anyOf": []}, "at least one in 'anyOf'"),
        ({"anyOf": [INTEGER | {"minimum": 1}], "minimum": 2}, "combined, at 'minimum'"),
        ({"allOf": [{"additionalProperties": False}], "properties": {"a": TEXT}}, "combined, at 'properties'"),
        ({"oneOf": [INTEGER, {"type": "number"}]}, "'oneOf'"),
        ({"oneOf": [{"type": "object", "properties": {"a": {"enum": [1, n]}}} for n in (2, 3)]}, "'oneOf'"),
        (INTEGER | {"enum": [1, True]}, "obey its other rules"),
        ({"const": True, "enum": [1]}, "obey its other rules"),
        ({"enum": [1, 5], "maximum": 4}, "obey its other rules"),
        ({"enum": ["a", "bc"], "maxLength": 1}, "obey its other rules"),
        ({"enum": [[1]]}, "plain values"),
        ({"enum": []}, "plain values"),
        ({"enum": "ab"}, "plain values"),
    ],
)
def test_a_property_that_cannot_be_honoured_is_refused_by_name(rules, cause):
    with pytest.raises(ValueError, match=f"(?=.*the property 'x[.x]*').*{cause}"):
        schema_pattern({"type": "object", "properties": {"x": rules}})


def test_a_refusal_says_where_in_the_schema_it_stands():
    orders = {"type": "array", "items": {"properties": {"price": {"not": TEXT}}}}
    with pytest.raises(ValueError, match=r"^the property 'orders\[\]\.price' uses 'not'"):
        schema_pattern({"properties": {"orders": orders}})
    with pytest.raises(ValueError, match=r"^the schema must be a JSON object"):
        schema_pattern([])


@pytest.mark.parametrize(
    ("double", "levels", "cause"),
    [
        (lambda inner: {"properties": {"a": inner, "b": inner}}, 60, "too large: its pattern"),
        (lambda inner: {"anyOf": [inner, inner]}, 60, "too large: its pattern"),
        (lambda inner: {"type": "array", "items": inner, "maxItems": 1000}, 3, "too large for an automaton"),
        (lambda inner: inner, 5000, "nested too deeply"),
    ],
)
def test_a_schema_that_stands_for_too_much_is_refused_before_it_is_written_out(double, levels, cause):
    definitions = {str(level): double({"$ref": f"#/$defs/{level + 1}"}) for level in range(levels)}
    with pytest.raises(ValueError, match=cause):
        schema_pattern({"$ref": "#/$defs/0", "$defs": definitions | {str(levels): INTEGER}})
