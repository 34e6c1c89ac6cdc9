import csv
import json
import pickle
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rnp_policies
from experiments.evaluate.command import main
from experiments.train.final_test import assess_policy
from rnp_envs import Feature, InputError, load_procedure, save_procedure
from rnp_envs.pilot.pid import PidPilot
from rnp_envs.policy import FrozenPolicy
from rnp_policies.evaluation.controllers import default_controller, load_controller, own_route

CLASSICAL = "policy=continuous-descent"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def constant_policy(env_id, biases, **about):
    names = gym.make(env_id).unwrapped.layout.names
    layer = (np.zeros((len(biases), len(names)), np.float32), np.array(biases, np.float32))
    return FrozenPolicy((layer,), "argmax" if env_id == "RNP/Approach-v0" else "tanh", names, about)


def planner_run(**about):
    """A run whose planner always holds."""
    Path("run").mkdir()
    constant_policy("RNP/Approach-v0", [0, 0, 0, 0, 0, 0, 1], **about).save(Path("run/policy.npz"))
    return Path("run")


def read_metrics(folder="out"):
    return json.loads((Path(folder) / "metrics.json").read_text(), parse_constant=pytest.fail)


def evaluate(*overrides):
    main([*overrides, "hydra.run.dir=out"])
    return read_metrics()


def test_the_metrics_agree_with_the_flights_and_stay_above_the_bound(capsys):
    metrics = evaluate("+route=2", "wind=severe", "episodes=3", CLASSICAL, "+limits.bank_deg=40", "save_route=my.yaml")
    with Path("out/flights.csv").open() as file:
        flights = list(csv.DictReader(file))
    assert [int(row["seed"]) for row in flights] == [2_000_000_000 + index for index in range(3)]
    assert metrics["fuel_lb_mean"] == pytest.approx(np.mean([float(row["fuel_lb"]) for row in flights]))
    assert metrics["fuel_bound_lb"] < metrics["fuel_lb_mean"]
    assert metrics["baselines"]["idle-descent"]["episodes"] == 3
    assert metrics["fuel_lb_std"] == pytest.approx(np.std([float(row["fuel_lb"]) for row in flights], ddof=1))

    tracks = np.genfromtxt("out/tracks.csv", delimiter=",", names=True)
    margin_deg = metrics["margins"]["bank"]["margin"]
    assert margin_deg == pytest.approx(min(float(row["margin_bank"]) for row in flights))
    # The tracks have one sample in five, so they may miss the peak, by less than the bank moves in a second.
    bank_deg, same_flight = np.abs(tracks["bank_deg"]), np.diff(tracks["seed"]) == 0
    assert 0 <= 40 - bank_deg.max() - margin_deg + 1e-6 < np.abs(np.diff(bank_deg))[same_flight].max() / 2
    assert load_procedure("my.yaml").limits.bank_deg == 40
    assert "Flyable" in capsys.readouterr().out


def test_a_run_brings_its_route_wind_and_pilot_and_none_of_its_code_runs():
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("executed").resolve(),)

    run = planner_run(route="route.yaml", wind="moderate", pilot="pilot.npz")
    save_procedure(load_procedure(2), run / "route.yaml")
    constant_policy("RNP/MultiTask-v0", [1, 1, 0, 0]).save(run / "pilot.npz")
    (run / "model.zip").write_bytes(pickle.dumps(Payload()))
    (run / ".hydra").mkdir()
    (run / ".hydra/config.yaml").write_text("a: !!python/object/apply:os.mkdir [executed]\n")

    metrics = evaluate("policy=run", "episodes=1")
    assert (metrics["procedure"], metrics["end_reasons"]) == ("Route 2", {"lost_control": 1})
    assert ",30,paper," in Path("out/flights.csv").read_text()
    assert not Path("executed").exists()


def test_the_pilot_can_be_swapped():
    run = planner_run(pilot="pid", route="/etc/elsewhere.yaml")
    assert isinstance(load_controller(run).env_kwargs["pilot"], PidPilot)
    assert isinstance(load_controller(run, "pilot").env_kwargs["pilot"], FrozenPolicy)
    assert own_route(load_controller(run)) is None


