"""What the stock JSBSim model and the one that is made from a data sheet have in common."""

import math
from collections.abc import Callable, Iterable, Mapping
from operator import call
from typing import Any

import jsbsim
import numpy as np
from numpy.typing import NDArray

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.atmosphere import Atmosphere
from rnp_envs.flight.state import Controls, Levers, Start, State
from rnp_envs.flight.units import wrap_deg
from rnp_envs.flight.wind import Velocity

_RANKINE_PER_K = 1.8
_SEA_LEVEL_PSF = 2116.228

# JSBSim's name for each field of `State` that it holds for every model
_MOTION = {
    "lat_deg": "position/lat-geod-deg",
    "lon_deg": "position/long-gc-deg",
    "altitude_ft": "position/h-sl-ft",
    "airspeed_fps": "velocities/vt-fps",
    "calibrated_kt": "velocities/vc-kts",
    "north_fps": "velocities/v-north-fps",
    "east_fps": "velocities/v-east-fps",
    "climb_fps": "velocities/h-dot-fps",
    "heading_deg": "attitude/psi-deg",
    "bank_deg": "attitude/phi-deg",
    "pitch_deg": "attitude/theta-deg",
    "roll_rate_rad_s": "velocities/p-rad_sec",
    "pitch_rate_rad_s": "velocities/q-rad_sec",
    "yaw_rate_rad_s": "velocities/r-rad_sec",
    "alpha_deg": "aero/alpha-deg",
    "sideslip_deg": "aero/beta-deg",
    "weight_lb": "inertia/weight-lbs",
    "drag_lb": "forces/fwx-aero-lbs",
}
_SURFACES = ("fcs/elevator-cmd-norm", "fcs/aileron-cmd-norm", "fcs/rudder-cmd-norm")
# The steady wind goes through the gust inputs too, because `run_ic` erases JSBSim's own.
_AIR = ("atmosphere/gust-north-fps", "atmosphere/gust-east-fps", "atmosphere/gust-down-fps")


