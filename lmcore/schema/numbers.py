"""The pattern of the JSON numbers that lie between two bounds.

>>> whole_numbers(7, 31)
'[7-9]|[1-2][0-9]|3[0-1]'
"""

import math
import sys
from fractions import Fraction
from itertools import groupby

from lmcore.schema.subschemas import Subschema

# Numbers are kept short enough for every reader of JSON to take, and so that a model cannot write digits for ever.
_DIGITS = 15
JSON_INTEGER = f"-?(?:0|[1-9][0-9]{{0,{_DIGITS - 1}}})"
JSON_NUMBER = rf"{JSON_INTEGER}(?:\.[0-9]{{1,{_DIGITS}}})?(?:[eE][+-]?[0-9]{{1,2}})?"


def integer_pattern(schema: Subschema) -> str:
    return _bounded(schema, places=0) or JSON_INTEGER


def number_pattern(schema: Subschema) -> str:
    return _bounded(schema, places=_DIGITS) or JSON_NUMBER


def bounds(schema: Subschema) -> tuple[float, float]:
    """The lowest and highest values that are allowed.

    An exclusive bound moves to the next float, since a number that is any nearer would be read as the bound itself.
    """

    def given(keyword: str, otherwise: float) -> float:
        bound = schema.rules.get(keyword, otherwise)
        if type(bound) not in (int, float) or not (abs(bound) == math.inf or abs(bound) <= sys.float_info.max):
            raise schema.refusal(f"needs a number for {keyword!r}")
        return bound

    lowest, highest = given("minimum", -math.inf), given("maximum", math.inf)
    if "exclusiveMinimum" in schema.rules:
        lowest = max(lowest, math.nextafter(given("exclusiveMinimum", lowest), math.inf))
    if "exclusiveMaximum" in schema.rules:
        highest = min(highest, math.nextafter(given("exclusiveMaximum", highest), -math.inf))
    return lowest, highest


def whole_numbers(lowest: int, highest: int) -> str:
    """None is negative. Those of each length are taken in turn."""
    lengths = range(len(str(lowest)), len(str(highest)) + 1)
    spans = [(max(lowest, 10**length // 10 if length > 1 else 0), min(highest, 10**length - 1)) for length in lengths]
    return "|".join(option for low, high in spans for option in _digits(str(low), str(high), needed=len(str(low))))


def _bounded(schema: Subschema, places: int) -> str | None:
    """With up to `places` decimals and no exponent, or None if there are no bounds.

    Numbers are counted here in units of the last place.
    """
    if "format" in schema.rules:
        raise schema.refusal("uses 'format' on a number, which is not supported: give a 'minimum' and a 'maximum'")
    lowest, highest = bounds(schema)
    if (lowest, highest) == (-math.inf, math.inf):
        return None
    beyond = 10**_DIGITS
    # Through its text, 0.1 is exactly a tenth.
    low, high = (Fraction(str(max(-beyond, min(bound, beyond)))) * 10**places for bound in (lowest, highest))
    first, last = max(math.ceil(low), 1 - beyond * 10**places), min(math.floor(high), beyond * 10**places - 1)
    if first > last:
        raise schema.refusal(f"has no value within its bounds, with at most {_DIGITS} digits on each side of the point")
    negative = [f"-(?:{_magnitudes(max(-last, 1), -first, places)})"] if first < 0 else []
    return "|".join(negative + ([_magnitudes(max(first, 0), last, places)] if last >= 0 else []))


def _magnitudes(first: int, last: int, places: int) -> str:
    """Only the first and the last whole number need their decimals watched."""
    if not places:
        return whole_numbers(first, last)

    def decimals(low: int, high: int) -> str:
        digits = _ending(f"{low:0{places}}", f"{high:0{places}}", needed=1)
        return rf"\.{digits}" if low else rf"(?:\.{digits})?"

    (start, low), (end, high), nines = divmod(first, 10**places), divmod(last, 10**places), 10**places - 1
    if start == end:
        return f"{start}{decimals(low, high)}"
    middle = [f"(?:{whole_numbers(start + 1, end - 1)}){decimals(0, nines)}"] if end - start > 1 else []
    return "|".join([f"{start}{decimals(low, nines)}", *middle, f"{end}{decimals(0, high)}"])


def _digits(low: str, high: str, needed: int) -> list[str]:
    """The options for a row of digits from `low` to `high`, which are of one length.

    The row may stop once it has the `needed` digits, and then counts as if zeros followed, as decimals do.
    """

    def rest(digit: int) -> tuple[str, str]:
        """Only a first digit that is at a bound puts a limit on those after it."""
        more = len(low) - 1
        return low[1:] if digit == int(low[0]) else "0" * more, high[1:] if digit == int(high[0]) else "9" * more

    options = []
    for (rest_low, rest_high), alike in groupby(range(int(low[0]), int(high[0]) + 1), rest):
        first, *others = alike
        option = f"[{first}-{others[-1]}]" if others else str(first)
        options.append(option + _ending(rest_low, rest_high, max(needed - 1, 0)))
    return options


def _ending(low: str, high: str, needed: int) -> str:
    """The digits that come after the first, as one pattern."""
    length = len(low)
    if not length:
        return ""
    if low == "0" * length and high in (low, "9" * length):
        count = f"{{{needed},{length}}}" if needed < length else f"{{{length}}}" if length > 1 else ""
        return ("0" if high == low else "[0-9]") + count
    options = _digits(low, high, needed)
    if not needed and not int(low):
        return f"(?:{'|'.join(options)})?"
    return f"(?:{'|'.join(options)})" if len(options) > 1 else options[0]
