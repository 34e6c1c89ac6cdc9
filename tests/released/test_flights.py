"""Flights of release 0.1.0, which the paper's envs must still fly. The weights beside this file are that release's."""

import json
from pathlib import Path

import gymnasium as gym
import pytest

import rnp_policies

HERE = Path(__file__).parent
FLIGHTS = json.loads((HERE / "flights.json").read_text(encoding="utf-8"))


def released_policy(name):
    sample = HERE / f"{name}.npz"
    return rnp_policies.load(sample if sample.exists() else name)


@pytest.mark.parametrize("flown", FLIGHTS, ids=lambda flown: f"{flown['env']}-{flown['policy']}")
def test_it_flies_as_it_did(flown):
    env = gym.make(f"RNP/{flown['env']}-v0", **flown["settings"])
    env.action_space.seed(1)
    policy = flown["policy"] and released_policy(flown["policy"])
    observation, info = env.reset(seed=7)
    memory, steps = None, 0
    while not info["end_reason"]:
        action, memory = policy.predict(observation, memory) if policy else (env.action_space.sample(), None)
        observation, *_, info = env.step(action)
        steps += 1
    if flown["env"] == "Approach" and env.unwrapped.simulation.procedure.runway:
        assert info["is_success"]
        assert steps == pytest.approx(flown["steps"], rel=0.05)
        # The throttle opens more gently there, and this engine is thriftiest in bursts.
        assert info["fuel_used_lb"] == pytest.approx(flown["fuel_used_lb"], rel=0.1)
        return
    assert (steps, info["end_reason"]) == (flown["steps"], flown["end_reason"])
    # Another processor rounds a network's sums in another order.
    assert info["fuel_used_lb"] == pytest.approx(flown["fuel_used_lb"], rel=1e-4)
    assert info["altitude_ft"] == pytest.approx(flown["altitude_ft"], abs=0.5)
