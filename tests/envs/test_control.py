import math
import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from rnp_envs import InputError, Wind
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.pilot.stock_cockpit import PILOT_LAYOUT
from rnp_envs.policy import FrozenPolicy

START = {"heading_deg": 100, "altitude_ft": 5000, "airspeed_fps": 450}
TASK_ID = slice(-3, None)


def make(name="MultiTask", **settings):
    return gym.make(f"RNP/{name}-v0", **settings).unwrapped


def fly(env, observation, seconds, throttle=None):
    """With the PID pilot. `throttle` replaces its own with a function of the step's number."""
    pilot, memory, steps = PidPilot(), None, []
    for index in range(round(5 * seconds)):
        action, memory = pilot.predict(observation, memory)
        steps.append(env.step([*action[:3], throttle(index)] if throttle else action))
        observation = steps[-1][0]
    return steps


def hold(env, action):
    while True:
        step = env.step(action)
        assert np.isfinite([*step[0], step[1], *env.cockpit.aircraft.state]).all()
        if step[2] or step[3]:
            return step


def run_python(code, folder):
    return subprocess.run([sys.executable, *code], cwd=folder, capture_output=True, text=True, check=True)


def test_the_papers_start_steps_and_interval():
    env = make(tasks="paper", observation="paper", episode_s=301)
    _, info = env.reset(seed=0)
    table_3 = {"lat_deg": 49.392057, "lon_deg": 7.057191, "bank_deg": 0, **START}
    assert {name: info[name] for name in table_3} == pytest.approx(table_3, abs=1e-4)
    assert env.observation_space.shape == (11,)

    env = make(tasks="paper")
    observation, _ = env.reset(seed=0)
    changes = [(0, observation)]
    for _ in range(2):
        *_, before, after = fly(env, changes[-1][1], 150)
        assert np.abs(before[0][:6]).max() < 0.1
        changes.append((after[4]["time_s"], after[0]))
    assert [time_s for time_s, _ in changes] == [0, 150, 300]
    for _, observation in changes:
        seen = PILOT_LAYOUT.decode(observation)
        steps = np.abs(
            [seen["heading_error_deg"] / 10, seen["altitude_error_ft"] / 30, seen["airspeed_error_fps"] / 20]
        )
        assert steps == pytest.approx(np.sign(observation[TASK_ID]), abs=0.02)
        assert np.count_nonzero(observation[TASK_ID]) == 1


@pytest.mark.parametrize("tasks", ["paper", "varied"])
@pytest.mark.parametrize(
    ("name", "moved"),
    [("Heading", [1, 0, 0]), ("Altitude", [0, 1, 0]), ("Velocity", [0, 0, 1]), ("MultiTask", [1, 1, 1])],
)
def test_each_env_moves_its_own_targets(name, moved, tasks):
    env = make(name, tasks=tasks, task_interval_s=1)
    steps = fly(env, env.reset(seed=1)[0], 15)
    assert np.any([step[0][TASK_ID] for step in steps], axis=0).tolist() == moved


def test_the_papers_reward_is_eq_23():
    env = make(reward="paper")
    env.reset(seed=0, options=START)
    _, reward, _, _, info = fly(env, env.set_target(heading_deg=90, altitude_ft=5030, airspeed_fps=430), 2)[-1]
    assert info["bank_deg"] < -10
    terms = [
        math.exp(-abs(90 - info["heading_deg"]) / 3),
        math.exp(-abs(5030 - info["altitude_ft"]) / 10),
        math.exp(-abs(430 - info["airspeed_fps"]) / 5),
        math.exp(-abs(info["bank_deg"]) / 30),
    ]
    assert reward == pytest.approx(math.prod(terms) ** 0.25)


