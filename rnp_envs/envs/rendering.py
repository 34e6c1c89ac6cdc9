"""Pictures of a procedure from above and from the side, and the frames that `render` returns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from rnp_envs.envs.approach_base import ApproachBase
from rnp_envs.envs.base import FlightEnv
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.flight.record import Flight, Series
from rnp_envs.flight.units import M_PER_FT, M_PER_NM
from rnp_envs.guidance.path import Path
from rnp_envs.procedures.altitudes import glide_path_ft
from rnp_envs.procedures.areas import ProtectionArea
from rnp_envs.procedures.geometry import Line
from rnp_envs.procedures.procedure import Procedure
from rnp_envs.text import printable

FRAME_WIDTH, FRAME_HEIGHT = 960, 480
FLOWN, INK, LIMIT, AREA, PRIMARY_AREA, GROUND = "#1769aa", "#22282e", "#b3541e", "#edf1f5", "#d8e1ea", "#d9cdb8"

_DPI = 100
_MOST_LABELS = 16  # more fix names than this would hide each other


def write_label(axes: Axes, text: str, at: tuple[float, float], offset_pt: tuple[float, float], **style: Any) -> None:
    """Users' text at a point, never read as mathtext."""
    halo = [withStroke(linewidth=2, foreground="white")]
    style = {"fontsize": 8, "color": INK, "ha": "center", "va": "center", "zorder": 6, "path_effects": halo, **style}
    axes.annotate(printable(text)[:24], at, offset_pt, textcoords="offset points", parse_math=False, **style)


def plan_nm(path: Path, flight: Flight) -> tuple[Series, Series]:
    """East and north of the last fix."""
    east_nm, north_nm = path.chart.points(flight["lat_deg"].tolist(), flight["lon_deg"].tolist()).T / M_PER_NM
    return east_nm, north_nm


def to_go_nm(path: Path, along_m: Any) -> Any:
    return (path.length_m - np.asarray(along_m)) / M_PER_NM


def draw_plan(axes: Axes, procedure: Procedure, path: Path) -> None:
    """The protection area, the legs, the fixes and the runway."""
    area = ProtectionArea(procedure, path.legs)
    if not procedure.rnp_ar:
        axes.fill(*np.transpose(area.outline()) / M_PER_NM, fc=AREA, ec="#b8c4d0", lw=0.6, label="Secondary area")
    axes.fill(*np.transpose(area.primary_outline()) / M_PER_NM, fc=PRIMARY_AREA, label="Primary area")
    legs = [leg.point(along_m) for leg in path.legs for along_m in np.linspace(0, leg.length_m, 40)]
    axes.plot(*np.transpose(legs) / M_PER_NM, color=INK, lw=0.8, ls="--", zorder=3, label="Legs")
    fixes_nm = np.array([path.chart.point(fix.lat_deg, fix.lon_deg) for fix in procedure.fixes]) / M_PER_NM
    axes.plot(*fixes_nm.T, ls="", marker=(4, 1, 0), ms=10, color=INK, mfc="white", mew=0.9, zorder=5)
    for index in labelled_fixes(procedure):
        leg = path.legs[max(index - 1, 0)]
        course_rad = leg.course_rad(leg.length_m if index else 0.0)
        side = (-1 if leg.curvature_per_m > 0 else 1) if leg.curvature_per_m else (-1) ** index  # outside an arc
        offset_pt = (24 * side * np.cos(course_rad), -13 * side * np.sin(course_rad))
        write_label(axes, procedure.fixes[index].name, tuple(fixes_nm[index]), offset_pt)
    if runway := procedure.runway:
        strip = Line((0.0, 0.0), np.radians(runway.heading_deg), runway.length_ft * M_PER_FT)
        axes.plot(*np.transpose([strip.start, strip.point(strip.length_m)]) / M_PER_NM, color=INK, lw=3.5)
    axes.set(xlabel="East of the last fix (NM)", ylabel="North (NM)")
    axes.set_aspect("equal", adjustable="datalim")


