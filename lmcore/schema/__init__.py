r"""A JSON Schema, such as Pydantic writes, as a regular expression (chapter 15, Constraints).

>>> print(schema_pattern({"type": "object", "properties": {"refund": {"type": "boolean"}}}))
\{"refund": ?(?:true|false)\}
>>> print(schema_pattern({"type": "integer", "minimum": 0, "maximum": 120}))
[0-9]|[1-9][0-9]|1(?:[0-1][0-9]|20)

A schema that does not contain itself nests to a fixed depth, so it needs no stack. This is not course reading:

    subschemas   the keywords, and where each stands; $ref, allOf, anyOf and oneOf
    values       objects, arrays, and values that are listed
    numbers      the numbers between two bounds
    strings      strings of a given length or format
    searches     strings in which a schema's own "pattern" is found
"""

from collections.abc import Mapping
from typing import Any

from lmcore.automata import compile_pattern
from lmcore.automata.dfa import MOST_STATES
from lmcore.schema.subschemas import Subschema
from lmcore.schema.values import value_pattern


def schema_pattern(schema: Mapping[str, Any]) -> str:
    """Every text that matches is valid under the schema. It is on one line, with all an object's properties, in order.

    A keyword that cannot be honoured raises a ValueError, which names it and says where it stands.
    """
    try:
        pattern = value_pattern(Subschema(schema, root=schema))
    except RecursionError:
        raise ValueError("the schema is nested too deeply") from None
    try:
        compile_pattern(pattern)
    except ValueError as error:
        raise ValueError(
            f"the schema is too large for an automaton of {MOST_STATES:,} states, which can count about 700 characters "
            "of strings in all. Lower its 'maxLength' and 'maxItems' or leave them out, and simplify any 'pattern'"
        ) from error
    return pattern