def test_set_target_moves_one_target_and_suspends_the_tasks():
    env = make(task_interval_s=1)
    env.reset(seed=0, options=START)
    observation = env.set_target(heading_deg=110)
    seen = PILOT_LAYOUT.decode(observation)
    errors = [seen["heading_error_deg"], seen["altitude_error_ft"], seen["airspeed_error_fps"]]
    assert errors == pytest.approx([10, 0, 0], abs=0.01)
    assert (observation[TASK_ID] > 0).tolist() == [True, False, False]
    fly(env, observation, 5)
    assert env.cockpit.targets == pytest.approx((110, 5000, 450, 0, 0, 0), abs=0.01)
    with pytest.raises(InputError, match="altitude_ft"):
        env.set_target(altitude_ft=math.nan)


def test_the_flaps_and_the_gear_come_down_to_land_and_go_up_again():
    env = make()
    env.reset(seed=0, options=START | {"airspeed_fps": 400})
    fly(env, env.set_target(airspeed_fps=285), 70)
    slow = env.cockpit.aircraft.state
    assert (slow.flaps_deg, slow.gear) == (40, 1)
    fly(env, env.set_target(airspeed_fps=400), 50)
    flight = env.flight()
    assert (flight["flaps_deg"][-1], flight["gear"][-1]) == (0, 0)
    assert flight["calibrated_kt"][np.argmax(flight["flaps_deg"] > 0)] < 205


def burn(throttle):
    """The thrusts of 16 s under a throttle that is a function of time, the fuel charged, and JSBSim's own figure."""
    env = make()
    env.reset(seed=0, options=START | {"airspeed_fps": 380})
    fly(env, env.set_target(), 24, lambda index: 2 * throttle(index / 5) - 1)
    flight = env.flight()
    thrust_lb, weight_lb, fuel_lb = (flight[name][40:] for name in ("thrust_lb", "weight_lb", "fuel_used_lb"))
    return thrust_lb[1:], fuel_lb[-1] - fuel_lb[0], weight_lb[0] - weight_lb[-1]


@pytest.fixture(scope="module")
def steady_lb():
    """The fuel of those 16 s, as a function of a steady thrust."""
    burns = [burn(lambda _, setting=setting: setting) for setting in np.linspace(0, 1, 11)]
    return lambda thrust_lb: np.interp(thrust_lb, [each[0].mean() for each in burns], [each[1] for each in burns])


@pytest.mark.parametrize("period_s", [2, 4, 8])
def test_jsbsims_slow_fuel_flow_gives_no_free_thrust(period_s, steady_lb):
    thrusts_lb, charged_lb, jsbsims_lb = burn(lambda time_s: 1.0 if time_s % period_s < 0.75 * period_s else 0.3)
    assert jsbsims_lb < 0.9 * steady_lb(thrusts_lb.mean())  # what charging from thrust guards against
    assert charged_lb == pytest.approx(steady_lb(thrusts_lb.mean()), rel=0.03)


def test_surging_from_idle_saves_only_what_the_stock_engines_curve_gives(steady_lb):
    """That engine is most frugal at full power. The types with data sheets have no such saving."""
    thrusts_lb, charged_lb, _ = burn(lambda time_s: float(8 <= time_s < 16))
    assert charged_lb == pytest.approx(steady_lb(thrusts_lb).mean(), rel=0.05)
    assert charged_lb < 0.95 * steady_lb(thrusts_lb.mean())


def test_a_seed_repeats_whatever_came_before():
    actions = np.random.default_rng(0).uniform(-0.1, 0.1, (200, 4))

    def replay(env, seed):
        first, _ = env.reset(seed=seed)
        return [first.tolist(), *((step[0].tolist(), *step[1:]) for step in map(env.step, actions))]

    env = make(wind="severe")
    fresh = replay(env, 7)
    assert replay(env, 7) == fresh
    assert hold(env, [1, 1, 1, 1])[2]
    assert replay(env, 7) == fresh
    assert replay(env, 8) != fresh


@pytest.mark.parametrize("action", [[1, 1, 1, 1], [-1, -1, -1, -1], [1, 0, 0, 1], [-1, 0, 0, -1], [1e9, 0, 0, -1e9]])
def test_full_deflections_end_with_a_reason(action):
    env = make(wind="severe")
    env.reset(seed=0)
    _, _, terminated, truncated, info = hold(env, action)
    assert (terminated, truncated, info["is_success"]) == (True, False, False)
    assert info["end_reason"] in ("ground", "lost_control")


