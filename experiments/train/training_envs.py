"""The envs that a run learns from. They can fly on the second core while the first one updates the networks."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from experiments.train.curves import FlightLog, Scalars


class TrainingEnvs(DummyVecEnv):
    """Things happen in the same order on one core as on two, so a seed gives the same weights on either.

    Attributes:
        flights: The figures of each finished flight, until the caller clears them.
        meanwhile: Called in every step, once the actions are on their way.
    """

    def __init__(self, make_env: Callable[[], gym.Env[Any, Any]], count: int) -> None:
        self.flights: list[Scalars] = []
        self.meanwhile: Callable[[], None] = lambda: None
        self._pipe: Connection | None = None
        super().__init__([lambda: FlightLog(make_env(), self.flights)] * count)

    def step(self, actions: np.ndarray) -> VecEnvStepReturn:
        if self._pipe is None:
            self.meanwhile()
            return super().step(actions)
        self._pipe.send(actions)
        self.meanwhile()
        reply = self._pipe.recv()
        if isinstance(reply, Exception):
            raise reply
        outcome, flights = reply
        self.flights += flights
        return outcome

    @contextmanager
    def on_second_core(self) -> Iterator[None]:
        """Hand the envs, already reset, to a copy of this process. With no core to spare, they stay here."""
        is_in_a_pool = multiprocessing.parent_process() is not None
        if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or is_in_a_pool:
            yield
            return
        context = multiprocessing.get_context("fork")  # it starts at once, and users' objects need no pickling
        ours, theirs = context.Pipe()
        worker = context.Process(target=self._serve, args=(theirs, ours), daemon=True)
        worker.start()
        theirs.close()
        self._pipe = ours
        try:
            yield
        finally:
            self._pipe = None
            ours.close()
            worker.join()

    def _serve(self, pipe: Connection, other_end: Connection) -> None:
        """Until the trainer closes its end, or dies. Signals are the trainer's affair."""
        other_end.close()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        with suppress(EOFError, ConnectionError):
            while True:
                pipe.send(self._reply(pipe.recv()))
                self.flights.clear()

    def _reply(self, actions: np.ndarray) -> object:
        try:
            observations, rewards, dones, infos = super().step(actions)
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))  # which pickling would lose
            return error
        last_infos = [info if done else {} for info, done in zip(infos, dones, strict=True)]  # SB3 reads no others
        return (observations, rewards, dones, last_infos), self.flights
