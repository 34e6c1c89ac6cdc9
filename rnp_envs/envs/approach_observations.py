"""What the planner sees."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rnp_envs.envs.navigator import Navigator, Situation
from rnp_envs.features import Layout
from rnp_envs.flight.aircraft import DEFAULT_WEIGHT_LB, EMPTY_WEIGHT_LB, Aircraft
from rnp_envs.flight.units import M_PER_FT, M_PER_NM, wrap_deg
from rnp_envs.pilot.cockpit import Targets


class View(NamedTuple):
    """One way to turn an approach into an observation."""

    layout: Layout
    read: Callable[[Navigator, Situation, Targets, Aircraft], Sequence[float]]  # the targets are the selected ones


# All is relative to the path and its corridor, so that one planner can fly any procedure. "Selected" values are the
# ones that manoeuvres move. They are compared with the corridor a few seconds ahead, where they will take effect.
PLANNER_LAYOUT = Layout(
    offset_fine_m=120.0,
    offset_m=800.0,
    cross_track_of_rnp=0.7,
    drift_of_half_width=0.6,
    half_width_m=1800.0,
    track_error_deg=15.0,
    bank_deg=25.0,
    selected_heading_gap_deg=20.0,
    turn_in_5_s_deg=15.0,
    turn_in_11_s_deg=25.0,
    turn_in_22_s_deg=45.0,
    above_floor_fine_ft=60.0,
    above_floor_ft=1200.0,
    below_ceiling_ft=80.0,
    selected_above_floor_fine_ft=50.0,
    selected_above_floor_ft=300.0,
    selected_below_ceiling_fine_ft=50.0,
    selected_below_ceiling_ft=500.0,
    selected_above_continuous_ft=150.0,
    selected_altitude_gap_ft=100.0,
    climb_fps=25.0,
    ceiling_climb_fps=25.0,
    on_glide_path=1.0,
    above_slowest_fps=60.0,
    below_fastest_fps=25.0,
    selected_above_slowest_fps=25.0,
    selected_below_fastest_fps=25.0,
    selected_speed_gap_fps=25.0,
    selected_above_decelerated_fps=50.0,
    selected_above_stabilised_fps=50.0,
    selected_over_175_kt=25.0,
    below_max_energy_ft=250.0,
    spare_energy_fine_ft=200.0,
    spare_energy_ft=1500.0,
    to_configure_m=1500.0,
    to_go_fine_m=2000.0,
    to_go_m=15_000.0,
    calibrated_over_220_kt=60.0,
    n2_over_75_percent=20.0,
    flaps_deg=40.0,
    weight_over_default_lb=20_000.0,
    tailwind_fps=70.0,
    gust_fps=10.0,
)


def _read_default(navigator: Navigator, now: Situation, selected: Targets, aircraft: Aircraft) -> tuple[float, ...]:
    state, position, here, airspeed_fps, energy_ft, drift_m, floor_ft = now
    second_m = state.ground_speed_fps * M_PER_FT
    soon, later, last = (navigator.corridor.at(position.along_m + seconds * second_m) for seconds in (5, 11, 22))
    rnp_nm = navigator.procedure.legs[position.leg].rnp_nm
    heading_deg, altitude_ft, selected_fps, _ = selected
    soon_floor_ft = floor_ft if floor_ft > here.floor_ft else soon.floor_ft
    to_go_m = navigator.path.length_m - position.along_m
    return (
        position.offset_m,
        position.offset_m,
        position.cross_track_m / (rnp_nm * M_PER_NM),
        drift_m / here.half_width_m,
        here.half_width_m,
        wrap_deg(state.track_deg - here.course_deg),
        state.bank_deg,
        wrap_deg(heading_deg - state.heading_deg),
        *(wrap_deg(ahead.course_deg + ahead.crab_deg - heading_deg) for ahead in (soon, later, last)),
        state.altitude_ft - floor_ft,
        state.altitude_ft - floor_ft,
        here.ceiling_ft - state.altitude_ft,
        altitude_ft - soon_floor_ft,
        altitude_ft - soon_floor_ft,
        soon.ceiling_ft - altitude_ft,
        soon.ceiling_ft - altitude_ft,
        altitude_ft - soon.continuous_ft,
        altitude_ft - state.altitude_ft,
        state.climb_fps,
        (later.ceiling_ft - soon.ceiling_ft) / 6,
        here.on_glide_path,
        airspeed_fps - here.slowest_fps,
        here.fastest_fps - airspeed_fps,
        selected_fps - soon.slowest_fps,
        later.fastest_fps - selected_fps,
        selected_fps - airspeed_fps,
        selected_fps - later.decelerated_fps,
        selected_fps - later.stabilised_fps,
        selected_fps * state.calibrated_kt / state.airspeed_fps - 175.0,
        here.max_energy_ft - energy_ft,
        energy_ft - here.idle_energy_ft,
        energy_ft - here.idle_energy_ft,
        here.to_configure_m,
        to_go_m,
        to_go_m,
        state.calibrated_kt - 220.0,
        state.n2_percent - 75.0,
        state.flaps_deg,
        state.weight_lb - DEFAULT_WEIGHT_LB,
        here.tailwind_fps,
        here.gust_fps,
    )


_PAPER_LAYOUT = Layout(
    below_ceiling_ft=2000.0,
    above_floor_ft=2000.0,
    below_fastest_fps=150.0,
    above_slowest_fps=150.0,
    distance_to_path_m=3000.0,
    distance_to_next_fix_m=10_000.0,
    along_wind_fps=20.0,
    cross_wind_fps=20.0,
    vertical_wind_fps=20.0,
    fuel_lb=20_000.0,
    altitude_ft=6000.0,
    bank_deg=30.0,
)


def _read_paper(navigator: Navigator, now: Situation, selected: Targets, aircraft: Aircraft) -> tuple[float, ...]:
    state, position, here, *_ = now
    north_fps, east_fps, down_fps = aircraft.air_fps
    sin, cos = math.sin(math.radians(state.heading_deg)), math.cos(math.radians(state.heading_deg))
    return (
        here.ceiling_ft - state.altitude_ft,
        state.altitude_ft - here.floor_ft,
        here.fastest_fps - state.airspeed_fps,
        state.airspeed_fps - here.slowest_fps,
        abs(position.cross_track_m),
        navigator.path.to_next_fix_m(position),
        north_fps * cos + east_fps * sin,
        east_fps * cos - north_fps * sin,
        down_fps,
        state.weight_lb - EMPTY_WEIGHT_LB,
        state.altitude_ft,
        state.bank_deg,
    )


VIEWS = {"default": View(PLANNER_LAYOUT, _read_default), "paper": View(_PAPER_LAYOUT, _read_paper)}