def draw_distance_axis(axes: Axes, procedure: Procedure, path: Path) -> None:
    """Distance to go, from left to right, with the fixes named above."""
    fixes_nm = to_go_nm(path, path.fix_along_m)
    for index in labelled_fixes(procedure):
        axes.axvline(fixes_nm[index], color="#c8d0d8", lw=0.6, zorder=0.5)
        name, at = procedure.fixes[index].name, (fixes_nm[index], 1.0)
        write_label(axes, name, at, (0, 3), xycoords=("data", "axes fraction"), va="bottom", rotation=90)
    beyond_nm = 0.5 if procedure.runway else 0.0
    axes.set(xlim=(1.03 * fixes_nm[0], -0.03 * fixes_nm[0] - beyond_nm), xlabel="Distance to go (NM)")


def draw_constraints(axes: Axes, procedure: Procedure, path: Path, quantity: str) -> None:
    """The fixes' bounds on "altitude_ft" or "speed_kt", as triangles that point to the side allowed."""
    for bound, marker, label in (("min", 10, "At or above"), ("max", 11, "At or below")):
        values = np.array([getattr(fix, f"{bound}_{quantity}") for fix in procedure.fixes], dtype=float)
        if np.isfinite(values).any():
            at_nm = to_go_nm(path, path.fix_along_m)
            axes.plot(at_nm, values, ls="", marker=marker, ms=8, color=LIMIT, zorder=5, label=label)


def draw_limits(axes: Axes, *limits: float | None) -> None:
    for index, limit in enumerate(limit for limit in limits if limit is not None):
        axes.axhline(limit, color=LIMIT, lw=1, ls="--", label=None if index else "Limit")


def draw_profile(axes: Axes, procedure: Procedure, path: Path) -> None:
    """The altitude limits, the constraints, the vertical path and the ground."""
    draw_distance_axis(axes, procedure, path)
    draw_constraints(axes, procedure, path, "altitude_ft")
    draw_limits(axes, procedure.limits.min_altitude_ft, procedure.limits.max_altitude_ft)
    if runway := procedure.runway:
        final_m = np.array([path.length_m - path.fix_along_m[procedure.faf_index], 0.0])
        path_ft, band_ft = glide_path_ft(runway, final_m), procedure.limits.vertical_path_ft
        axes.fill_between(
            final_m / M_PER_NM, path_ft - band_ft, path_ft + band_ft, fc=LIMIT, alpha=0.25, label="Vertical path"
        )
        axes.axhline(runway.elevation_ft, color=GROUND, lw=3, zorder=1)
    axes.set_ylabel("Altitude (ft)")


def labelled_fixes(procedure: Procedure) -> list[int]:
    return sorted(set(np.linspace(0, len(procedure.legs), _MOST_LABELS).round().astype(int).tolist()))


class _Panel(NamedTuple):
    axes: Axes
    read: Callable[[Flight], tuple[Series, Series]]


class _Scene:
    """One episode's figure. Its background is redrawn only when the flight leaves the axes, so frames are quick."""

    def __init__(self, env: FlightEnv, flight: Flight) -> None:
        self._figure = figure = Figure((FRAME_WIDTH / _DPI, FRAME_HEIGHT / _DPI), _DPI)
        self._canvas = FigureCanvasAgg(figure)
        figure.subplots_adjust(left=0.09, right=0.98, bottom=0.11, top=0.9, wspace=0.24, hspace=0.2)
        if isinstance(env, ApproachBase):
            self._panels = _approach_panels(figure, env.navigator.procedure, env.navigator.path)
        else:
            self._panels = _landing_panels(figure) if isinstance(env, LandingEnv) else _control_panels(figure)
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
        time_s, speed_kt = flight["time_s"][-1], flight["calibrated_kt"][-1]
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
    aircraft, flight = env.aircraft if isinstance(env, LandingEnv) else env.cockpit.aircraft, env.flight()
    if aircraft not in _scenes:
        _scenes[aircraft] = _Scene(env, flight)
    return _scenes[aircraft].frame(flight)
