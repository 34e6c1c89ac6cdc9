"""How long the commands' jobs take: evaluation, the autoland, reports and starting up."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from omegaconf import DictConfig, OmegaConf

import rnp_policies
from experiments.benchmark.meters import median_seconds, timed
from experiments.benchmark.settings import Settings
from experiments.benchmark.tables import Table, figure, judged
from experiments.cli import CONF
from rnp_envs import load_procedure
from rnp_envs.assessment.conditions import Conditions
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.pilot_tests import examine_pilot
from rnp_envs.assessment.study import Study, study_procedure
from rnp_envs.report.results import ApproachAssessment
from rnp_policies.evaluation.controllers import load_controller

_FIRST_STEP = (
    "import gymnasium, rnp_envs; env = gymnasium.make('RNP/{}-v0'); env.reset(); env.step(env.action_space.sample())"
)


def study(flights: int, jobs: int = 1, route: int | str = 1, keep_tracks: bool = True) -> Study:
    """The classical planner's flights over the bundled pilot, in moderate turbulence."""
    controller, conditions = load_controller("continuous-descent"), Conditions(flights, "moderate")
    return study_procedure(
        load_procedure(route), controller, conditions, baselines=(), keep_tracks=keep_tracks, jobs=jobs
    )


def evaluation(settings: Settings) -> Table:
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
    flights, tests = settings.scaled(6), settings.scaled(10)
    landed_s, _ = timed(partial(study, flights, route="kchs-h33z"))
    tested_s, results = timed(partial(examine_pilot, rnp_policies.load("pilot"), tests, jobs=1))
    return [
        *table,
        figure("A published approach, to touchdown", flights / landed_s, "flights per CPU s"),
        figure("The pilot's step tests", len(results.tests) / tested_s, "tests per CPU s"),
    ]


def autoland(settings: Settings) -> Table:
    from experiments.autoland.monte_carlo import default_winds, land
    from experiments.autoland.settings import read_settings
    from rnp_policies.autoland.imitation import imitate

    usual = read_settings(DictConfig(OmegaConf.merge(OmegaConf.load(CONF / "autoland.yaml"), {"policy": "autoland"})))
    assert usual.policy is not None
    fly = partial(land, usual.policy, default_winds, usual.runway)
    seeds = range(TEST_SEED, TEST_SEED + settings.scaled(20))
    table = [figure("Landing in JSBSim", len(seeds) / timed(lambda: list(map(fly, seeds)))[0], "landings per CPU s")]
    if find_spec("slycot"):
        from rnp_policies.autoland.design import Weights, h_infinity

        design_s, design = timed(partial(h_infinity, usual.plant, Weights()))
        recipe = replace(usual.network, evaluations=settings.scaled(usual.network.evaluations))
        training_s, _ = timed(partial(imitate, usual.plant, design.coupler, recipe, seed=0))
        table += [
            figure("The H-infinity design", design_s, "CPU s"),
            figure("Training one network", training_s, "CPU s"),
        ]
    return table


def reports(settings: Settings) -> Table:
    """The page with its plots, and the exports. The large one repeats the small one's flights."""
    table, few = [], study(settings.scaled(20))
    for flown in (few, replace(few, outcomes=[*few.outcomes] * 10)):
        with TemporaryDirectory() as scratch:
            measure, page = f"The report of {len(flown.outcomes)} flights", Path(scratch, "report.html")
            table.append(figure(measure, timed(partial(ApproachAssessment(flown).save, page.parent))[0], "CPU s"))
            table.append(figure(measure, page.stat().st_size / 1e6, "MB"))
    return table


def start_up(settings: Settings) -> Table:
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
