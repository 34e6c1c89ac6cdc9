"""The autoland's hand-designed laws for a cockpit with fly-by-wire. One set of gains serves every type."""

import math

from rnp_envs.flight.units import GRAVITY_FPS2, M_PER_FT, clip
from rnp_envs.pilot.fleet_cockpit import LANDING_AUTHORITY, PILOT_AUTHORITY
from rnp_policies.autoland.laws import Lateral

DESIGN_SPEED_MPS = 80.0  # of the plant that the coupler learnt on, so that its loop has the same gain at any speed

_GRAVITY_MPS2 = GRAVITY_FPS2 * M_PER_FT
_CLIMB_GAIN_PER_S = 1.0
_FLARE_GAIN_PER_S = 1.2
_SPEED_GAIN_PER_S = 0.08
_FREE_UNDERSPEED_MPS = 2.0
_UNDERSPEED_GAIN_PER_S = 0.3  # beyond that: a long downdraught costs a light aircraft its speed
_FLARE_BLEED_MPS = 1.5
_FLARE_PITCHES_DEG = (0.3, 10.0)  # keeps the nose wheel and the tail off the runway
_PITCH_LEAD_S = 0.5
_PITCH_GUARD_MPS2_PER_DEG = 0.7
_SHORT_FINAL_M = 30.0  # below this height, precision counts for more than comfort
_LOW_SPEED_GAIN_PER_S = 0.25  # against the wind's shear
_BANK_GAIN_PER_S = 1.0
_MOST_DECRAB_DEG = 4.0
_DECRAB_HEIGHT_M = 3.0

_LATERAL = Lateral(closing_time_s=10.0, closing_mps2=0.6, bank_per_drift=0.03, bank_per_rudder=0.06)


def glide(seen: dict[str, float], wanted_rate_mps: float, speed_error_mps: float) -> tuple[float, ...]:
    """The action that moves away from the glide path at the rate that the coupler wants."""
    climb_mps2 = _CLIMB_GAIN_PER_S * (wanted_rate_mps - seen["path_error_rate_mps"])
    if seen["wheel_height_m"] < _SHORT_FINAL_M:
        acceleration_mps2 = -_LOW_SPEED_GAIN_PER_S * speed_error_mps
    else:
        underspeed_mps = max(-speed_error_mps - _FREE_UNDERSPEED_MPS, 0.0)
        acceleration_mps2 = _UNDERSPEED_GAIN_PER_S * underspeed_mps - _SPEED_GAIN_PER_S * speed_error_mps
    return _action(seen, climb_mps2, acceleration_mps2 / _GRAVITY_MPS2)


def flare(
    seen: dict[str, float], wanted_sink_mps: float, time_constant_s: float, speed_error_mps: float
) -> tuple[float, ...]:
    """The thrust comes back only if there is speed to spare, since a slow touchdown strikes the tail."""
    sink_mps = -seen["climb_mps"]
    acceleration_g = -_LOW_SPEED_GAIN_PER_S * (speed_error_mps + _FLARE_BLEED_MPS) / _GRAVITY_MPS2
    climb_mps2 = sink_mps / time_constant_s + _FLARE_GAIN_PER_S * (sink_mps - wanted_sink_mps)
    coming_deg = seen["pitch_deg"] + _PITCH_LEAD_S * math.degrees(seen["pitch_rate_rad_s"])
    least_mps2, most_mps2 = (_PITCH_GUARD_MPS2_PER_DEG * (limit_deg - coming_deg) for limit_deg in _FLARE_PITCHES_DEG)
    return _action(seen, clip(climb_mps2, least_mps2, most_mps2), acceleration_g)


def _action(seen: dict[str, float], climb_mps2: float, acceleration_g: float) -> tuple[float, ...]:
    height_m = seen["wheel_height_m"]
    crab_deg = seen["heading_error_deg"] + seen["sideslip_deg"]
    sideslip_deg = clip(crab_deg, -_MOST_DECRAB_DEG, _MOST_DECRAB_DEG) if height_m < _DECRAB_HEIGHT_M else 0.0
    yaw = sideslip_deg / LANDING_AUTHORITY.sideslip_deg
    bank_deg = math.degrees(_LATERAL.bank_rad(seen["offset_m"], seen["offset_rate_mps"], height_m, yaw))
    fastest_deg_s = (LANDING_AUTHORITY if height_m < _SHORT_FINAL_M / 2 else PILOT_AUTHORITY).roll_rate_deg_s
    roll_deg_s = clip(_BANK_GAIN_PER_S * (bank_deg - seen["bank_deg"]), -fastest_deg_s, fastest_deg_s)
    return (
        clip(-climb_mps2 / _GRAVITY_MPS2 / LANDING_AUTHORITY.load_g, -1.0, 1.0),
        roll_deg_s / LANDING_AUTHORITY.roll_rate_deg_s,
        yaw,
        clip(acceleration_g / LANDING_AUTHORITY.acceleration_g, -1.0, 1.0),
    )
