import numpy as np
import pytest

from rnp_envs import Wind
from rnp_envs.envs.control_tasks import start_at
from rnp_envs.flight.aircraft import Aircraft
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot.boarding import configured
from rnp_envs.pilot.cockpit import Targets
from rnp_envs.pilot.stock_cockpit import PILOT_LAYOUT, StockCockpit, stock_levers


def build(speed_kt=250, altitude_ft=5000, weight_lb=126_000):
    start = configured(start_at(PAPER, 350, altitude_ft, true_airspeed_fps(speed_kt, altitude_ft), weight_lb))
    return StockCockpit(Aircraft(start, Wind(), np.random.default_rng(0), control_hz=5))


@pytest.mark.parametrize("speed_kt", [155, 168, 180, 210, 250, 280])
@pytest.mark.parametrize(("altitude_ft", "weight_lb"), [(500, 131_000), (12_000, 115_000)])
def test_jsbsims_trim_is_within_a_tenth_of_a_g_of_a_zero_elevator_action(speed_kt, altitude_ft, weight_lb, monkeypatch):
    cockpit, sent = build(speed_kt, altitude_ft, weight_lb), []
    monkeypatch.setattr(cockpit.aircraft, "step", lambda *controls: sent.append(controls) or cockpit.state)
    for elevator in (-0.1 / 0.6, 0.1 / 0.6):  # a whole action is 0.6 g
        cockpit.fly((elevator, *cockpit.action[1:]))
    assert sent[0][0] < cockpit.aircraft.trim.elevator < sent[1][0]
    assert sent[0][1:] == pytest.approx(cockpit.aircraft.trim[1:])


@pytest.mark.parametrize(
    ("target_kt", "actual_kt", "weight_lb", "flaps_and_gear"),
    [
        (180, 160, 126_000, (False, False)),
        (170, 180, 126_000, (True, False)),
        (170, 180, 115_000, (False, False)),
        (160, 180, 126_000, (True, True)),
        (160, 220, 126_000, (False, False)),
    ],
)
def test_the_flaps_and_the_gear_follow_the_speed_target(target_kt, actual_kt, weight_lb, flaps_and_gear):
    assert stock_levers(target_kt, actual_kt, weight_lb)[:2] == flaps_and_gear


def test_errors_take_the_short_way_round_and_the_observation_decodes_to_them():
    cockpit = build()
    state = cockpit.aircraft.state
    cockpit.aim(Targets(20, 4900, state.airspeed_fps + 10, climb_fps=-12))
    seen = PILOT_LAYOUT.decode(StockCockpit.layouts["default"].observe(cockpit))
    expected = {
        "heading_error_deg": 30,
        "altitude_error_ft": -100,
        "airspeed_error_fps": 10,
        "bank_gap_deg": 23,
        "wanted_climb_fps": -38,
        "target_climb_fps": -12,
        "pitch_deg": state.pitch_deg,
        "calibrated_over_220_kt": 30,
        "n2_over_80_percent": state.n2_percent - 80,
        "acceleration_fps2": 0,
    }
    assert {name: seen[name] for name in expected} == pytest.approx(expected, abs=0.1)