def test_the_papers_routes_and_their_copies_keep_its_aircraft_and_any_other_gets_the_fms():
    def flown_by(route, **keys):
        controller = default_controller(load_procedure(route), **keys)
        return controller.name, controller.pilot_name, controller.aircraft.name

    save_procedure(load_procedure(2), "copy.yaml")
    route = load_procedure(1)
    assert flown_by(1) == ("planner-route1", "pilot", "paper")
    assert flown_by("copy.yaml") == ("planner-route2", "pilot", "paper")
    assert flown_by(replace(route, legs=route.legs[:-1])) == flown_by("1-landing") == ("planner", "pilot", "paper")
    assert flown_by("kchs-h33z") == flown_by(1, aircraft="a320") == ("fms", "pid", "a320")
    assert flown_by("kchs-h33z", pilot="pilot") == flown_by("kchs-h33z", aircraft="paper") == flown_by("1-landing")


class Outsider:
    """A recurrent model with SB3's attributes, which counts its steps in its memory."""

    def __init__(self, env_id, action, **arguments):
        env = gym.make(env_id, **arguments)
        self.observation_space = env.observation_space
        self.action_space = env.action_space
        self.action = action
        self.calls = []

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        assert observation.shape == self.observation_space.shape and deterministic
        self.calls.append((state, bool(episode_start[0])))
        return self.action, (state or 0) + 1


@pytest.mark.parametrize(
    ("env_id", "arguments", "aircraft"),
    [
        ("RNP/Approach-v0", {"observation": "paper"}, "paper"),
        ("RNP/FlatApproach-v0", {}, "paper"),
        ("RNP/Descent-v0", {"pilot": "pid"}, "a320"),
        ("RNP/Descent-v0", {"pilot": "pid", "continuous": True}, "a320"),
        ("RNP/MultiTask-v0", {"aircraft": "b738"}, "a320"),
    ],
)
def test_a_model_is_matched_by_its_spaces(env_id, arguments, aircraft):
    controller = load_controller(Outsider(env_id, None, **arguments), arguments.get("pilot"))
    assert (controller.env_id, controller.aircraft.name) == (env_id, aircraft)
    assert controller.env_kwargs.get("continuous", False) == arguments.get("continuous", False)


def test_a_recurrent_model_with_its_own_features_gets_its_memory_and_each_episodes_start():
    features = [Feature("one", 1.0, lambda situation: 1.0)]
    model = Outsider("RNP/Approach-v0", 6, observation=features)
    with pytest.raises(InputError, match="give them as observation="):
        rnp_policies.evaluate(model)
    rnp_policies.evaluate(model, observation=features, episodes=2, baselines=False)
    steps = len(model.calls) // 2
    assert model.calls == [(None, True), *((step, False) for step in range(1, steps))] * 2


def test_a_normalised_model_sees_normalised_observations():
    class Normalised(Outsider):
        def get_vec_normalize_env(self):
            return self

        def normalize_obs(self, observation):
            return observation + 100

        def predict(self, observation, *arguments):
            assert observation.min() >= 99
            return super().predict(observation, *arguments)

    model = Normalised("RNP/Approach-v0", 6)
    rnp_policies.evaluate(model, episodes=1, baselines=False)
    assert model.calls


def test_a_learned_descent_stands_beside_the_fms_and_the_optimum():
    hold = Outsider("RNP/Descent-v0", 0, pilot="pid")
    metrics = rnp_policies.evaluate(hold, pilot="pid", episodes=1, missed_approaches=0, wind="none").metrics
    assert (metrics["aircraft"], list(metrics["baselines"])) == ("a320", ["fms"])
    assert (metrics["success_rate"], metrics["verdict"]["kind"]) == (0, "controller_fault")
    assert metrics["fuel_bound_lb"] < metrics["baselines"]["fms"]["fuel_lb_mean"]


def test_a_real_aircrafts_pilot_flies_its_own_episodes():
    metrics = evaluate("policy=pid", "aircraft=at72", "episodes=2")
    assert (metrics["aircraft"], metrics["end_reasons"]) == ("at72", {"time_limit": 2})
    assert len(Path("out/flights.csv").read_text().splitlines()) == 3


