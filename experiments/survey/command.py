"""`python -m experiments.survey`: check and fly many approaches. Its settings are in conf/survey.yaml."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import DictConfig, OmegaConf

from experiments import cli
from rnp_envs import InputError


def main(argv: Sequence[str] | None = None) -> None:
    cli.run("survey", survey, argv)


def survey(config: DictConfig, folder: Path) -> cli.Row:
    keys = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    if keys.pop("resume") is not None:
        keys = _stored_keys(folder, keys)

    # Imported only now: SciPy and Matplotlib are slow to import.
    from rnp_envs.assessment.survey.table import read_rows
    from rnp_envs.report.page import print_blocks
    from rnp_envs.report.survey import INDEX_FILE, count_verdicts
    from rnp_policies.evaluation import surveys

    parts = keys.pop("merge")
    if parts is not None:
        table = surveys.merge_surveys(folder, str(parts))
    else:
        with cli.progress() as bar:

            def track(rows: Iterable[Any], count: int) -> Iterable[Any]:
                cli.console.print(f"{count:,} rows to do. If it is stopped, go on with resume={folder}", soft_wrap=True)
                return bar.track(rows, count, description="Surveying")

            table = surveys.survey(folder, track=track, **keys)
    print_blocks(count_verdicts(table))
    cli.console.print(f"Index: {folder / INDEX_FILE}", soft_wrap=True)
    return Counter(row["verdict"] for row in read_rows(table))


def _stored_keys(folder: Path, typed: dict[str, Any]) -> dict[str, Any]:
    for key in typed.keys() - {"jobs"}:
        raise InputError(f"a resumed survey keeps its {key}; only jobs can change")
    try:
        stored = yaml.safe_load((folder / cli.SETTINGS).read_text(encoding="utf-8"))
    except OSError, ValueError, yaml.YAMLError:
        stored = None
    if not (isinstance(stored, dict) and "shards" in stored):
        raise InputError(f"cannot resume {str(folder)!r}: it is not the folder of a survey")
    return {key: value for key, value in (stored | typed).items() if key != "resume"}
