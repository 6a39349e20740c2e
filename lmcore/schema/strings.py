"""The pattern of a JSON string that has a given length, format or pattern of its own."""

from lmcore.schema.numbers import whole_numbers
from lmcore.schema.searches import search_pattern
from lmcore.schema.subschemas import Subschema

_YEAR = "(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"  # There was no year 0.
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"  # The multiples of four, from 04 to 96.
_DAY = "(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_DATE = f"(?:{_YEAR}-(?:{_DAY})|(?:[0-9]{{2}}{_FOURTH}|{_FOURTH}00)-02-29)"
_CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = rf"{_CLOCK}:[0-5][0-9](?:\.[0-9]{{1,6}})?(?:Z|[+-]{_CLOCK})"  # RFC 3339 requires the time zone.
_HEX, _BYTE = "[0-9a-f]", f"(?:{whole_numbers(0, 255)})"
_FORMATS = {
    "date": _DATE,
    "time": _TIME,
    "date-time": f"{_DATE}T{_TIME}",
    "uuid": f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
    "uuid4": f"{_HEX}{{8}}-{_HEX}{{4}}-4{_HEX}{{3}}-[89ab]{_HEX}{{3}}-{_HEX}{{12}}",
    "ipv4": rf"{_BYTE}(?:\.{_BYTE}){{3}}",
}


def json_string(shortest: int = 0, longest: int | None = None) -> str:
    """An escape counts as one character. None of them may be a half of UTF-16, which is not a character."""
    escape = r'\\(?:["\\/bfnrt]|u(?:[0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2})'
    return rf'"(?:[^"\\\x00-\x1f]|{escape}){{{shortest},{"" if longest is None else longest}}}"'


def string_pattern(schema: Subschema) -> str:
    lengths = schema.counts("minLength", "maxLength")
    if not (keywords := sorted(schema.rules.keys() & {"format", "pattern"})):
        return json_string(*lengths)
    keyword, given = keywords[0], schema.rules[keywords[0]]
    if len(keywords) > 1 or not isinstance(given, str):
        raise schema.refusal("may have a 'format' or a 'pattern', which is a string, but not both")
    if keyword == "format" and given not in _FORMATS:
        raise schema.refusal(f"uses the 'format' {given!r}, which is not one of {', '.join(_FORMATS)}")
    try:
        return search_pattern(given if keyword == "pattern" else f"^{_FORMATS[given]}$", *lengths)
    except ValueError as error:
        raise schema.refusal(f"has a {keyword!r} that cannot be honoured: {error}") from error
