"""The classical way to save fuel: stay high and fast until idle thrust reaches the end, and then glide."""

from dataclasses import dataclass

from rnp_envs.pilot.manoeuvres import ALTITUDE_STEP_FT, HEADING_STEP_DEG, SPEED_STEP_FPS, Manoeuvre
from rnp_policies.classical.planner import (
    CONFIGURE_LEAD_M,
    INTERCEPT_DEG_PER_M,
    TRUE_FPS_PER_KT,
    PlannerLaw,
    Readings,
    intercept_deg,
    most_wanted,
    procedure_sets_slowest,
    speed_steps,
)

_IDLE_GAP_FPS = 3.0  # a selected speed this far under the actual one has closed the throttle
_CLEAN_OVER_175_KT = 4.0  # a slower selection would extend the flaps of the heaviest aircraft
_STEP_ENERGY_FT = 300.0  # the energy height of one speed step
_WIDE_BAND_FPS = 60.0
_NARROW_M = 556.0  # half widths of 0.3 and 1 NM
_WIDE_M = 1852.0

# How much each is wanted. A turn or a descent that is overdue outranks them all.
_ACCELERATE_STEPS = 0.6
_DIVE_STEPS = 1.0
_STAY_IDLE_STEPS = 1.8


@dataclass(frozen=True)
class IdleDescent(PlannerLaw):
    """Cruises as fast as it may, descends at idle, and spends its speed along the floor.

    The defaults are from `python -m experiments.tune_idle_descent`. A value `per_gust` adds to the one before it, for
    each ft/s of turbulence.

    Attributes:
        start_ft: The glide starts once the energy height is within this of the line from which idle reaches the end.
        give_up_ft: It stops if the energy falls this much further.
        accelerate_ft: The cruise speeds up while it lacks this much more than `start_ft`.
        accelerate_room_ft: Within a band of speeds, it also needs this much energy to go before a limit binds.
        renew_fps: In the glide, the selected speed is lowered again when the actual one comes this near.
        over_fastest_fps: How much of the corridor's allowance for gusts a selected speed may use.
        dive_over_fastest_fps: Faster than that by this much, the glide levels off to slow down.
        under_slowest_fps: How much of the allowance at the slow end it may use.
        floor_margin_ft: Kept above the floor.
        ceiling_margin_ft: Kept under the ceiling.
        energy_margin_ft: Kept under the energy from which idle just meets a speed limit ahead.
        wide_intercept: How hard it closes an offset in a wide corridor, as a share of that in a narrow one.
        wide_turn_gain: The same, for how much it wants a turn.
        wide_11_s_share: In a wide corridor, the weight of the course 11 s ahead against that 5 s ahead.
        wide_22_s_share: The same, 22 s ahead.
    """

    start_ft: float = 0.82
    start_per_gust: float = 24.77
    give_up_ft: float = 264.73
    accelerate_ft: float = 184.13
    accelerate_room_ft: float = 102.17
    renew_fps: float = 6.83
    renew_per_gust: float = 0.08
    over_fastest_fps: float = 9.7
    over_fastest_per_gust: float = 2.45
    dive_over_fastest_fps: float = 23.62
    under_slowest_fps: float = 13.41
    under_slowest_per_gust: float = 0.81
    floor_margin_ft: float = 26.74
    ceiling_margin_ft: float = 53.02
    energy_margin_ft: float = 140.4
    wide_intercept: float = 0.08
    wide_turn_gain: float = 0.65
    wide_11_s_share: float = 0.62
    wide_22_s_share: float = 0.67

    def choose(self, seen: Readings) -> Manoeuvre:
        gliding = self._gliding(seen)
        return most_wanted(self._right_steps(seen), self._down_steps(seen, gliding), *self._speed_steps(seen, gliding))

    def _lacking_ft(self, seen: Readings) -> float:
        """The energy height still to be bought before the glide starts."""
        return -seen["spare_energy_ft"] - self.start_ft - self.start_per_gust * seen["gust_fps"]

    def _gliding(self, seen: Readings) -> bool:
        """The closed throttle is the law's only memory."""
        high = seen["selected_above_continuous_ft"] > ALTITUDE_STEP_FT
        if high and seen["below_max_energy_ft"] < self.energy_margin_ft:
            return True
        at_idle = seen["selected_speed_gap_fps"] < -_IDLE_GAP_FPS
        return self._lacking_ft(seen) < (self.give_up_ft if at_idle else 0.0)

    def _right_steps(self, seen: Readings) -> float:
        """A wide corridor leaves room to cut corners, and to save the drag of small turns."""
        wideness = min(max((seen["half_width_m"] - _NARROW_M) / (_WIDE_M - _NARROW_M), 0.0), 1.0)
        turn_deg = seen["turn_in_5_s_deg"]
        further_deg = self.wide_11_s_share * (seen["turn_in_11_s_deg"] - turn_deg)
        further_deg += self.wide_22_s_share * (seen["turn_in_22_s_deg"] - turn_deg)
        closing_deg = intercept_deg(seen["offset_m"], INTERCEPT_DEG_PER_M * _eased(self.wide_intercept, wideness))
        wanted_deg = turn_deg + wideness * further_deg + closing_deg
        return _eased(self.wide_turn_gain, wideness) * wanted_deg / HEADING_STEP_DEG

    def _down_steps(self, seen: Readings, gliding: bool) -> float:
        if seen["on_glide_path"] > 0.5:
            return seen["selected_above_floor_ft"] / ALTITUDE_STEP_FT
        room_steps = (seen["selected_above_floor_ft"] - self.floor_margin_ft) / ALTITUDE_STEP_FT
        needed_steps = (self.ceiling_margin_ft - seen["selected_below_ceiling_ft"]) / ALTITUDE_STEP_FT
        slow_enough = seen["below_fastest_fps"] > -self._allowance_fps(seen) - self.dive_over_fastest_fps
        return min(room_steps, max(needed_steps, _DIVE_STEPS if gliding and slow_enough else 0.0))

    def _speed_steps(self, seen: Readings, gliding: bool) -> tuple[float, float]:
        """How much accelerating, and decelerating, are wanted."""
        if seen["to_configure_m"] < CONFIGURE_LEAD_M:
            return speed_steps(seen, seen["selected_above_slowest_fps"])
        gap_fps = seen["selected_speed_gap_fps"]
        due = -gap_fps < self.renew_fps + self.renew_per_gust * seen["gust_fps"]
        if gliding and due and self._may_slow(seen):
            return 0.0, _STAY_IDLE_STEPS
        room_above_fps = seen["selected_below_fastest_fps"] + self._allowance_fps(seen)
        if room_above_fps < 0:
            return 0.0, speed_steps(seen, -seen["selected_below_fastest_fps"])[1]
        wanted = not gliding and self._lacking_ft(seen) > self.accelerate_ft
        # Elsewhere a step must not end in the margin that starts a glide, or the throttle would pump.
        room_ft = self.accelerate_room_ft if _has_speed_band(seen) else self.energy_margin_ft + _STEP_ENERGY_FT
        allowed = room_above_fps > SPEED_STEP_FPS - gap_fps and seen["below_max_energy_ft"] > room_ft
        return _ACCELERATE_STEPS if wanted and allowed else 0.0, 0.0

    def _allowance_fps(self, seen: Readings) -> float:
        if not _has_speed_band(seen):
            return 0.0
        return self.over_fastest_fps + self.over_fastest_per_gust * seen["gust_fps"]

    def _may_slow(self, seen: Readings) -> bool:
        """Whether a step down stays clear of the slowest speed, and of the flaps."""
        drop_fps = SPEED_STEP_FPS + seen["selected_speed_gap_fps"]
        room_fps = seen["selected_above_slowest_fps"] + self.under_slowest_fps
        room_fps += self.under_slowest_per_gust * seen["gust_fps"]
        clean_fps = TRUE_FPS_PER_KT * (seen["selected_over_175_kt"] - _CLEAN_OVER_175_KT)
        return drop_fps < min(room_fps, clean_fps)


def _has_speed_band(seen: Readings) -> bool:
    """As on the paper's routes. Only there does the corridor keep an allowance for gusts that is worth using."""
    return procedure_sets_slowest(seen) and seen["above_slowest_fps"] + seen["below_fastest_fps"] > _WIDE_BAND_FPS


def _eased(wide_share: float, wideness: float) -> float:
    """From 1 in a narrow corridor to `wide_share` in a wide one."""
    return 1 + wideness * (wide_share - 1)
