"""Soft Actor-Critic for discrete actions, as a Stable-Baselines3 algorithm."""

from rnp_policies.discrete_sac.discrete_sac import DiscreteSAC
from rnp_policies.discrete_sac.policies import CnnPolicy, DiscreteSACPolicy, MlpPolicy, MultiInputPolicy

__all__ = ["CnnPolicy", "DiscreteSAC", "DiscreteSACPolicy", "MlpPolicy", "MultiInputPolicy"]
