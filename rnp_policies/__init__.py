"""What flies the envs: the DiscreteSAC algorithm, classical baselines and the bundled controllers."""

from typing import TYPE_CHECKING, Any

from rnp_policies.loading import load

if TYPE_CHECKING:
    from rnp_policies.discrete_sac import DiscreteSAC
    from rnp_policies.evaluation.entry import evaluate

__all__ = ["DiscreteSAC", "evaluate", "load"]


def __getattr__(name: str) -> Any:
    """Import torch only for those who train, and SciPy only for those who assess."""
    if name == "evaluate":
        from rnp_policies.evaluation.entry import evaluate

        return evaluate
    if name == "DiscreteSAC":
        from rnp_policies.discrete_sac import DiscreteSAC

        return DiscreteSAC
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
