"""Say why a crash happened, in the course's terms. Each rule speaks only of what it can see."""

import re

from rl_helpers.explaining.causes import arrays, calls, python
from rl_helpers.explaining.crashes import Crash

# The first that has something to say is heard, so the more particular come first.
RULES = [
    calls.reset_gives_a_pair,
    calls.unpacking,
    calls.not_a_function,
    calls.gradient_of_a_value,
    calls.missing_result,
    calls.wrong_kind_of_argument,
    calls.signature,
    calls.second_argument_is_an_axis,
    arrays.array_as_condition,
    arrays.scalar_function,
    arrays.ragged,
    arrays.does_not_fit,
    arrays.product,
    arrays.broadcast,
    arrays.not_an_integer,
    arrays.index,
    python.key,
    python.unhashable,
    python.unset,
    python.attribute,
    python.operator,
    arrays.cast,
    python.not_a_collection,
    arrays.reshape,
    arrays.axis,
    arrays.bad_distribution,
    python.arithmetic,
    python.empty,
    arrays.linear_algebra,
    python.recursion,
    python.changed_while_looping,
    calls.gradient,
    calls.numpy_call,
    calls.inside_another,
]


def cause(crash: Crash) -> str:
    said = f"{type(crash.error).__name__}: {crash.error}"
    found = (rule.explain(crash) for rule in RULES if re.search(rule.pattern, said))
    return (next(filter(None, found), "") + calls.counted_columns(crash)).strip()