def test_a_pilot_gets_its_step_tests():
    metrics = evaluate("policy=pid", "episodes=2", "whole_envelope=true")
    assert (metrics["episodes"], metrics["whole_envelope"]) == (6, True)
    assert metrics["manoeuvres"]["descent_sink_fps"]["value"] == pytest.approx(30, abs=1)
    assert metrics["manoeuvres"]["turn_deg"]["value"] == pytest.approx(40, abs=1)


def test_a_flat_run_is_flown_beside_the_classical_planners():
    constant_policy("RNP/FlatApproach-v0", [1, 1, 0, 0], route="1").save(Path("flat.npz"))
    metrics = evaluate("policy=flat.npz", "episodes=1")
    assert (metrics["success_rate"], metrics["baselines"]["continuous-descent"]["success_rate"]) == (0, 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["policy=nobody"], "unknown policy 'nobody'"),
        (["policy=run/model.zip"], "can run code; give its run's folder"),
        (["policy="], "policy"),
        (["policy=autoland"], "neither a planner nor a pilot"),
        (["policy=odd.npz"], "does not fit RNP/Approach-v0: unknown feature 'mystery'"),
        (["policy=run"], "pilot that this policy was trained with is missing"),
        ([CLASSICAL, "pilot=level"], "not a pilot"),
        (["policy=pid", "+route=1"], "route= does not apply"),
        ([CLASSICAL, "episodes=0"], "episodes must be"),
        ([CLASSICAL, "wind=gale"], "unknown wind"),
        (["policy=planner", "aircraft=b738"], "cannot fly aircraft=b738"),
        (["aircraft=concorde"], "unknown aircraft"),
        (["+route=kchs-h33z", "rnp_nm=0.1"], "choose from 0.3, 0.23"),
        (["+route=kchs-h33z", "temperature_c=300"], "temperature_c must be"),
        (["+route=kchs-h33z", "against=missing.yaml"], "missing.yaml"),
        (["+route=random", "terrain=hills.tif"], "terrain= does not apply"),
        ([CLASSICAL, "weight_lb=5"], "weight_lb must be"),
        ([CLASSICAL, "+limits.bank=25"], "choose from bank_deg"),
        ([CLASSICAL, "+checks.bank_deg=steep"], "checks.bank_deg must be a number"),
        ([CLASSICAL, "obstacles=missing.dat"], "missing.dat"),
        ([CLASSICAL, "save_route=odd.npz"], "already exists"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(overrides, message):
    planner = FrozenPolicy.load(planner_run(pilot="pilot.npz"))
    FrozenPolicy(planner.layers, "argmax", ("mystery", *planner.features[1:])).save(Path("odd.npz"))
    with pytest.raises(SystemExit, match=message) as refusal:
        evaluate(*overrides)
    assert "\n" not in str(refusal.value) and not Path("out").exists()


@pytest.mark.parametrize("env_id", ["RNP/FlatApproach-v0", "RNP/Heading-v0"])
def test_a_hopeless_policy_is_still_assessed(env_id):
    metrics = assess_policy(constant_policy(env_id, [1, 1, 0, 0]), env_id, {}, Path("out"), 2)
    assert metrics == read_metrics()
    assert (metrics["episodes"], metrics["success_rate"], metrics.get("fuel_lb_mean")) == (2, 0, None)
    assert Path("out/flights.csv").exists() and Path("out/report.html").exists()


def test_random_procedures_are_assessed():
    metrics = assess_policy(rnp_policies.load("level"), "RNP/Approach-v0", {"route": "random"}, Path("out"), 1)
    assert (metrics["procedure"], metrics["episodes"]) == ("random", 1)
    assert "Example: seed 2000000000" in Path("out/report.html").read_text()


def test_the_pid_flies_the_same_types_as_the_fleet_pilot_and_a_planner_needs_one_type():
    learned = rnp_policies.evaluate("fleet-pilot", episodes=4, jobs=1).metrics
    classical = rnp_policies.evaluate("pid", aircraft="Fleet", episodes=4, jobs=1).metrics
    assert classical["aircraft"] == "fleet"
    assert classical["types"].keys() == learned["types"].keys()
    with pytest.raises(InputError, match="give one type"):
        rnp_policies.evaluate("fms", aircraft="fleet")
