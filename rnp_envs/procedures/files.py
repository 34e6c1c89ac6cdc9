"""What every file reader needs: messages that say where the fault is, and a limit on size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rnp_envs.errors import InputError


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any input or file error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from None


def check_size(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise InputError(f"larger than the limit of {max_bytes / 1e6:g} MB")


def parse_angle_deg(kind: str, hemisphere: str, degrees: float, minutes: float, seconds: float) -> float | None:
    """A signed "latitude" or "longitude", or None if the parts do not make one."""
    hemispheres, limit_deg = (("N", "S"), 90) if kind == "latitude" else (("E", "W"), 180)
    angle_deg = degrees + minutes / 60 + seconds / 3600
    if hemisphere not in hemispheres or minutes >= 60 or seconds > 60 or angle_deg > limit_deg:
        return None
    return angle_deg if hemisphere == hemispheres[0] else -angle_deg
