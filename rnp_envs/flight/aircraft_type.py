"""An aircraft type: its data sheet, and the performance that follows from it. Knots are calibrated."""

import math
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.engine import Engine, SheetSection
from rnp_envs.flight.units import (
    FPS_PER_KT,
    M_PER_FT,
    Amount,
    energy_height_ft,
    standard_ratios,
    true_airspeed_fps,
)

APPROACH_ADDITIVE_KT = 5.0  # over the reference speed

_PRESSURE_PSF_PER_KT2 = 0.5 * 0.0023769 * FPS_PER_KT**2
_REFERENCE_OVER_STALL = 1.23
_MANOEUVRE_OVER_STALL = 1.37  # the least for the stages before landing, in which turns are flown
_SELECTION_LEAD_KT = 5.0  # a stage is selected this far above the last one's least speed
_PLACARD_MARGIN_KT = 5.0  # and at least this far under its own limit
_USUAL_WEIGHT_SHARE = 0.9  # of the maximum for landing
_LIGHTEST_SHARE = 0.95  # of the least weight, once an approach has burnt its fuel
_USUAL_GLIDE_DEG = 3.0
_CLEAN_ZERO_LIFT = 0.22
_SLATS_LIFT_SHARE = 0.72  # up to here slats only delay the stall; beyond, flaps add lift at any angle of attack
_SMOOTHING_S = 10.0  # of a recorded flight's energy


class Stage(SheetSection):
    """A setting of the flaps and slats.

    Attributes:
        lift_share: Its greatest lift coefficient, over that of the landing stage.
        drag: Its drag coefficient at zero lift, with the gear up.
        gear: Whether the gear goes down with it at the latest.
    """

    name: str
    flaps_deg: float = Field(ge=0, le=90)
    max_speed_kt: float = Field(ge=40, le=400)
    lift_share: float = Field(ge=0.3, le=1)
    drag: float = Field(ge=0.008, le=0.3)
    gear: bool = False


class Derivatives(SheetSection):
    """Stability derivatives, per radian and with rates made dimensionless. The defaults are a large jet's."""

    lift_per_alpha: float = Field(default=5.5, ge=3, le=8)
    pitch_per_alpha: float = Field(default=-1.45, ge=-3, le=-0.3)
    pitch_per_rate: float = Field(default=-25.0, ge=-50, le=-5)
    pitch_per_elevator: float = Field(default=-1.4, ge=-3, le=-0.6)
    roll_per_sideslip: float = Field(default=-0.15, ge=-0.3, le=0)
    roll_per_rate: float = Field(default=-0.5, ge=-0.9, le=-0.2)
    roll_per_yaw_rate: float = Field(default=0.195, ge=0, le=0.4)
    roll_per_aileron: float = Field(default=0.1, ge=0.04, le=0.3)
    yaw_per_sideslip: float = Field(default=0.184, ge=0.04, le=0.35)
    yaw_per_rate: float = Field(default=-0.36, ge=-0.7, le=-0.05)
    yaw_per_roll_rate: float = Field(default=-0.1, ge=-0.3, le=0.05)
    yaw_per_rudder: float = Field(default=-0.113, ge=-0.25, le=-0.04)
    side_per_sideslip: float = Field(default=-1.08, ge=-2, le=-0.2)
    side_per_rudder: float = Field(default=0.179, ge=0, le=0.4)


