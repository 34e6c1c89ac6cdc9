"""Which of a file's transitions a survey covers."""

import random
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import islice

from rnp_envs.errors import InputError
from rnp_envs.procedures.arinc424 import Cycle

TransitionNames = tuple[str, str, str]  # an airport, an approach and a transition

_KEYS = ("airport", "approach", "transition")
_CHOICES_LISTED = 12


def select_transitions(
    cycle: Cycle,
    patterns: Sequence[Sequence[str]],
    min_runway_ft: float = 0.0,
    sample: int | None = None,
    seed: int = 0,
) -> list[TransitionNames]:
    """The transitions to survey, sorted.

    Args:
        cycle: The file.
        patterns: For the airport, the approach and the transition, the names or shell patterns to keep; none keeps all.
        min_runway_ft: Leaves out shorter runways. A transition that cannot be read stays, since its runway is unknown.
        sample: Draws this many at random from those that are left.
        seed: Of the draw.
    """
    found = cycle.transitions()
    if not found:
        raise InputError("the file holds no ARINC 424 approach")
    for part, own in enumerate(patterns):
        names = sorted({each[part] for each in found})
        kept = {name for pattern in own for name in _matches(_KEYS[part], pattern, names)}
        found = [each for each in found if not own or each[part] in kept]
    if sample is not None:
        random.Random(seed).shuffle(found)
    chosen = sorted(islice((each for each in found if _is_long_enough(cycle, each, min_runway_ft)), sample))
    if not chosen:
        raise InputError(f"none of the {len(found):,} transitions leads to a runway of {min_runway_ft:,.0f} ft or more")
    return chosen


def _matches(key: str, pattern: str, names: list[str]) -> list[str]:
    matches = [name for name in names if fnmatchcase(name.upper(), pattern.strip().upper())]
    if not matches:
        rest = f" and {len(names) - _CHOICES_LISTED:,} more" if len(names) > _CHOICES_LISTED else ""
        raise InputError(f"no {key} matches {pattern!r}; choose from {', '.join(names[:_CHOICES_LISTED])}{rest}")
    return matches


def _is_long_enough(cycle: Cycle, names: TransitionNames, min_runway_ft: float) -> bool:
    if not min_runway_ft:
        return True
    try:
        runway = cycle.procedure(*names).runway
    except InputError:
        return True
    return runway is None or runway.length_ft >= min_runway_ft
