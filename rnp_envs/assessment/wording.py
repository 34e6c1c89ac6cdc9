"""Figures as a reader sees them: in feet, nautical miles, knots and feet a minute, with fuel in kilograms too."""

from collections.abc import Iterable

from rnp_envs.envs.landing_rules import ALL_RULES
from rnp_envs.flight.units import FPS_PER_KT, M_PER_FT, M_PER_NM

KG_PER_LB = 0.45359237

_AVIATION_UNITS = {"m": ("ft", 1 / M_PER_FT), "m/s": ("ft/min", 60 / M_PER_FT), "ft/s": ("kt", 1 / FPS_PER_KT)}
_RULES_IN_NM = ("protection_area", "rnp", "end_cross_track")


def number(value: float | None, digits: int = 0, unit: str = "") -> str:
    if value is None:
        return "-"
    return f"{round(value, digits) + 0.0:,.{digits}f}\N{NO-BREAK SPACE}{unit}".rstrip()  # adding zero avoids "-0"


def amount(value: float, unit: str) -> str:
    """A figure of any size, in the aviation unit for `unit`."""
    unit, factor = _AVIATION_UNITS.get(unit, (unit, 1.0))
    value *= factor
    if abs(value) >= 10:
        return number(value, 0, unit)
    return f"{value:.2g}\N{NO-BREAK SPACE}{unit}".rstrip()


def margin_text(rule: str, margin: float) -> str:
    if rule in _RULES_IN_NM:
        return amount(margin / M_PER_NM, "NM")
    return amount(margin, ALL_RULES[rule].unit)


def mass(pounds: float | None) -> str:
    if pounds is None:
        return "-"
    digits = int(abs(pounds) < 1000)
    return f"{number(pounds, digits, 'lb')} ({number(pounds * KG_PER_LB, digits, 'kg')})"


def span(values: Iterable[float], unit: str, digits: int = 0) -> str:
    """From the least to the greatest."""
    ordered = sorted(values)
    ends = dict.fromkeys(number(value, digits) for value in ordered[:1] + ordered[-1:])
    return f"{' to '.join(ends)}\N{NO-BREAK SPACE}{unit}" if ends else "-"


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}{plural}"
