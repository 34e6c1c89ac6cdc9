"""From legs as published to the straight legs and arcs that one aircraft flies in one wind."""

from rnp_envs.procedures.drawing.approach import draw
from rnp_envs.procedures.drawing.flyer import Flyer
from rnp_envs.procedures.drawing.missed import Pose, decision_point, draw_missed

__all__ = ["Flyer", "Pose", "decision_point", "draw", "draw_missed"]
