"""What a model needs to know about a person, and how much people differ in it."""

from typing import NamedTuple

# Responses are relative to the pupil under this luminance over the whole field.
REFERENCE_CD_M2 = 20.0
# The models see light this late, so a frame has that long to arrive and no latency can be shorter.
LIGHT_LAG_S = 0.1

# Every model's parameters start with these two, and those that are learned come before those that are not.
LATENCY, STRENGTH = 0, 1
MAX_LEARNED = 12
MAX_PARAMETERS = 24


class Parameter(NamedTuple):
    name: str
    value: float
    spread: float = 0.0  # standard deviation between people; 0 if it is not learned
    lowest: float = -1e9
    highest: float = 1e9


def latency(value_s: float, spread_s: float = 0.05) -> Parameter:
    return Parameter("latency_s", value_s, spread_s, LIGHT_LAG_S, 0.7)


def strength(spread: float = 0.3) -> Parameter:
    return Parameter("strength", 1.0, spread, 0.0, 6.0)
