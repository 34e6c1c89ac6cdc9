"""What the planner of `RNP/Approach-v0` sees."""

import math
from typing import NamedTuple

from rnp_envs.features import Feature, Layout
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.state import State
from rnp_envs.flight.units import M_PER_FT, M_PER_NM, energy_height_ft, wrap_deg
from rnp_envs.guidance.corridor import Station
from rnp_envs.guidance.path import Position
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.simulation import Simulation

_DRIFT_S = 8
_SOON_S = 5
_LATER_S = 11
_LAST_S = 22
_GRADIENT_MARGIN_FT = 50.0


class Situation(NamedTuple):
    """What observations and rewards are made from."""

    simulation: Simulation
    state: State
    position: Position
    selected: Targets  # what the manoeuvres have asked for
    station: Station  # the corridor here
    soon: Station  # and a few seconds ahead, where the selected values will take effect
    later: Station
    last: Station
    mean_airspeed_fps: float  # relative to the steady wind, so free of the gusts
    energy_ft: float  # at that airspeed
    drift_m: float  # the offset from the path 8 s from now, if the track's error stays
    floor_ft: float  # the corridor's, raised where this leg may not descend any further

    @classmethod
    def of(cls, simulation: Simulation, selected: Targets) -> Situation:
        state = simulation.cockpit.state
        position = simulation.position
        plan = simulation.plan
        second_m = state.ground_speed_fps * M_PER_FT
        station, soon, later, last = (
            plan.corridor.at(position.along_m + seconds * second_m) for seconds in (0, _SOON_S, _LATER_S, _LAST_S)
        )
        steepest_ft = plan.path.legs[position.leg].length_m / M_PER_FT * plan.legs[position.leg].gradient_percent / 100
        floor_ft = max(station.floor_ft, simulation.referee.sample.leg_entry_ft - steepest_ft + _GRADIENT_MARGIN_FT)
        course_rad = math.radians(station.course_deg)
        across_fps = state.east_fps * math.cos(course_rad) - state.north_fps * math.sin(course_rad)
        drift_m = position.offset_m + _DRIFT_S * across_fps * M_PER_FT
        airspeed_fps = simulation.mean_airspeed_fps
        energy_ft = energy_height_ft(state.altitude_ft, airspeed_fps)
        return cls(
            simulation,
            state,
            position,
            selected,
            station,
            soon,
            later,
            last,
            airspeed_fps,
            energy_ft,
            drift_m,
            floor_ft,
        )


def _cross_track_of_rnp(now: Situation) -> float:
    return now.position.leg_offset_m / (now.simulation.procedure.legs[now.position.leg].rnp_nm * M_PER_NM)


def _turn_deg(now: Situation, ahead: Station) -> float:
    return wrap_deg(ahead.course_deg + ahead.crab_deg - now.selected.heading_deg)


def _selected_above_floor_ft(now: Situation) -> float:
    return now.selected.altitude_ft - (now.floor_ft if now.floor_ft > now.station.floor_ft else now.soon.floor_ft)


def _selected_kt(now: Situation) -> float:
    return now.selected.airspeed_fps * now.state.calibrated_kt / now.state.airspeed_fps


def _to_go_m(now: Situation) -> float:
    return now.simulation.path.length_m - now.position.along_m


def _wind_fps(now: Situation) -> complex:
    """Along the heading, and to its right."""
    north_fps, east_fps, _ = now.simulation.aircraft.air_fps
    heading_rad = math.radians(now.state.heading_deg)
    return complex(north_fps, east_fps) * complex(math.cos(heading_rad), -math.sin(heading_rad))


