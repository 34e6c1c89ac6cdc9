"""The product as users get it: from a wheel, away from the checkout, and under other people's tools."""

import ast
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

import rnp_envs  # noqa: F401

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("experiments", "rnp_envs", "rnp_policies")
ENV_IDS = [env_id for env_id in gym.registry if env_id.startswith("RNP/")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel unpacked in it."""
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def python(site, tmp_path):
    """Runs in a folder with its own conf/ and experiments/. The wheel comes before the editable install."""
    for name, text in {"conf/train.yaml": "mine: 1", "experiments/mine.py": "print('mine')"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_file_and_nothing_else(site):
    assert sorted(path.name for path in site.iterdir() if path.suffix != ".dist-info") == list(PACKAGES)
    for package in PACKAGES:
        conf = {"conf" / path for path in files_under(ROOT / "conf") if package == "experiments"}
        assert files_under(site / package) == files_under(ROOT / package) | conf


def test_every_import_is_declared():
    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    imported = set()
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    extras = PROJECT["optional-dependencies"]
    optional = [each for extra in ("design", "peers", "terrain", "tuning") for each in extras[extra]]
    declared = set(map(plain, PROJECT["dependencies"] + optional))
    providers = {"sbx": ["sbx-rl"]} | packages_distributions()
    outside = imported - sys.stdlib_module_names - set(PACKAGES)
    assert {name for name in outside if not declared & set(map(plain, providers.get(name, [name])))} == set()


def test_every_script_has_its_help_and_the_users_own_experiments_still_run(python):
    code = (
        "from importlib.metadata import distribution; import experiments.mine\n"
        "for script in distribution('drl-rnp').entry_points: script.load()(['--help'])"
    )
    printed = python("-c", code)
    assert printed.startswith("mine\n")
    assert re.findall(r"^usage: (\S+)", printed, re.MULTILINE) == sorted(PROJECT["scripts"])


def test_the_main_job_and_a_sweep_of_evaluations_run_from_the_wheel(python, tmp_path):
    job = "+route=1 wind=severe steps=200 episodes=1 validation.episodes=1 hydra.run.dir=job"
    python("-m", "experiments.train", *job.split())
    python("-m", "experiments.evaluate", "-m", "+route=1,2", "policy=job", "episodes=1", "hydra.sweep.dir=sweep")
    results = [json.loads((tmp_path / run / "metrics.json").read_text()) for run in ("job", "sweep/0", "sweep/1")]
    assert [(each["procedure"], each["episodes"]) for each in results] == [(f"Route {n}", 1) for n in (1, 1, 2)]


def test_subprocess_envs_from_the_wheel_step_as_local_ones_do(python, site):
    code = """
import numpy as np, rnp_envs
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv
print(rnp_envs.__file__)
for method in (None, "spawn", "forkserver"):
    kind = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": method}} if method else {}
    envs = make_vec_env("rnp_envs:RNP/Approach-v0", seed=3, env_kwargs={"wind": "severe"}, **kind)
    envs.reset()
    print(envs.step(np.array([3]))[0].tolist())
    envs.close()
"""
    origin, local, *others = python("-c", code).splitlines()
    assert Path(origin).is_relative_to(site)
    assert others == [local, local]


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_ppo_trains_on_every_env(env_id):
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", env_id, n_steps=32, batch_size=32, n_epochs=1, seed=0, device="cpu")
    before = model.policy.parameters_to_vector()
    after = model.learn(32).policy.parameters_to_vector()
    assert np.isfinite(after).all() and (after != before).any()


@pytest.mark.parametrize("env_id", ENV_IDS[3:])
def test_gymnasiums_vector_env_carries_on_past_an_episodes_end(env_id):
    envs = gym.make_vec(env_id, 2, "sync")
    envs.reset(seed=0)
    actions, info = np.ones(envs.action_space.shape, envs.action_space.dtype), {}
    while not any(info.get("end_reason", ())):
        *_, info = envs.step(actions)
    assert (envs.step(actions)[-1]["time_s"][info["end_reason"] != ""] == 0).all()
