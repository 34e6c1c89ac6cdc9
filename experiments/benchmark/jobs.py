"""How long the commands' jobs take: evaluation, and starting up."""

import subprocess
import sys
import time
from functools import partial

import rnp_policies
from experiments.benchmark.meters import median_seconds, timed
from experiments.benchmark.settings import BenchmarkSettings
from experiments.benchmark.tables import Readings, figure, judged
from rnp_envs import load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.pilot_tests import examine_pilot
from rnp_envs.assessment.study import Study, study_procedure
from rnp_policies.evaluation.controllers import load_controller

_FIRST_STEP = (
    "import gymnasium, rnp_envs; env = gymnasium.make('RNP/{}-v0'); env.reset(); env.step(env.action_space.sample())"
)


def study(flights: int, jobs: int = 1, route: int | str = 1, keep_tracks: bool = True) -> Study:
    """The classical planner's flights over the bundled pilot, in moderate turbulence."""
    controller = load_controller("continuous-descent")
    conditions = Conditions(flights, "moderate")
    return study_procedure(
        load_procedure(route), controller, conditions, baselines=(), keep_tracks=keep_tracks, jobs=jobs
    )


def evaluation(settings: BenchmarkSettings) -> Readings:
    table = []
    studies = {}

    def fly(flights: int, jobs: int) -> None:
        studies[jobs] = study(flights, jobs, keep_tracks=False)

    study(1)
    for flights, target in ((settings.scaled(30), None), (settings.scaled(300), 1.7)):
        works = {jobs: partial(fly, flights, jobs) for jobs in (1, 2)}
        one_s, two_s = median_seconds(works, settings.rounds, time.perf_counter).values()
        differing = sum(one != two for one, two in zip(studies[1].outcomes, studies[2].outcomes, strict=True))
        table += [
            figure(f"{flights} flights on 1 core", one_s, "s"),
            figure(f"{flights} flights on 2 cores", one_s / two_s, "times as fast", at_least=target),
            figure(f"{flights} flights on 2 cores", differing, "results differ") | judged("0", not differing),
        ]
    flights = settings.scaled(6)
    tests = settings.scaled(10)
    landed_s, _ = timed(partial(study, flights, route="kchs-h33z"))
    tested_s, results = timed(partial(examine_pilot, rnp_policies.load("pilot"), tests, jobs=1))
    return [
        *table,
        figure("A published approach, to touchdown", flights / landed_s, "flights per CPU s"),
        figure("The pilot's step tests", len(results.tests) / tested_s, "tests per CPU s"),
    ]


def start_up(settings: BenchmarkSettings) -> Readings:
    """Each in a new interpreter, by the wall clock."""
    commands = {  # the arguments, the exit status and the target
        "import rnp_envs, and a step of MultiTask": (["-c", _FIRST_STEP.format("MultiTask")], 0, 1.0),
        "import rnp_envs, and a step of Approach": (["-c", _FIRST_STEP.format("Approach")], 0, 1.0),
        "rnp-train --help": (["-m", "experiments.train", "--help"], 0, 2.0),
        "rnp-train wind=sever": (["-m", "experiments.train", "wind=sever"], 1, 2.0),
        "rnp-evaluate --help": (["-m", "experiments.evaluate", "--help"], 0, 2.0),
        "rnp-evaluate +rout=2": (["-m", "experiments.evaluate", "+rout=2"], 1, 2.0),
    }
    works = {name: partial(_python, arguments, status) for name, (arguments, status, _) in commands.items()}
    seconds = median_seconds(works, min(settings.rounds, 3), time.perf_counter)
    return [figure(name, seconds[name], "s", at_most=target_s) for name, (*_, target_s) in commands.items()]


def _python(arguments: list[str], status: int) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != status or "Traceback" in done.stderr:
        raise RuntimeError(f"python {' '.join(arguments)} ended with status {done.returncode}:\n{done.stderr}")
