"""Aircraft categories: the speeds that a procedure is designed for, whichever type flies it."""

from typing import NamedTuple

from rnp_envs.errors import choose


class Category(NamedTuple):
    """Speeds are calibrated."""

    slowest_initial_kt: float
    fastest_initial_kt: float
    slowest_final_kt: float
    fastest_final_kt: float
    reversal_kt: float  # in holds and procedure turns
    steepest_glide_deg: float  # that any of its aircraft is approved for


CATEGORIES = {
    "A": Category(90, 150, 70, 100, 110, 7.5),
    "B": Category(120, 180, 85, 130, 140, 6.65),
    "C": Category(160, 240, 115, 160, 200, 5.7),
    "D": Category(185, 250, 130, 185, 200, 4.5),
    "E": Category(185, 250, 155, 230, 230, 4.5),
}
DEFAULT_CATEGORY = "C"  # of a procedure that states none


def design_speeds(category: str | None) -> Category:
    return choose("category", category or DEFAULT_CATEGORY, CATEGORIES)