# All is relative to the path and its corridor, so that one planner can fly any procedure.
PLANNER_LAYOUT = Layout(
    Feature("offset_fine_m", 120.0, lambda now: now.position.offset_m),
    Feature("offset_m", 800.0, lambda now: now.position.offset_m),
    Feature("cross_track_of_rnp", 0.7, _cross_track_of_rnp),
    Feature("drift_of_half_width", 0.6, lambda now: now.drift_m / now.station.half_width_m),
    Feature("half_width_m", 1800.0, lambda now: now.station.half_width_m),
    Feature("track_error_deg", 15.0, lambda now: wrap_deg(now.state.track_deg - now.station.course_deg)),
    Feature("bank_deg", 25.0, lambda now: now.state.bank_deg),
    Feature("selected_heading_gap_deg", 20.0, lambda now: wrap_deg(now.selected.heading_deg - now.state.heading_deg)),
    Feature("turn_in_5_s_deg", 15.0, lambda now: _turn_deg(now, now.soon)),
    Feature("turn_in_11_s_deg", 25.0, lambda now: _turn_deg(now, now.later)),
    Feature("turn_in_22_s_deg", 45.0, lambda now: _turn_deg(now, now.last)),
    Feature("above_floor_fine_ft", 60.0, lambda now: now.state.altitude_ft - now.floor_ft),
    Feature("above_floor_ft", 1200.0, lambda now: now.state.altitude_ft - now.floor_ft),
    Feature("below_ceiling_ft", 80.0, lambda now: now.station.ceiling_ft - now.state.altitude_ft),
    Feature("selected_above_floor_fine_ft", 50.0, _selected_above_floor_ft),
    Feature("selected_above_floor_ft", 300.0, _selected_above_floor_ft),
    Feature("selected_below_ceiling_fine_ft", 50.0, lambda now: now.soon.ceiling_ft - now.selected.altitude_ft),
    Feature("selected_below_ceiling_ft", 500.0, lambda now: now.soon.ceiling_ft - now.selected.altitude_ft),
    Feature("selected_above_continuous_ft", 150.0, lambda now: now.selected.altitude_ft - now.soon.continuous_ft),
    Feature("selected_altitude_gap_ft", 100.0, lambda now: now.selected.altitude_ft - now.state.altitude_ft),
    Feature("climb_fps", 25.0, lambda now: now.state.climb_fps),
    Feature("ceiling_climb_fps", 25.0, lambda now: (now.later.ceiling_ft - now.soon.ceiling_ft) / (_LATER_S - _SOON_S)),
    Feature("on_glide_path", 1.0, lambda now: now.station.on_glide_path),
    Feature("above_slowest_fps", 60.0, lambda now: now.mean_airspeed_fps - now.station.slowest_fps),
    Feature("below_fastest_fps", 25.0, lambda now: now.station.fastest_fps - now.mean_airspeed_fps),
    Feature("selected_above_slowest_fps", 25.0, lambda now: now.selected.airspeed_fps - now.soon.slowest_fps),
    Feature("selected_below_fastest_fps", 25.0, lambda now: now.later.fastest_fps - now.selected.airspeed_fps),
    Feature("selected_speed_gap_fps", 25.0, lambda now: now.selected.airspeed_fps - now.mean_airspeed_fps),
    Feature("selected_above_decelerated_fps", 50.0, lambda now: now.selected.airspeed_fps - now.later.decelerated_fps),
    Feature("selected_above_stabilised_fps", 50.0, lambda now: now.selected.airspeed_fps - now.later.stabilised_fps),
    Feature("selected_over_175_kt", 25.0, lambda now: _selected_kt(now) - 175.0),
    Feature("below_max_energy_ft", 250.0, lambda now: now.station.max_energy_ft - now.energy_ft),
    Feature("spare_energy_fine_ft", 200.0, lambda now: now.energy_ft - now.station.idle_energy_ft),
    Feature("spare_energy_ft", 1500.0, lambda now: now.energy_ft - now.station.idle_energy_ft),
    Feature("to_configure_m", 1500.0, lambda now: now.station.to_configure_m),
    Feature("to_go_fine_m", 2000.0, _to_go_m),
    Feature("to_go_m", 15_000.0, _to_go_m),
    Feature("calibrated_over_220_kt", 60.0, lambda now: now.state.calibrated_kt - 220.0),
    Feature("n2_over_75_percent", 20.0, lambda now: now.state.n2_percent - 75.0),
    Feature("flaps_deg", 40.0, lambda now: now.state.flaps_deg),
    Feature(
        "weight_over_default_lb",
        20_000.0,
        lambda now: now.state.weight_lb - now.simulation.plan.aircraft.default_weight_lb,
    ),
    Feature("tailwind_fps", 70.0, lambda now: now.station.tailwind_fps),
    Feature("gust_fps", 10.0, lambda now: now.station.gust_fps),
)

_PAPER_LAYOUT = Layout(
    Feature("below_ceiling_ft", 2000.0, lambda now: now.station.ceiling_ft - now.state.altitude_ft),
    Feature("above_floor_ft", 2000.0, lambda now: now.state.altitude_ft - now.station.floor_ft),
    Feature("below_fastest_fps", 150.0, lambda now: now.station.fastest_fps - now.state.airspeed_fps),
    Feature("above_slowest_fps", 150.0, lambda now: now.state.airspeed_fps - now.station.slowest_fps),
    Feature("distance_to_path_m", 3000.0, lambda now: abs(now.position.leg_offset_m)),
    Feature("distance_to_next_fix_m", 10_000.0, lambda now: now.simulation.path.to_next_fix_m(now.position)),
    Feature("along_wind_fps", 20.0, lambda now: _wind_fps(now).real),
    Feature("cross_wind_fps", 20.0, lambda now: _wind_fps(now).imag),
    Feature("vertical_wind_fps", 20.0, lambda now: now.simulation.aircraft.air_fps[2]),
    Feature("fuel_lb", 20_000.0, lambda now: now.state.weight_lb - PAPER.empty_weight_lb),
    Feature("altitude_ft", 6000.0, lambda now: now.state.altitude_ft),
    Feature("bank_deg", 30.0, lambda now: now.state.bank_deg),
)

_ATTITUDE = (
    Feature("pitch_deg", 12.0, lambda now: now.state.pitch_deg),
    Feature("roll_rate_rad_s", 0.25, lambda now: now.state.roll_rate_rad_s),
    Feature("pitch_rate_rad_s", 0.06, lambda now: now.state.pitch_rate_rad_s),
    Feature("alpha_deg", 8.0, lambda now: now.state.alpha_deg),
    Feature("sideslip_deg", 2.0, lambda now: now.state.sideslip_deg),
)

PLANNER_LAYOUTS = {"default": PLANNER_LAYOUT, "paper": _PAPER_LAYOUT}
FLAT_LAYOUTS = {name: Layout(*layout.features, *_ATTITUDE) for name, layout in PLANNER_LAYOUTS.items()}
