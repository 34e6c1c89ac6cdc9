"""From a wanted load factor, roll rate and sideslip to the surfaces, by inverting a type's data sheet."""

import math
from types import SimpleNamespace

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.sheet_model import NEUTRAL_ALPHA_RAD, TRAVEL_RAD, inertias_of
from rnp_envs.flight.state import State
from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip, positive

# Feedback only makes up what a type lacks of these, so a quick airframe keeps its own response.
_PITCH_STIFFNESS_PER_S2 = 4.0
_PITCH_DAMPING_PER_S = 2.6
_ROLL_DAMPING_PER_S = 2.5
_YAW_STIFFNESS_PER_S2 = 1.0
_YAW_DAMPING_PER_S = 1.6

_GUARDED_BANK_DEG = 30.0  # beyond it, the stick cannot roll any further
_MOST_LIFT_SHARE = 0.92  # of the stall's: the protection of the angle of attack
_MOST_COMPENSATED_BANK_RAD = math.radians(35)


class FlyByWire:
    """Makes every type answer alike. It has no integrator, so it has no memory either."""

    def __init__(self, aircraft: AircraftType) -> None:
        self._aircraft = aircraft
        self._derivatives = SimpleNamespace(**dict(aircraft.derivatives))  # quicker to read than pydantic's
        self._span_ft = aircraft.span_m / M_PER_FT
        self._chord_ft = aircraft.chord_m / M_PER_FT
        self._inertias = inertias_of(aircraft)

    def surfaces(
        self, state: State, force_lb: float, extra_load_g: float, roll_rate_rad_s: float, sideslip_rad: float
    ) -> tuple[float, float, float]:
        """The elevator, the aileron and the rudder.

        Args:
            force_lb: The dynamic pressure times the wing's area.
            extra_load_g: The upward acceleration, beyond a level turn's.
        """
        bank_rad = clip(math.radians(state.bank_deg), -_MOST_COMPENSATED_BANK_RAD, _MOST_COMPENSATED_BANK_RAD)
        if abs(state.bank_deg) > _GUARDED_BANK_DEG and roll_rate_rad_s * bank_rad > 0:
            roll_rate_rad_s = 0.0
        return (
            clip(self._elevator_rad(state, force_lb, extra_load_g, bank_rad) / TRAVEL_RAD.elevator, -1.0, 1.0),
            clip(self._aileron_rad(state, force_lb, roll_rate_rad_s) / TRAVEL_RAD.aileron, -1.0, 1.0),
            clip(self._rudder_rad(state, force_lb, sideslip_rad, bank_rad) / TRAVEL_RAD.rudder, -1.0, 1.0),
        )

    def _elevator_rad(self, state: State, force_lb: float, extra_load_g: float, bank_rad: float) -> float:
        aircraft = self._aircraft
        derivatives = self._derivatives
        alpha_rad = math.radians(state.alpha_deg)
        gravity_g = 1 - 0.5 * (state.climb_fps / state.airspeed_fps) ** 2  # the cosine of the path angle
        cos_bank = math.cos(bank_rad)
        load_g = (gravity_g + extra_load_g) / cos_bank
        lift = (load_g * state.weight_lb - state.thrust_lb * alpha_rad) / force_lb
        lift = min(lift, _MOST_LIFT_SHARE * aircraft.between_stages(aircraft.max_lifts, state.stage))
        wanted_rad = (lift - aircraft.between_stages(aircraft.zero_lifts, state.stage)) / derivatives.lift_per_alpha
        wanted_rad_s = GRAVITY_FPS2 / state.airspeed_fps * (load_g - gravity_g * cos_bank)

        per_coefficient = force_lb * self._chord_ft / self._inertias.pitch
        per_rate = derivatives.pitch_per_rate * self._chord_ft / (2 * state.airspeed_fps)
        stiffness = positive(_PITCH_STIFFNESS_PER_S2 / per_coefficient + derivatives.pitch_per_alpha)
        damping = positive(_PITCH_DAMPING_PER_S / per_coefficient + per_rate)
        moment = stiffness * (wanted_rad - alpha_rad) + damping * (wanted_rad_s - state.pitch_rate_rad_s)
        moment -= derivatives.pitch_per_alpha * (wanted_rad - NEUTRAL_ALPHA_RAD) + per_rate * wanted_rad_s
        return moment / derivatives.pitch_per_elevator

    def _aileron_rad(self, state: State, force_lb: float, wanted_rad_s: float) -> float:
        derivatives = self._derivatives
        half_span_s = self._span_ft / (2 * state.airspeed_fps)
        per_rate = derivatives.roll_per_rate * half_span_s
        damping = positive(_ROLL_DAMPING_PER_S * self._inertias.roll / (force_lb * self._span_ft) + per_rate)
        moment = damping * (wanted_rad_s - state.roll_rate_rad_s) - per_rate * wanted_rad_s
        moment -= derivatives.roll_per_sideslip * math.radians(state.sideslip_deg)
        moment -= derivatives.roll_per_yaw_rate * half_span_s * state.yaw_rate_rad_s
        return moment / derivatives.roll_per_aileron

    def _rudder_rad(self, state: State, force_lb: float, wanted_rad: float, bank_rad: float) -> float:
        derivatives = self._derivatives
        half_span_s = self._span_ft / (2 * state.airspeed_fps)
        turn_rad_s = GRAVITY_FPS2 / state.airspeed_fps * math.sin(bank_rad)
        wanted_rad_s = turn_rad_s + math.radians(state.alpha_deg) * state.roll_rate_rad_s
        per_coefficient = force_lb * self._span_ft / self._inertias.yaw
        per_rate = derivatives.yaw_per_rate * half_span_s
        stiffness = positive(_YAW_STIFFNESS_PER_S2 / per_coefficient - derivatives.yaw_per_sideslip)
        damping = positive(_YAW_DAMPING_PER_S / per_coefficient + per_rate)
        moment = stiffness * (math.radians(state.sideslip_deg) - wanted_rad)
        moment += damping * (wanted_rad_s - state.yaw_rate_rad_s)
        moment -= derivatives.yaw_per_sideslip * wanted_rad + per_rate * wanted_rad_s
        moment -= derivatives.yaw_per_roll_rate * half_span_s * state.roll_rate_rad_s
        return moment / derivatives.yaw_per_rudder
