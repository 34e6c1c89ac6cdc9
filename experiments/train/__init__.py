"""The train command, and `train`, which runs it from Python. Torch is imported only once the settings are checked."""

from experiments.train.command import train

__all__ = ["train"]
