"""The frames that `render` returns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rnp_envs.charts import FLOWN, INK, draw_plan, draw_profile, plan_nm, to_go_nm
from rnp_envs.flight.record import Flight, Series
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.procedure import Procedure

FRAME_WIDTH = 960
FRAME_HEIGHT = 480

_DPI = 100


class _Panel(NamedTuple):
    axes: Axes
    read: Callable[[Flight], tuple[Series, Series]]


class _Scene:
    """One episode's figure. Its background is redrawn only when the flight leaves the axes, so frames are quick."""

    def __init__(self, env: Any, flight: Flight) -> None:
        self._figure = figure = Figure((FRAME_WIDTH / _DPI, FRAME_HEIGHT / _DPI), _DPI)
        self._canvas = FigureCanvasAgg(figure)
        figure.subplots_adjust(left=0.09, right=0.98, bottom=0.11, top=0.9, wspace=0.24, hspace=0.2)
        if "along_m" in flight.columns:
            self._panels = _approach_panels(figure, env.simulation.procedure, env.simulation.path)
        elif "wheel_height_m" in flight.columns:
            self._panels = _landing_panels(figure)
        else:
            self._panels = _control_panels(figure)
        style: dict[str, Any] = {"color": FLOWN, "lw": 2, "marker": "o", "markevery": [-1], "animated": True}
        self._lines = [axes.plot(*read(flight), **style)[0] for axes, read in self._panels]
        self._caption = figure.text(0.09, 0.95, "", color=INK, animated=True)
        self._background: Any = None

    def frame(self, flight: Flight) -> NDArray[np.uint8]:
        for (axes, read), line in zip(self._panels, self._lines, strict=True):
            x, y = read(flight)
            line.set_data(x, y)
            for values, axis in ((x, axes.xaxis), (y, axes.yaxis)):
                low, high = sorted(axis.get_view_interval())
                if values.min() < low or values.max() > high:
                    room = 0.25 * (max(high, values.max()) - min(low, values.min()))
                    axis.set_view_interval(values.min() - room * (values.min() < low), values.max() + room)
                    self._background = None
        if self._background is None:
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self._figure.bbox)
        self._canvas.restore_region(self._background)
        time_s = flight["time_s"][-1]
        speed_kt = flight["calibrated_kt"][-1]
        ending = (flight.end_reason or "").replace("_", " ")
        self._caption.set_text(f"{time_s:.0f} s   {speed_kt:.0f} kt   {flight.fuel_lb:.0f} lb of fuel   {ending}")
        for artist in (*self._lines, self._caption):
            self._figure.draw_artist(artist)
        return np.array(self._canvas.buffer_rgba())[..., :3].copy()


def _approach_panels(figure: Figure, procedure: Procedure, path: Path) -> list[_Panel]:
    plan, profile = figure.subplots(1, 2)
    draw_plan(plan, procedure, path)
    draw_profile(profile, procedure, path)
    return [
        _Panel(plan, lambda flight: plan_nm(path, flight)),
        _Panel(profile, lambda flight: (to_go_nm(path, flight["along_m"]), flight["altitude_ft"])),
    ]


def _landing_panels(figure: Figure) -> list[_Panel]:
    rows = (("wheel_height_m", "Height (m)", (0, 50)), ("offset_m", "Right of the centreline (m)", (-20, 20)))
    return _strip_charts(figure, ("distance_m", "Past the threshold (m)", (0, 900)), rows)


def _control_panels(figure: Figure) -> list[_Panel]:
    rows = (
        ("error_heading_deg", "Heading\nerror (deg)", (-12, 12)),
        ("error_altitude_ft", "Altitude\nerror (ft)", (-40, 40)),
        ("error_airspeed_fps", "Airspeed\nerror (ft/s)", (-25, 25)),
    )
    return _strip_charts(figure, ("time_s", "Time (s)", (0, 60)), rows)


_Scale = tuple[str, str, tuple[float, float]]  # a column, its label and the least range to show


def _strip_charts(figure: Figure, across: _Scale, rows: Sequence[_Scale]) -> list[_Panel]:
    def panel(axes: Axes, column: str, label: str, span: tuple[float, float]) -> _Panel:
        axes.set(xlabel=across[1], xlim=across[2], ylabel=label, ylim=span)
        axes.axhline(0, color=INK, lw=0.6)
        axes.label_outer()
        return _Panel(axes, lambda flight: (flight[across[0]], flight[column]))

    return [panel(axes, *row) for axes, row in zip(figure.subplots(len(rows)), rows, strict=True)]


_scenes: WeakKeyDictionary[object, _Scene] = WeakKeyDictionary()  # by aircraft, which each episode builds anew


def draw_frame(env: Any) -> NDArray[np.uint8]:
    """The flight so far, as RGB rows of `FRAME_HEIGHT` by `FRAME_WIDTH` pixels."""
    env = env.unwrapped
    flight = env.flight()
    aircraft = env.aircraft
    if aircraft not in _scenes:
        _scenes[aircraft] = _Scene(env, flight)
    return _scenes[aircraft].frame(flight)