class Model:
    """One JSBSim instance, which can fly one flight after another."""

    def __init__(self, aircraft: AircraftType, physics_hz: int) -> None:
        self.aircraft = aircraft
        self.physics_hz = physics_hz
        jsbsim.FGJSBBase().debug_lvl = 0
        self.fdm = jsbsim.FGFDMExec(None)
        self.fdm.set_dt(1 / physics_hz)  # before loading, when the flight controls copy it
        self._load()
        self.fdm["simulation/models/FGGroundReactions/enabled"] = 0  # a third of the cost, and no effect in the air
        self._motion = self._getters(_MOTION[name] for name in State._fields if name in _MOTION)
        self._inputs = self._setters((*_SURFACES, *_AIR))

    def contacts_ft(self) -> NDArray[np.float64]:
        """The nose wheel, the main wheels and other low points: aft of, right of and above the centre of gravity."""
        raise NotImplementedError

    def put_in_flight(self, start: Start, air_fps: Velocity) -> Controls:
        """Trim it at `start`, and return the controls that hold it there."""
        raise NotImplementedError

    def resume(self, state: State, air_fps: Velocity) -> None:
        """Move it, once in flight, to the state of another flight."""
        raise NotImplementedError

    def move(self, levers: Levers) -> None:
        raise NotImplementedError

    def advance(self, controls: tuple[float, ...], air_fps: Velocity, before: State, steps: int) -> None:
        """Hold the controls and the air for some steps of physics."""
        elevator, aileron, rudder, throttle = controls
        north_fps, east_fps, down_fps = air_fps
        set_elevator, set_aileron, set_rudder, set_north, set_east, set_down = self._inputs
        set_elevator(elevator)
        set_aileron(aileron)
        set_rudder(rudder)
        set_north(north_fps)
        set_east(east_fps)
        set_down(down_fps)
        if self._atmosphere.deviation_c:
            self._set_atmosphere(before.altitude_ft)
        self._drive(throttle, before, steps / self.physics_hz)
        run = self.fdm.run
        for _ in range(steps):
            run()

    def read(self, time_s: float, fuel_used_lb: float, elapsed_s: float) -> State:
        """The state now, with the fuel of the last `elapsed_s` added."""
        systems = self._systems()
        return State._make([time_s, *map(call, self._motion), *systems, fuel_used_lb + systems[-1] * elapsed_s])

    def _load(self) -> None:
        raise NotImplementedError

    def _drive(self, throttle: float, before: State, seconds: float) -> None:
        """Move the engines, and whatever else JSBSim does not move itself."""
        raise NotImplementedError

    def _systems(self) -> tuple[float, ...]:
        """The fields of `State` from `n2_percent` to `fuel_flow_lb_s`."""
        raise NotImplementedError

    def _place(self, start: Start, air_fps: Velocity) -> float:
        """Clear the last flight and write the start, in an order that matters to JSBSim. Returns its path angle."""
        self.fdm.reset_to_initial_conditions(2)
        self._atmosphere: Atmosphere = start.atmosphere
        if start.atmosphere.deviation_c:
            self._set_atmosphere(start.altitude_ft)
        north_fps, east_fps, _ = air_fps
        level_fps = math.sqrt(max(start.airspeed_fps**2 - start.climb_fps**2, 0.0))
        heading_rad = math.radians(start.heading_deg)
        self._write(
            {
                "ic/terrain-elevation-ft": start.terrain_ft,
                "ic/long-gc-deg": wrap_deg(start.lon_deg),
                "ic/lat-geod-deg": start.lat_deg,
                "ic/h-sl-ft": start.altitude_ft,
                "ic/psi-true-deg": start.heading_deg % 360,
                "ic/vn-fps": level_fps * math.cos(heading_rad) + north_fps,
                "ic/ve-fps": level_fps * math.sin(heading_rad) + east_fps,
                "ic/vd-fps": -start.climb_fps,
                **dict(zip(_AIR, air_fps, strict=True)),
            }
        )
        return math.degrees(math.atan2(start.climb_fps, level_fps))

    def _place_at(self, state: State, air_fps: Velocity) -> None:
        self._write(
            {
                "ic/long-gc-deg": state.lon_deg,
                "ic/lat-geod-deg": state.lat_deg,
                "ic/h-sl-ft": state.altitude_ft,
                "ic/psi-true-deg": state.heading_deg,
                "ic/theta-deg": state.pitch_deg,
                "ic/phi-deg": state.bank_deg,
                "ic/vn-fps": state.north_fps,
                "ic/ve-fps": state.east_fps,
                "ic/vd-fps": -state.climb_fps,
                "ic/p-rad_sec": state.roll_rate_rad_s,
                "ic/q-rad_sec": state.pitch_rate_rad_s,
                "ic/r-rad_sec": state.yaw_rate_rad_s,
                **dict(zip(_AIR, air_fps, strict=True)),
            }
        )
        self.fdm.run_ic()

    def _set_atmosphere(self, altitude_ft: float) -> None:
        """Once written, these replace JSBSim's standard day for as long as the instance lives."""
        indicated_ft = self._atmosphere.indicated_ft(altitude_ft)
        self.fdm["atmosphere/override/temperature"] = _RANKINE_PER_K * self._atmosphere.temperature_k(indicated_ft)
        self.fdm["atmosphere/override/pressure"] = _SEA_LEVEL_PSF * self._atmosphere.pressure_ratio(indicated_ft)

    def _write(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self.fdm[name] = float(value)

    def _getters(self, names: Iterable[str]) -> list[Callable[[], float]]:
        return [self._node(name).get_double_value for name in names]

    def _setters(self, names: Iterable[str]) -> list[Callable[[float], object]]:
        return [self._node(name).set_double_value for name in names]

    def _node(self, name: str) -> Any:
        return self.fdm.get_property_manager().get_node(name)