class AircraftType(SheetSection):
    """A data sheet. docs/aircraft.md describes each field. Stages are numbered from 0, which is clean."""

    is_stock: ClassVar[bool] = False  # whether it is flown in JSBSim's own model

    format_version: int = Field(default=1, ge=1, le=1)
    name: str = Field(min_length=1, max_length=40)
    title: str = Field(min_length=1, max_length=80)
    category: Literal["A", "B", "C", "D"]
    max_landing_weight_lb: float = Field(ge=1000, le=1_500_000)
    min_weight_lb: float = Field(ge=500)
    reference_speed_kt: float = Field(ge=45, le=175)
    entry_speed_kt: float = Field(ge=60, le=300)
    ceiling_ft: float = Field(18_000.0, ge=3000, le=18_000)
    gate_height_ft: float = Field(default=1000.0, ge=300, le=2000)
    wing_area_m2: float = Field(ge=5, le=1000)
    span_m: float = Field(ge=5, le=100)
    chord_m: float = Field(ge=0.5, le=20)
    length_m: float = Field(ge=5, le=100)
    oswald_factor: float = Field(default=0.8, ge=0.5, le=1)
    final_pitch_deg: float = Field(ge=-1, le=5)
    gear_drag: float = Field(ge=0, le=0.08)
    gear_speed_kt: float = Field(ge=40, le=400)
    speedbrake_drag: float = Field(ge=0, le=0.08)
    braking_mps2: float = Field(ge=0.5, le=6)
    max_glide_angle_deg: float = Field(ge=2.5, le=8)
    stage_s: float = Field(default=6.0, ge=1, le=30)
    gear_s: float = Field(default=10.0, ge=1, le=30)
    stages: tuple[Stage, ...] = Field(min_length=2, max_length=9)
    engine: Engine
    derivatives: Derivatives = Derivatives()

    @property
    def default_weight_lb(self) -> float:
        return max(round(_USUAL_WEIGHT_SHARE * self.max_landing_weight_lb, -2), self.min_weight_lb)

    @property
    def flying_weights_lb(self) -> tuple[float, float]:
        """What the model can fly at, which is wider than what an approach may start at."""
        return _LIGHTEST_SHARE * self.min_weight_lb, self.max_landing_weight_lb

    @property
    def max_speed_kt(self) -> float:
        return self.stages[0].max_speed_kt

    @cached_property
    def landing_stage(self) -> int:
        return len(self.stages) - 1

    @cached_property
    def gear_stage(self) -> int:
        return next((index for index, stage in enumerate(self.stages) if stage.gear), self.landing_stage)

    @cached_property
    def wing_area_ft2(self) -> float:
        return self.wing_area_m2 / M_PER_FT**2

    @cached_property
    def induced_drag(self) -> float:
        """The drag coefficient for each square of the lift coefficient."""
        return self.wing_area_m2 / (math.pi * self.oswald_factor * self.span_m**2)

    def require_weight(self, weight_lb: float) -> float:
        require_number("weight_lb", weight_lb, self.min_weight_lb, self.max_landing_weight_lb)
        return weight_lb

    def min_speed_kt(self, stage: float, weight_lb: float) -> float:
        """A stage's manoeuvre speed; at the landing stage, the reference speed. `stage` may be between two."""
        return self.between_stages(self._min_speeds_kt, stage) * math.sqrt(weight_lb / self.max_landing_weight_lb)

    def approach_speed_kt(self, weight_lb: float) -> float:
        return self.min_speed_kt(self.landing_stage, weight_lb) + APPROACH_ADDITIVE_KT

    def speed_range_kt(self, weight_lb: float) -> tuple[float, float]:
        """The slowest and the fastest that a pilot may be asked for."""
        return self.approach_speed_kt(weight_lb), self.max_speed_kt

    def selection_speeds_kt(self, weight_lb: float) -> list[float]:
        """The speeds at which a crew that is slowing selects each stage after the clean one."""
        return [
            min(
                self.min_speed_kt(index, weight_lb) + _SELECTION_LEAD_KT,
                after.max_speed_kt - _PLACARD_MARGIN_KT,
            )
            for index, after in enumerate(self.stages[1:])
        ]

    def stage_for(self, speed_kt: float, weight_lb: float) -> int:
        """The stage that is usual at a speed."""
        return sum(speed_kt < selection_kt for selection_kt in self.selection_speeds_kt(weight_lb))

    def between_stages(self, values: tuple[float, ...], stage: float) -> float:
        """One of the stages' values, while the flaps are on their way."""
        index = int(stage)
        if index == stage:
            return values[index]
        return values[index] + (stage - index) * (values[index + 1] - values[index])

    def lift_per_coefficient_lb(self, calibrated_kt: Amount) -> Amount:
        return _PRESSURE_PSF_PER_KT2 * self.wing_area_ft2 * calibrated_kt * calibrated_kt

    @cached_property
    def max_lifts(self) -> tuple[float, ...]:
        landing = self.max_landing_weight_lb / self.lift_per_coefficient_lb(
            self.reference_speed_kt / _REFERENCE_OVER_STALL
        )
        return tuple(landing * share for share in self._lift_shares)

    @cached_property
    def zero_lifts(self) -> tuple[float, ...]:
        """The lift coefficients at no angle of attack. The landing stage's gives the sheet's pitch on final."""
        weight_lb = self.default_weight_lb
        final_lift = weight_lb / self.lift_per_coefficient_lb(self.approach_speed_kt(weight_lb))
        landing = final_lift - self.derivatives.lift_per_alpha * math.radians(self.final_pitch_deg + _USUAL_GLIDE_DEG)
        return tuple(np.interp(self._lift_shares, (_SLATS_LIFT_SHARE, 1), (_CLEAN_ZERO_LIFT, landing)).tolist())

    @cached_property
    def _lift_shares(self) -> tuple[float, ...]:
        return tuple(stage.lift_share for stage in self.stages)

    @cached_property
    def _min_speeds_kt(self) -> tuple[float, ...]:
        """At the maximum landing weight."""
        manoeuvre_kt = self.reference_speed_kt * _MANOEUVRE_OVER_STALL / _REFERENCE_OVER_STALL
        return (*(manoeuvre_kt / math.sqrt(share) for share in self._lift_shares[:-1]), self.reference_speed_kt)

    @cached_property
    def _stage_drags(self) -> tuple[float, ...]:
        return tuple(stage.drag for stage in self.stages)

    def zero_drag(self, stage: float, gear: float, speedbrake: float = 0.0) -> float:
        """The drag coefficient at zero lift. `gear` and `speedbrake` run from 0 to 1."""
        return self.between_stages(self._stage_drags, stage) + gear * self.gear_drag + speedbrake * self.speedbrake_drag

    def drag_lb(self, zero_drag: Any, calibrated_kt: Any, lift_lb: Any) -> Any:
        force_lb = self.lift_per_coefficient_lb(calibrated_kt)
        return zero_drag * force_lb + self.induced_drag * lift_lb * lift_lb / force_lb

    def idle_gradient(self, zero_drag: Any, calibrated_kt: Any, altitude_ft: Any, weight_lb: float) -> Any:
        """The energy height that is lost at idle, for each unit of distance through the air."""
        idle_lb, _ = self.engine.thrusts_lb(calibrated_kt, altitude_ft)
        return (self.drag_lb(zero_drag, calibrated_kt, weight_lb) - idle_lb) / weight_lb

    def fuel_lb(self, time_s: ArrayLike, altitude_ft: ArrayLike, calibrated_kt: ArrayLike, weight_lb: float) -> float:
        """The fuel that this type would burn along a recorded descent, with the flaps at their usual speeds.

        Args:
            time_s: The samples' times, rising.
            altitude_ft: Their pressure altitudes.
            calibrated_kt: Their speeds.
            weight_lb: The weight at the first sample.
        """
        require_number("weight_lb", weight_lb, self.min_weight_lb / 2, 2 * self.max_landing_weight_lb)
        times_s, heights_ft, speeds_kt = _checked_record(time_s, altitude_ft, calibrated_kt)
        speeds_fps = true_airspeed_fps(speeds_kt, heights_ft)
        energy_ft = energy_height_ft(heights_ft, speeds_fps)
        before_s = np.maximum(times_s - _SMOOTHING_S / 2, times_s[0])
        after_s = np.minimum(times_s + _SMOOTHING_S / 2, times_s[-1])
        gain_fps = (np.interp(after_s, times_s, energy_ft) - np.interp(before_s, times_s, energy_ft)) / (
            after_s - before_s
        )

        stages = np.maximum.accumulate([self.stage_for(speed_kt, weight_lb) for speed_kt in speeds_kt.tolist()])
        zero_drag = np.array([self.zero_drag(stage, stage >= self.gear_stage) for stage in stages.tolist()])
        thrust_lb = self.drag_lb(zero_drag, speeds_kt, weight_lb) + weight_lb * gain_fps / speeds_fps
        above_idle_lb = np.maximum(thrust_lb - self.engine.thrusts_lb(speeds_kt, heights_ft)[0], 0.0)
        per_thrust_per_s = self.engine.flow_per_thrust_per_s(speeds_fps, standard_ratios(heights_ft)[0])
        flow_lb_s = self.engine.idle_flow_lb_s(np.minimum(stages, 1.0)) + per_thrust_per_s * above_idle_lb
        return float(np.trapezoid(flow_lb_s, times_s))


