import pytest

from experiments.train.command import main

BRIEF = ["episodes=1", "validation.episodes=1", "validation.step_tests=1", "algo.n_envs=4", "algo.batch_size=32"]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def brief():
    return BRIEF


@pytest.fixture
def train(monkeypatch):
    """Trains briefly, without the final report and the pictures, which take longer than the rest."""
    import numpy as np

    monkeypatch.setattr("experiments.train.final_test.assess_policy", lambda *_: {})
    monkeypatch.setattr("experiments.train.trainer.draw_frame", lambda _: np.zeros((2, 2, 3), np.uint8))

    def run(line):
        main([*([] if "resume=" in line else [*BRIEF, "hydra.run.dir=run"]), *line.split()])

    return run
