"""ARINC 424's leg types, and what each must state.

The first letter is the path: a Track or Radius between fixes, a Course or heading (V) from wherever the aircraft is, a
course From a fix, Direct, a DME Arc, a Hold. The second is its end: a Fix, an Altitude, an Intercept of the next leg, a
DME Distance, a Radial, a distance along the Course, or a Manual one. PI is a procedure turn.
"""

from typing import Literal

LegKind = Literal[
    "TF", "RF", "CF", "DF", "AF", "CA", "VA", "FA", "CI", "VI", "CD", "VD", "FD", "FC", "CR", "VR",
    "PI", "HF", "HA", "HM", "FM", "VM",
]  # fmt: skip

TO_FIX: tuple[LegKind, ...] = ("TF", "RF", "CF", "DF", "AF")
FROM_FIX: tuple[LegKind, ...] = ("FA", "FC", "FD", "FM")
HOLDS: tuple[LegKind, ...] = ("HF", "HA", "HM")
TO_ALTITUDE: tuple[LegKind, ...] = ("CA", "VA", "FA")
VECTORS: tuple[LegKind, ...] = ("FM", "VM")
WITHOUT_FIX: tuple[LegKind, ...] = ("CA", "VA", "CI", "VI", "CD", "VD", "CR", "VR", "VM")

NEEDS: dict[LegKind, tuple[str, ...]] = {
    "TF": (),
    "RF": ("arc",),
    "CF": ("course_deg",),
    "DF": (),
    "AF": ("arc",),
    "CA": ("course_deg", "min_altitude_ft"),
    "VA": ("course_deg", "min_altitude_ft"),
    "FA": ("course_deg", "min_altitude_ft"),
    "CI": ("course_deg",),
    "VI": ("course_deg",),
    "CD": ("course_deg", "navaid", "distance_nm"),
    "VD": ("course_deg", "navaid", "distance_nm"),
    "FD": ("course_deg", "navaid", "distance_nm"),
    "FC": ("course_deg", "distance_nm"),
    "CR": ("course_deg", "navaid", "radial_deg"),
    "VR": ("course_deg", "navaid", "radial_deg"),
    "PI": ("course_deg", "turn"),
    "HF": ("course_deg",),
    "HA": ("course_deg", "min_altitude_ft"),
    "HM": ("course_deg",),
    "FM": ("course_deg",),
    "VM": ("course_deg",),
}