@pytest.mark.parametrize("action", [[math.nan, 0, 0, 0], [0, 0, 0, math.inf], [0, 0, 0], "left", None])
def test_a_bad_action_is_refused_and_changes_nothing(action):
    env = make()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="finite numbers of shape"):
        env.step(action)
    assert env.step([0, 0, 0, 0])[4]["time_s"] == 0.2


def test_the_time_limit_truncates():
    env = make(episode_s=3)
    *_, before, last = fly(env, env.reset(seed=0, options=START)[0], 3)
    assert (before[2:4], last[2:4]) == ((False, False), (False, True))
    assert (last[4]["end_reason"], last[4]["is_success"]) == ("time_limit", True)
    assert before[0] is not last[0] and (before[4]["end_reason"], before[4]["is_success"]) == ("", False)


def test_a_crosswind_drifts_it_after_every_reset():
    env = make(wind=Wind(speed_kt=20, from_deg=270))
    for _ in range(2):
        fly(env, env.reset(options=START | {"heading_deg": 0})[0], 5)
        assert env.flight()["east_fps"] == pytest.approx(33.76, abs=0.5)


def test_the_engines_answer_alike_in_every_episode():
    env, thrusts_lb = make(), []
    for options in (START, START | {"airspeed_fps": 285}, START):
        observation, info = env.reset(options=options)
        last = fly(env, observation, 8, throttle=lambda _: 1.0)[-1][4]
        assert abs(last["heading_deg"] - 100) < 0.1  # one engine alone would yaw it
        thrusts_lb.append((info["thrust_lb"], last["thrust_lb"]))
    assert (
        thrusts_lb[2] == thrusts_lb[0] == pytest.approx((11_073, 41_600), rel=0.03)
    )  # the gear would double the first


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wind": "sever"}, "'sever'; choose from none, light, moderate, severe"),
        ({"reward": "best"}, "'best'; choose from shaped, paper"),
        ({"episode_s": 0}, "episode_s"),
        ({"physics_hz": 7}, "physics_hz"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        make(**settings)


def test_a_bad_reset_option_is_named():
    with pytest.raises(InputError, match="'altitude'; choose from heading_deg, altitude_ft"):
        make().reset(options={"altitude": 5000})


def test_a_new_process_prints_nothing_writes_nothing_and_acts_the_same(tmp_path):
    weights = np.random.default_rng(0).normal(size=(4, len(PILOT_LAYOUT.names))).astype(np.float32)
    pilot = FrozenPolicy(((weights, np.zeros(4, np.float32)),), "tanh", PILOT_LAYOUT.names)
    pilot.save(tmp_path / "policy.npz")
    action = pilot.predict(make().reset(seed=99)[0])[0].tolist()
    code = f"""
import pathlib, sys, gymnasium
env = gymnasium.make("rnp_envs:RNP/MultiTask-v0")
from rnp_envs.policy import FrozenPolicy
for seed in range(100):
    observation, _ = env.reset(seed=seed)
assert FrozenPolicy.load(pathlib.Path()).predict(observation)[0].tolist() == {action}
assert not {{"torch", "hydra"}} & set(sys.modules)
"""
    result = run_python(["-c", code], tmp_path)
    assert (result.stdout, result.stderr, os.listdir(tmp_path)) == ("", "", ["policy.npz"])  # noqa: PTH208


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_it_runs_in_a_worker_process(method):
    envs = gym.make_vec("rnp_envs:RNP/MultiTask-v0", 1, "async", vector_kwargs={"context": method}, wind="severe")
    envs.reset(seed=5)
    observations = envs.step(np.zeros((1, 4), np.float32))[0]
    envs.close()
    env = make(wind="severe")
    env.reset(seed=5)
    assert observations[0].tolist() == env.step([0, 0, 0, 0])[0].tolist()