class StockType(AircraftType):
    """The paper's aircraft. Its elevator, not its stall, sets how slowly it can fly."""

    is_stock: ClassVar[bool] = True

    empty_weight_lb: ClassVar[float] = 111_000.0
    idle_flow_lb_s: ClassVar[float] = 0.4505  # both engines
    gear_down_kt: ClassVar[float] = 166.0  # the cockpit lowers the gear when the speed target is under this
    gate_speed_kt: ClassVar[float] = 165.0

    @property
    def default_weight_lb(self) -> float:
        return 126_000.0

    @property
    def flying_weights_lb(self) -> tuple[float, float]:
        return self.empty_weight_lb + 2000, 141_000.0  # from fuel for an approach to full tanks

    def min_speed_kt(self, stage: float, weight_lb: float) -> float:
        """Any slower, and the elevator leaves too little lift for a 25-degree turn."""
        clean_kt = 175.0 * math.sqrt(weight_lb / 126_000.0)
        return clean_kt + (self.reference_speed_kt - clean_kt) * stage

    def approach_speed_kt(self, weight_lb: float) -> float:
        """It leaves enough elevator to flare: 155 kt up to 121,000 lb, and 160 kt at 131,000 lb."""
        return min(self.reference_speed_kt + max(weight_lb - 121_000, 0.0) / 2000, 163.0)

    def speed_range_kt(self, weight_lb: float) -> tuple[float, float]:
        return self.reference_speed_kt, self.max_speed_kt

    def selection_speeds_kt(self, weight_lb: float) -> list[float]:
        return [self.min_speed_kt(0, weight_lb)]


def _checked_record(*columns: ArrayLike) -> list[np.ndarray]:
    arrays = [np.asarray(column, np.float64) for column in columns]
    times_s, _, speeds_kt = arrays
    if times_s.ndim != 1 or len(times_s) < 2 or any(array.shape != times_s.shape for array in arrays):
        raise InputError("time_s, altitude_ft and calibrated_kt must be equally long, with at least two samples")
    if not np.isfinite(arrays).all() or (np.diff(times_s) <= 0).any() or (speeds_kt <= 0).any():
        raise InputError("a record needs finite values, rising times and speeds above zero")
    return arrays
