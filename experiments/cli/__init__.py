"""What every command shares: Hydra's overrides and sweeps, one-line errors, a folder of its own, and tables.

A command is `conf/NAME.yaml`, whose comments are its `--help`, and a job:

    def job(config: DictConfig, folder: Path) -> Row | None: ...

    def main(argv: Sequence[str] | None = None) -> None:
        cli.run("NAME", job, argv)

The job imports what is slow to import, and checks its input before it writes anything. The row that it returns is its
line in a sweep's table. A job that was stopped is called again in the same folder, and may go on from what it left
there. The working directory never changes, so relative paths mean what the user meant.
"""

from experiments.cli.command import call, run
from experiments.cli.composition import CONF
from experiments.cli.folders import SETTINGS
from experiments.cli.sweep import SCORE
from experiments.cli.terminal import Row, console, on_signals, print_table, progress
from experiments.cli.values import names_code, read_object, read_route, read_wind, require_count, require_keys

__all__ = [
    "CONF",
    "SCORE",
    "SETTINGS",
    "Row",
    "call",
    "console",
    "names_code",
    "on_signals",
    "print_table",
    "progress",
    "read_object",
    "read_route",
    "read_wind",
    "require_count",
    "require_keys",
    "run",
]
