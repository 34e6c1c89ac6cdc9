"""What flies the envs: the DiscreteSAC algorithm, classical baselines and the bundled controllers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rnp_policies.loading import load

if TYPE_CHECKING:
    from rnp_policies.discrete_sac import DiscreteSAC
    from rnp_policies.evaluation.entry import evaluate
    from rnp_policies.evaluation.surveys import survey

__all__ = ["DiscreteSAC", "evaluate", "load", "survey"]

# Torch is imported only for those who train, and SciPy only for those who assess.
_HOMES = {"DiscreteSAC": "discrete_sac", "evaluate": "evaluation.entry", "survey": "evaluation.surveys"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
