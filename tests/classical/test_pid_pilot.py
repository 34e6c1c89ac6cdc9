from dataclasses import replace

import numpy as np
import pytest

from experiments.tune_pid import command as tune_pid
from rnp_envs import InputError
from rnp_envs.assessment.step_tests import STEPS, step_test
from rnp_envs.envs.control import ControlEnv
from rnp_envs.flight.units import true_airspeed_fps
from rnp_envs.pilot.pid import PAPER_GAINS, TUNED_GAINS, Pid, PidPilot
from rnp_envs.pilot.stock_cockpit import TOLERANCES

FRESH_SEEDS = range(2_000_000, 2_000_004)


def fly(speed_kt, altitude_ft, seconds, /, wind="none", **targets):
    env, memory, actions = ControlEnv(wind=wind), None, []
    start = {"heading_deg": 0, "altitude_ft": altitude_ft, "airspeed_fps": true_airspeed_fps(speed_kt, altitude_ft)}
    env.reset(seed=FRESH_SEEDS[0], options=start)
    observation = env.set_target()
    env.cockpit.aim(env.cockpit.targets._replace(**targets))
    for _ in range(5 * seconds):
        action, memory = PidPilot().predict(observation, memory)
        observation, _, terminated, _, _ = env.step(action)
        assert not terminated
        actions.append(action)
    return env.flight(), np.array(actions)


def test_a_loop_sums_its_terms_and_does_not_wind_up():
    loop = Pid(p=2.0, i=5.0, d=3.0)
    assert loop.step(error=1.0, rate=-0.5, integral=0.25, low=-1, high=1) == (0.75, 1.25)
    assert loop.step(error=4.0, rate=0.0, integral=0.25, low=-1, high=1) == (1, 0.25)
    assert loop.step(error=-4.0, rate=0.0, integral=0.25, low=-1, high=1) == (-1, 0.25)
    assert loop.step(error=-0.5, rate=0.0, integral=3.0, low=-1, high=1) == (1, 2.5)


@pytest.mark.parametrize("whole_envelope", [False, True])
@pytest.mark.parametrize("channel", STEPS)
def test_it_passes_the_step_tests(channel, whole_envelope):
    for seed in FRESH_SEEDS:
        test = step_test(PidPilot(), ControlEnv(), channel, seed, whole_envelope)
        assert test.passed
        assert all(error <= tune_pid.MAX_COUPLING[name] for name, error in test.coupling.items())


def test_the_papers_gains_fly_but_turn_far_more_slowly():
    papers, tuned = (
        step_test(pilot, ControlEnv(), "heading_deg", FRESH_SEEDS[0]) for pilot in (PidPilot(PAPER_GAINS), PidPilot())
    )
    assert 3 * tuned.settling_s < papers.settling_s < 60


@pytest.mark.parametrize(("speed_kt", "altitude_ft"), [(156, 1500), (180, 11_000), (275, 11_000)])
def test_large_steps_end_still_and_keep_within_25_degrees_of_bank(speed_kt, altitude_ft):
    flight, actions = fly(speed_kt, altitude_ft, 100, heading_deg=120, altitude_ft=altitude_ft - 900)
    assert 20 < np.abs(flight["bank_deg"]).max() <= 25
    assert flight["heading_deg"][-1] == pytest.approx(120, abs=TOLERANCES["heading_deg"])
    assert flight["altitude_ft"][-1] == pytest.approx(altitude_ft - 900, abs=TOLERANCES["altitude_ft"])
    assert np.ptp(actions[-25:], axis=0).max() < 0.02


@pytest.mark.parametrize(("speed_kt", "climb_fps"), [(156, -14), (250, -30), (250, 15)])
def test_it_follows_a_moving_altitude_target(speed_kt, climb_fps):
    flight, _ = fly(speed_kt, 5000, 40, climb_fps=climb_fps)
    assert flight["altitude_ft"][-75:] == pytest.approx(5000 + climb_fps * flight["time_s"][-75:], abs=3)


@pytest.mark.parametrize("speed_kt", [160, 260])
def test_it_stays_calm_in_severe_turbulence(speed_kt):
    flight, actions = fly(speed_kt, 4000, 120, wind="severe")
    assert np.diff(actions, axis=0).std(axis=0).max() < 0.1
    assert np.abs(flight["error_altitude_ft"]).max() < 20
    assert np.abs(flight["error_heading_deg"]).max() < 4


def test_a_batch_acts_as_its_rows_do_and_each_restarts_alone():
    pilot = PidPilot()
    first, second = (np.array([ControlEnv().reset(seed=seed)[0] for seed in seeds]) for seeds in ((0, 1), (2, 3)))
    _, memories = pilot.predict(first)
    actions, _ = pilot.predict(second, memories, episode_start=np.array([False, True]))
    assert actions.dtype == np.float32
    assert actions[0].tolist() == pilot.predict(second[0], pilot.predict(first[0])[1])[0].tolist()
    assert actions[0].tolist() != pilot.predict(second[0])[0].tolist()
    assert actions[1].tolist() == pilot.predict(second[1])[0].tolist()


def test_another_observation_is_refused():
    with pytest.raises(InputError, match="default observation"):
        PidPilot().predict(ControlEnv(observation=["bank_deg", "pitch_deg"]).reset(seed=0)[0])


def test_tuning_speeds_up_a_sluggish_loop(monkeypatch):
    step = tune_pid.StepExercise("heading_deg", 0, False)
    monkeypatch.setattr(tune_pid, "TIMED", [step])
    monkeypatch.setattr(tune_pid, "SCREENED", [])
    sluggish = replace(TUNED_GAINS, heading=Pid(3.0, 0.003, 1.0))
    stage = tune_pid.STAGES[0]._replace(names=("heading",), evaluations=10)
    settling_s, loads = step.fly(tune_pid.optimise(sluggish, stage, radius=0.4))
    assert settling_s < 0.8 * step.fly(sluggish)[0]
    assert max(loads.values()) < 1
