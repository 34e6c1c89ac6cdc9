"""The autoland command from top to bottom: design, train, test, land and report."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from experiments import cli
from experiments.autoland import monte_carlo, paper_tests, report
from experiments.autoland.monte_carlo import Case, SampledLanding
from experiments.autoland.paper_tests import Rows
from experiments.autoland.settings import AutolandSettings
from rnp_envs.assessment.cores import on_all_cores
from rnp_envs.assessment.flights import TEST_SEED
from rnp_envs.assessment.statistics import mean
from rnp_envs.policy import POLICY_FILE
from rnp_envs.report.exports import write_json
from rnp_envs.spreadsheet import write_table
from rnp_policies.autoland import Autoland
from rnp_policies.autoland.couplers import Coupler
from rnp_policies.autoland.imitation import Recipe, Student, imitate
from rnp_policies.autoland.laws import Flare
from rnp_policies.autoland.plant import Plant

_DEFAULT_CASE = "default winds"


def run_study(settings: AutolandSettings, folder: Path) -> cli.Row:
    tables: dict[str, Rows] = {}
    couplers: dict[str, Coupler] = {}
    autoland = settings.policy
    baselines = {}
    if autoland is None:
        designed, tables["designs"] = _design(settings)
        baselines = {name: Autoland(coupler) for name, coupler in designed.items()}
        baselines["H-infinity"].save(folder / "hinf.npz")
        autoland, couplers, linear_tables = _train_and_test(settings, designed)
        tables |= linear_tables
    autoland.save(folder / POLICY_FILE)

    cases = _land(settings, autoland, baselines)
    tables["landings"] = [monte_carlo.summarise(case, landings) for case, landings in cases.items()]
    tables["jsbsim_gaps"] = [
        {
            "coupler": name,
            "step_m": monte_carlo.largest_gap_m(each, settings.runway, smooth_capture=False),
            "smooth_capture_m": monte_carlo.largest_gap_m(each, settings.runway, smooth_capture=True),
        }
        for name, each in (baselines | {"autoland": autoland}).items()
    ]

    landings = cases[_DEFAULT_CASE]
    successes = sum(each.is_safe for each in landings)
    metrics = {
        "episodes": len(landings),
        "successes": successes,
        "success_rate": successes / len(landings),
        "fuel_lb_mean": mean(each.figures["fuel_lb"] for each in landings if each.is_safe),
    }
    write_json(folder / "metrics.json", metrics | tables)
    write_table([{"case": case} | each.row() for case in cases for each in cases[case]], folder / "flights.csv")
    report.write_report(folder, settings, tables, couplers, landings)
    return metrics


def _design(settings: AutolandSettings) -> tuple[dict[str, Coupler], Rows]:
    from rnp_policies.autoland import design  # needs the optional packages

    cli.console.print("Designing the couplers")
    designs = {
        "conventional": design.conventional(settings.plant),
        "H-infinity": design.h_infinity(settings.plant, design.Weights(**settings.hinf)),
    }
    rows = [
        {"coupler": name} | dict(zip(design.Design._fields[1:], each[1:], strict=True))
        for name, each in designs.items()
    ]
    return {name: each.coupler for name, each in designs.items()}, rows


def _train_and_test(
    settings: AutolandSettings, designed: dict[str, Coupler]
) -> tuple[Autoland, dict[str, Coupler], dict[str, Rows]]:
    plant = settings.plant
    teacher = designed["H-infinity"]
    seeds = settings.training_seeds
    others = [*settings.rivals.values(), *settings.attempts.values()]
    orders = [(settings.network, seed) for seed in seeds] + [(recipe, seeds[0]) for recipe in others]
    trained = _each(f"Training {len(orders)} networks", partial(_train, plant, teacher), orders, settings.jobs, 10)
    students = dict(zip(orders, trained, strict=True))

    def first(recipe: Recipe) -> Student:
        return students[recipe, seeds[0]]

    about = {"seed": seeds[0], "recipe": asdict(settings.network), "hinf": settings.hinf}
    autoland = Autoland(first(settings.network).coupler, about=about)

    cli.console.print("Running the paper's tests on the linear plant")
    name = f"NN{settings.network.hidden[0]}" if settings.network.hidden else "network"
    networks = {f"{name} (flown)": settings.network} | settings.rivals
    couplers = designed | {name: first(recipe).coupler for name, recipe in networks.items()}
    compared = settings.attempts | networks
    distance_m, sink_mps = plant.flare(Flare())
    tables = {
        "accuracy": paper_tests.accuracy(plant, couplers),
        "model_error": paper_tests.model_error(plant, couplers),
        "valid_range": paper_tests.valid_range(plant, couplers),
        "disturbance": paper_tests.disturbance(plant, couplers),
        "seeds": paper_tests.training_seeds(plant, teacher, {seed: students[settings.network, seed] for seed in seeds}),
        "input_sets": paper_tests.input_sets(plant, {name: (each, first(each)) for name, each in compared.items()}),
        "flare": [{"plant": "linear", "distance_m": distance_m, "sink_mps": sink_mps}],
    }
    return autoland, couplers, tables


def _train(plant: Plant, teacher: Coupler, order: tuple[Recipe, int]) -> Student:
    return imitate(plant, teacher, *order)


def _land(
    settings: AutolandSettings, autoland: Autoland, baselines: dict[str, Autoland]
) -> dict[str, list[SampledLanding]]:
    cases: dict[str, tuple[Autoland, Case, int]] = {
        _DEFAULT_CASE: (autoland, monte_carlo.default_winds, settings.landings)
    }
    if side := settings.side_landings:
        cases |= {
            "calm": (autoland, monte_carlo.calm, side),
            "25 kt crosswind": (autoland, monte_carlo.crosswind, side),
            "severe turbulence": (autoland, monte_carlo.severe, side),
            "hand-over": (autoland, monte_carlo.hand_over, side),
            **{f"{name} coupler": (each, monte_carlo.default_winds, side) for name, each in baselines.items()},
            "off the slope": (autoland, monte_carlo.off_the_slope, side),
            "off the slope, coupler zeroed": (monte_carlo.zeroed(autoland), monte_carlo.off_the_slope, side),
        }
    for aircraft, count in settings.aircraft.items():
        cases[aircraft] = (autoland, partial(monte_carlo.of_type, aircraft), count)
    flown = {}
    for name, (policy, case, count) in cases.items():
        seeds = range(TEST_SEED, TEST_SEED + count)
        land = partial(monte_carlo.land, policy, case, settings.runway)
        flown[name] = _each(f"Flying {len(seeds):,} landings: {name}", land, seeds, settings.jobs, 300)
    return flown


def _each[Item, Result](
    title: str, function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None, batch: int
) -> list[Result]:
    """`on_all_cores`, with a bar that moves after each batch."""
    cli.console.print(title)
    results: list[Result] = []
    with cli.progress() as bar:
        task = bar.add_task("", total=len(items))
        for start in range(0, len(items), batch):
            results += on_all_cores(function, items[start : start + batch], jobs)
            bar.update(task, completed=len(results))
    return results
