"""Random procedures to train on, drawn backwards from a runway within common design criteria."""

import math
from dataclasses import replace

import numpy as np

from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.geometry import Line, Map, Point, Shape, Turn
from rnp_envs.procedures.procedure import DEFAULT_RNP_NM, Arc, Fix, Guidance, Leg, Procedure, Runway, Segment

_HIGHEST_FT = 11_500.0


def random_procedure(rng: np.random.Generator, feeder: bool = False) -> Procedure:
    """An approach of 8 to 30 NM: straight legs and corners as in RNAV (GPS), or chains of arcs as in RNP AR.

    With `feeder`, half of them start with a level leg of up to 12 NM more, as published transitions often do.
    """
    runway = Runway(
        "RW",
        lat_deg=rng.uniform(-60, 60),
        lon_deg=rng.uniform(-180, 180),
        elevation_ft=rng.uniform(0, 800) if rng.random() < 0.6 else rng.uniform(0, 6500),
        heading_deg=rng.uniform(0, 360),
        length_ft=9000.0,
        glide_angle_deg=3.0 if rng.random() < 0.6 else rng.uniform(2.8, 4.3),
        crossing_height_ft=rng.uniform(35, 60),
    )
    arcs = rng.random() < 0.5
    tight = arcs and rng.random() < 0.3
    draft = _Draft(runway, 0.3 if tight else 1.0, rng)
    if arcs:
        draft.straight("final", rng.uniform(1.5, 4.5))
        if rng.random() < 0.5:
            draft.arc("final", rng.uniform(1.8, 4.0), rng.uniform(15, 70))
    else:
        draft.straight("final", rng.uniform(3.0, 6.5))
    segments: list[Segment] = ["intermediate", "initial", "initial", "initial"]
    for segment in segments[: rng.integers(1, 5)]:
        if arcs and rng.random() < 0.6:
            draft.arc(segment, rng.uniform(2.0, 5.0), rng.uniform(25, 110))
        else:
            draft.straight(segment, rng.uniform(3.0, 7.5), corner_deg=20 if tight or segment == "intermediate" else 100)
    if feeder and rng.random() < 0.5:
        draft.straight("initial", rng.uniform(3.0, 12.0), level=True)
    return draft.procedure(rnp_ar=arcs)


class _Draft:
    """Grows at its start: each call puts one more leg in front."""

    def __init__(self, runway: Runway, rnp_nm: float, rng: np.random.Generator) -> None:
        self._runway = runway
        self._rnp_nm = rnp_nm
        self._rng = rng
        self._chart = Map(runway.lat_deg, runway.lon_deg)
        self._first = Fix(runway.name, runway.lat_deg, runway.lon_deg)
        self._legs: list[Leg] = []
        self._point: Point = (0.0, 0.0)
        self._course_rad = math.radians(runway.heading_deg)
        self._to_go_m = 0.0
        self._altitude_ft = glide_path_ft(runway, 0.0)
        self._turn = float(rng.choice((-1, 1)))
        self._speed_kt = 0.0

    def straight(self, segment: Segment, length_nm: float, corner_deg: float = 0.0, level: bool = False) -> None:
        if self._legs and self._legs[0].arc is None and self._rng.random() < 0.7:
            self._course_rad += math.radians(self._rng.uniform(-corner_deg, corner_deg))
        self._prepend(segment, Line(self._point, self._course_rad, length_nm * M_PER_NM), None, level)

    def arc(self, segment: Segment, radius_nm: float, angle_deg: float) -> None:
        self._turn *= -1 if self._rng.random() < 0.25 else 1
        radius_m = self._turn * radius_nm * M_PER_NM
        centre = Line(self._point, self._course_rad, 0.0).point(0.0, radius_m)
        shape = Turn(centre, self._course_rad, math.radians(angle_deg) * abs(radius_m), 1 / radius_m)
        self._prepend(
            segment, shape, Arc(*self._chart.lat_lon_deg(*centre), radius_nm, "right" if self._turn > 0 else "left")
        )

    def procedure(self, rnp_ar: bool) -> Procedure:
        terrain_ft = self._runway.elevation_ft
        guidance: Guidance = "rnp_ar" if rnp_ar else "lnav"
        return Procedure("Random", self._first, tuple(self._legs), self._runway, terrain_ft, guidance)

    def _prepend(self, segment: Segment, shape: Shape, arc: Arc | None, level: bool = False) -> None:
        """Add a leg that ends where `shape` starts."""
        rng = self._rng
        rnp_nm = min(self._rnp_nm, DEFAULT_RNP_NM[segment])
        self._legs.insert(0, Leg(self._first, segment, rnp_nm, arc))
        self._point = shape.point(-shape.length_m)
        self._course_rad = shape.course_rad(-shape.length_m)
        self._to_go_m += shape.length_m
        self._first = Fix(f"FIX{len(self._legs)}", *self._chart.lat_lon_deg(*self._point))
        if segment == "final":
            self._altitude_ft = glide_path_ft(self._runway, self._to_go_m)
            self._first = replace(self._first, min_altitude_ft=self._altitude_ft + rng.uniform(-60, 30))
            return

        gradient = min(max(rng.uniform(-0.015, 0.075), 0.0), 0.055 if segment == "intermediate" else 0.07)
        if not level:
            self._altitude_ft = min(self._altitude_ft + gradient * shape.length_m / M_PER_FT, _HIGHEST_FT)
        if rng.random() < 0.9:
            cap_ft = rng.choice((math.inf, 0.0, 500.0), p=(0.7, 0.2, 0.1))
            highest_ft = None if cap_ft == math.inf else min(self._altitude_ft + cap_ft, _HIGHEST_FT)
            self._first = replace(self._first, min_altitude_ft=self._altitude_ft, max_altitude_ft=highest_ft)
        if rng.random() < 0.4:
            self._speed_kt = max(self._speed_kt, 5.0 * int(rng.integers(33, 47)))
            exact = self._to_go_m > 9 * M_PER_NM and rng.random() < 0.25  # nearer in, there may be no room to slow
            self._first = replace(
                self._first, min_speed_kt=self._speed_kt if exact else None, max_speed_kt=self._speed_kt
            )
