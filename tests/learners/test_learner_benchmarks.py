from experiments.benchmarks import learners


def test_every_learner_is_timed_and_every_task_scored(monkeypatch):
    shortened = {"TRANSITIONS": 320, "CALLS_PER_ROUND": 2, "TRAINING_STEPS": 1040, "STEPS_PER_CHECKPOINT": 1040}
    for name, value in (shortened | {"VALIDATION_EPISODES": 1, "TEST_EPISODES": 2}).items():
        monkeypatch.setattr(learners, name, value)
    monkeypatch.setattr(learners, "find_spec", lambda peer: None)

    assert list(learners.discrete_sac_updates_per_second(rounds=1)) == ["DiscreteSAC"]
    assert list(learners.sac_updates_per_second(rounds=1)) == ["LeanSAC", "SB3"]
    scores = learners.classic_control_scores(seeds=(5,))
    assert 8 <= scores["CartPole-v1 seed 5"] <= 500
    assert -500 <= scores["Acrobot-v1 seed 5"] < 0
