"""The training loop: learn in short rounds, and between them log, validate and save."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import cast

from torch.utils.tensorboard import SummaryWriter

from experiments import cli
from experiments.train.checkpoint import load_checkpoint, save_checkpoint
from experiments.train.curves import Scalars, Tags, means
from experiments.train.learner import build_model, follow_schedules, learn, least_steps, reseed, updates_every_step
from experiments.train.plan import Plan
from experiments.train.training_envs import TrainingEnvs
from experiments.train.validation import merit, validate
from rnp_envs.envs.base import FlightEnv
from rnp_envs.envs.control import ControlEnv
from rnp_envs.envs.rendering import draw_frame
from rnp_envs.errors import InputError
from rnp_envs.policy import FrozenPolicy
from rnp_policies.export import freeze

ROUND_STEPS = 8  # of every env, or one rollout if that is longer; a signal waits for the end of a round
LOG_POINTS = 100


class Trainer:
    """A run, new or as its checkpoint left it. Nothing is written before `train`."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan = plan
        self.folder = folder
        self._rollout_tags = Tags("rollout")
        self._validation_tags = Tags("validation")
        self._validation_env = plan.make_env()
        self._env = cast(FlightEnv, self._validation_env.unwrapped)
        self._step_test_env = None
        if plan.has_step_tests:
            shared = {key: value for key, value in plan.airspace.kwargs.items() if key in ("observation", "physics_hz")}
            self._step_test_env = ControlEnv(**shared)
        self._envs = TrainingEnvs(plan.make_env, plan.n_envs)
        self.model = build_model(plan, self._envs)
        self._frozen()  # a network that cannot be exported is refused before it is trained
        self.history = load_checkpoint(folder, self.model)
        ended_here = any(row["steps"] == self.steps for row in self.history.curve)
        if self.steps - least_steps(self.model) >= plan.budget.steps or (self.spent == 1 and not ended_here):
            done = f"{self.steps:,} steps in {self.history.seconds / 60:.2f} minutes"
            raise InputError(f"{folder} has already had {done}; give it a larger budget")
        reseed(self.model, plan.seed)

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def spent(self) -> float:
        return self.plan.budget.spent(self.steps, self.history.seconds)

    def train(self, interrupted: Callable[[], object]) -> None:
        """Until the budget is spent or `interrupted()` is true. Either way it ends with a checkpoint."""
        history = self.history
        history.publish(self.folder)
        began_s = time.monotonic() - history.seconds
        saved_s = history.seconds
        learn(self.model, self._envs, steps=0)  # only resets the envs
        with (
            self._envs.on_second_core() if updates_every_step(self.model) else nullcontext(),
            # The purge hides the points that a killed run logged after its last checkpoint.
            SummaryWriter(str(self.folder), purge_step=self.steps + 1) as board,
            cli.progress() as bar,
        ):
            task = bar.add_task("Training", total=100, completed=int(100 * self.spent))
            while self.spent < 1:
                before = self.spent
                self._learn_a_round()
                history.seconds = time.monotonic() - began_s
                if int(LOG_POINTS * self.spent) > int(LOG_POINTS * before):
                    self._log_training(board)
                validating = self._validation_is_due()
                if validating:
                    self._score(board)
                stopping = interrupted()
                if validating or stopping or history.seconds - saved_s >= self.plan.checkpoint_s:
                    board.flush()
                    save_checkpoint(self.folder, self.model, history)
                    history.publish(self.folder)
                    saved_s = history.seconds
                if stopping:
                    return
                bar.update(task, completed=100 * self.spent, description=f"Training, step {self.steps:,}")

    def _learn_a_round(self) -> None:
        follow_schedules(self.model, self.plan, self.spent)
        steps = int(min(ROUND_STEPS * self.plan.n_envs, self.plan.budget.steps - self.steps))
        learn(self.model, self._envs, steps)

    def _log_training(self, board: SummaryWriter) -> None:
        rates = dict.fromkeys(("time/steps_per_s", "time/fps"), self.steps / self.history.seconds)
        self._plot(board, self._rollout_tags.of(means(self._envs.flights)) | self.model.logger.name_to_value | rates)
        self._envs.flights.clear()

    def _validation_is_due(self) -> bool:
        last = self.history.curve[-1] if self.history.curve else {"steps": 0, "seconds": 0.0}
        settings = self.plan.validation
        spent_then = self.plan.budget.spent(int(last["steps"]), last["seconds"])
        passed_a_mark = any(spent_then < share <= self.spent for share in settings.at)
        return self.spent == 1 or (passed_a_mark and self.steps - last["steps"] >= settings.min_gap_steps)

    def _frozen(self) -> FrozenPolicy:
        return freeze(self.model, self._env.layout.names, self.plan.about | {"steps": self.steps})

    def _score(self, board: SummaryWriter) -> None:
        history = self.history
        policy = self._frozen()
        figures = validate(policy, self._validation_env, self.plan.validation, self._step_test_env)
        self._plot(board, self._validation_tags.of(figures))
        board.add_image("validation/flight", draw_frame(self._env), self.steps, dataformats="HWC")
        is_best = all(merit(figures) > merit(row) for row in history.curve)
        if is_best:
            history.keep_best(self.model, policy)
        headline = {name: value for name, value in figures.items() if "/" not in name}
        history.curve.append({"steps": self.steps, "seconds": history.seconds, **headline})

        ranked_by = "step tests" if self.plan.has_step_tests else "success"
        words = [f"step {self.steps:>9,} {history.seconds:5.0f} s", f"{ranked_by} {merit(figures)[0]:4.0%}"]
        words.append(f"return {figures['return']:7.1f}")
        if "fuel_lb" in figures:
            words.append(f"fuel of the successes {figures['fuel_lb']:4.0f} lb")
        if is_best:
            words.append("best")
        cli.console.print("  ".join(words), soft_wrap=True)

    def _plot(self, board: SummaryWriter, values: Scalars) -> None:
        for tag, value in values.items():
            board.add_scalar(tag, value, self.steps)
