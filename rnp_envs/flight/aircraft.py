"""JSBSim's A320. No other module touches JSBSim."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import call
from typing import Any, NamedTuple

import jsbsim
import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError, require_number
from rnp_envs.flight.trim import trim
from rnp_envs.flight.units import GRAVITY_FPS2, wrap_deg
from rnp_envs.flight.wind import Air, Velocity, Wind

EMPTY_WEIGHT_LB = 111_000.0
FULL_WEIGHT_LB = 141_000.0
DEFAULT_WEIGHT_LB = 126_000.0
DEFAULT_PHYSICS_HZ = 30
IDLE_FLOW_LB_S = 0.4505  # both engines
FULL_FLAPS_DEG = 40.0
_IDLE_N2_PERCENT = 60.0
_GUST_FADE_S = 3.0  # about one Dryden scale length, on final


class State(NamedTuple):
    time_s: float
    lat_deg: float
    lon_deg: float
    altitude_ft: float  # above sea level
    airspeed_fps: float  # true
    calibrated_kt: float
    north_fps: float  # over the ground
    east_fps: float
    climb_fps: float
    heading_deg: float
    bank_deg: float
    pitch_deg: float
    roll_rate_rad_s: float
    pitch_rate_rad_s: float
    yaw_rate_rad_s: float
    alpha_deg: float
    sideslip_deg: float
    n2_percent: float
    flaps_deg: float
    gear: float  # 0 up, 1 down
    weight_lb: float
    drag_lb: float
    thrust_lb: float  # both engines
    fuel_used_lb: float

    @property
    def ground_speed_fps(self) -> float:
        return math.hypot(self.north_fps, self.east_fps)

    @property
    def track_deg(self) -> float:
        return math.degrees(math.atan2(self.east_fps, self.north_fps)) % 360

    @property
    def acceleration_fps2(self) -> float:
        """Along the flight path, from the forces, so free of gusts."""
        return GRAVITY_FPS2 * ((self.thrust_lb - self.drag_lb) / self.weight_lb - self.climb_fps / self.airspeed_fps)

    def info(self) -> dict[str, float]:
        """What every env reports at every step."""
        return {
            "time_s": self.time_s,
            "lat_deg": self.lat_deg,
            "lon_deg": self.lon_deg,
            "altitude_ft": self.altitude_ft,
            "airspeed_fps": self.airspeed_fps,
            "heading_deg": self.heading_deg,
            "bank_deg": self.bank_deg,
            "thrust_lb": self.thrust_lb,
            "fuel_used_lb": self.fuel_used_lb,
        }


# JSBSim's names for the fields of State from lat_deg to drag_lb
_SENSORS = (
    "position/lat-geod-deg",
    "position/long-gc-deg",
    "position/h-sl-ft",
    "velocities/vt-fps",
    "velocities/vc-kts",
    "velocities/v-north-fps",
    "velocities/v-east-fps",
    "velocities/h-dot-fps",
    "attitude/psi-deg",
    "attitude/phi-deg",
    "attitude/theta-deg",
    "velocities/p-rad_sec",
    "velocities/q-rad_sec",
    "velocities/r-rad_sec",
    "aero/alpha-deg",
    "aero/beta-deg",
    "propulsion/engine[0]/n2",
    "fcs/flap-pos-deg",
    "gear/gear-pos-norm",
    "inertia/weight-lbs",
    "forces/fwx-aero-lbs",
)
_ENGINE_SENSORS = ("propulsion/engine[0]/thrust-lbs", "propulsion/engine[1]/thrust-lbs", "propulsion/engine[0]/tsfc")
_CONTROLS = (
    "fcs/elevator-cmd-norm",
    "fcs/aileron-cmd-norm",
    "fcs/rudder-cmd-norm",
    "fcs/throttle-cmd-norm[0]",
    "fcs/throttle-cmd-norm[1]",
)
# The steady wind goes through the gust inputs too, because `run_ic` erases JSBSim's own.
_AIR = ("atmosphere/gust-north-fps", "atmosphere/gust-east-fps", "atmosphere/gust-down-fps")


class Controls(NamedTuple):
    elevator: float  # -1 to 1, positive pitches down
    aileron: float  # -1 to 1, positive rolls right
    rudder: float  # -1 to 1, positive yaws left
    throttle: float  # 0 (idle) to 1


@dataclass(frozen=True)
class Start:
    """Where a flight begins, trimmed and with its wings level. The defaults are the paper's Table 3."""

    lat_deg: float = 49.392057
    lon_deg: float = 7.057191
    altitude_ft: float = 5000.0
    airspeed_fps: float = 450.0  # true
    heading_deg: float = 100.0
    climb_fps: float = 0.0
    terrain_ft: float = 1022.0
    weight_lb: float = DEFAULT_WEIGHT_LB
    flaps_down: bool = False
    gear_down: bool = False

    def __post_init__(self) -> None:
        require_number("altitude_ft", self.altitude_ft, self.terrain_ft, 36_000)
        require_number("airspeed_fps", self.airspeed_fps, 100, 900)
        require_number("heading_deg", self.heading_deg)
        require_number("weight_lb", self.weight_lb, EMPTY_WEIGHT_LB + 2000, FULL_WEIGHT_LB)  # fuel for an approach


def physics_steps(physics_hz: int, control_hz: int) -> int:
    """How many physics steps make one control step."""
    if not isinstance(physics_hz, int) or not 20 <= physics_hz <= 1000 or physics_hz % control_hz:
        raise InputError(f"physics_hz must be a multiple of {control_hz} from 20 to 1000, not {physics_hz!r}")
    return physics_hz // control_hz


class Aircraft:
    """One flight of the A320.

    Args:
        after: A finished flight at the same `physics_hz`, whose JSBSim instance this one takes over. That saves most
            of the cost of starting, but rounding errors then depend on the earlier flight.

    Attributes:
        state: The state after the last step.
        trim: The controls that hold the starting state.
    """

    def __init__(
        self,
        start: Start,
        wind: Wind,
        rng: np.random.Generator,
        *,
        control_hz: int,
        physics_hz: int = DEFAULT_PHYSICS_HZ,
        after: "Aircraft | None" = None,
    ) -> None:
        self._substeps = range(physics_steps(physics_hz, control_hz))
        self._control_hz, self._steps = control_hz, 0
        self._terrain_ft = start.terrain_ft
        self._air: Air | _FadingGust = Air(wind, 1 / control_hz, rng)
        self._fdm: jsbsim.FGFDMExec = load_model(physics_hz) if after is None else after._fdm
        self.trim = put_in_flight(self._fdm, start, wind)

        node: Any = self._fdm.get_property_manager().get_node
        self._sensors = [node(name).get_double_value for name in _SENSORS]
        self._engine_sensors = [node(name).get_double_value for name in _ENGINE_SENSORS]
        self._controls = [node(name).set_double_value for name in _CONTROLS]
        self._air_inputs = [node(name).set_double_value for name in _AIR]
        self._configuration = (start.flaps_down, start.gear_down)
        self.air_fps = (*wind.steady_fps(start.altitude_ft - start.terrain_ft), 0.0)
        self.state = self._read(fuel_used_lb=0.0, elapsed_s=0.0)

    def step(self, elevator: float, aileron: float, rudder: float, throttle: float) -> State:
        """Hold the controls (see `Controls`) for one control step."""
        set_elevator, set_aileron, set_rudder, set_left_throttle, set_right_throttle = self._controls
        set_elevator(elevator)
        set_aileron(aileron)
        set_rudder(rudder)
        throttle = throttle if throttle > 0.0 else 0.0  # JSBSim squares it, so -1 would be full thrust
        set_left_throttle(throttle)
        set_right_throttle(throttle)

        state = self.state
        set_north, set_east, set_down = self._air_inputs
        north_fps, east_fps, down_fps = self.air_fps = self._air.sample(
            state.altitude_ft - self._terrain_ft, state.airspeed_fps, state.heading_deg
        )
        set_north(north_fps)
        set_east(east_fps)
        set_down(down_fps)

        run = self._fdm.run
        for _ in self._substeps:
            run()
        self._steps += 1
        self.state = self._read(state.fuel_used_lb, 1 / self._control_hz)
        return self.state

    def configure(self, flaps_down: bool, gear_down: bool) -> None:
        """Move the levers. The flaps take 24 s to travel and the gear 5 s."""
        if (flaps_down, gear_down) != self._configuration:
            self._configuration = (flaps_down, gear_down)
            self._fdm["fcs/flap-cmd-norm"] = float(flaps_down)
            self._fdm["gear/gear-cmd-norm"] = float(gear_down)

    def upset(self) -> str | None:
        """Why an airborne flight cannot go on, if it cannot. It is early enough that the state is still finite."""
        state = self.state
        if state.altitude_ft - self._terrain_ft < 100.0:
            return "ground"
        if -75.0 < state.bank_deg < 75.0 and -40.0 < state.pitch_deg < 40.0 and 110.0 < state.calibrated_kt < 400.0:
            return None
        return "lost_control"

    def resume(self, state: State) -> None:
        """Carry on from the state of another flight, instead of from the start."""
        fdm = self._fdm
        steady_fps, self.air_fps = self.air_fps, _air_fps(state)
        self._air = _FadingGust(self._air, np.subtract(self.air_fps, steady_fps), 1 / self._control_hz)
        throttle = (state.n2_percent - _IDLE_N2_PERCENT) / (100 - _IDLE_N2_PERCENT)
        for name, value in {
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
            "fcs/flap-pos-deg": state.flaps_deg,
            "gear/gear-pos-norm": state.gear,
            **{f"propulsion/tank[{tank}]/contents-lbs": (state.weight_lb - EMPTY_WEIGHT_LB) / 2 for tank in (0, 1)},
            **dict.fromkeys(_CONTROLS[3:], throttle),
            **dict(zip(_AIR, self.air_fps, strict=True)),
        }.items():
            fdm[name] = float(value)
        fdm.run_ic()
        fdm.get_propulsion().get_steady_state()  # or the engines would jump to the first throttle that they are given
        self._steps = round(state.time_s * self._control_hz)
        self.state = self._read(state.fuel_used_lb, elapsed_s=0.0)

    def clearances_ft(self, state: State) -> tuple[float, float]:
        """The height above the ground of the lower main wheel, and of the lowest other part: nose wheel, tail or tip.

        It is geometry alone, so JSBSim's costly ground reactions stay off, and a flight must end at the first contact.
        """
        pitch_rad, bank_rad = math.radians(state.pitch_deg), math.radians(state.bank_deg)
        cos_pitch = math.cos(pitch_rad)
        up = (-math.sin(pitch_rad), -cos_pitch * math.sin(bank_rad), cos_pitch * math.cos(bank_rad))
        nose_ft, left_ft, right_ft, *others_ft = self._contacts_ft.dot(up).tolist()
        height_ft = state.altitude_ft - self._terrain_ft
        return height_ft + min(left_ft, right_ft), height_ft + min(nose_ft, *others_ft)

    @cached_property
    def _contacts_ft(self) -> NDArray[np.float64]:
        """The model's contact points, aft of, right of and above the centre of gravity."""
        fdm = self._fdm
        points_in = [
            [fdm[f"gear/unit[{unit}]/{axis}-position"] - fdm[f"inertia/cg-{axis}-in"] for axis in "xyz"]
            for unit in range(int(fdm["gear/num-units"]))
        ]
        return np.array(points_in) / 12

    def _read(self, fuel_used_lb: float, elapsed_s: float) -> State:
        left_lb, right_lb, tsfc_per_h = self._engine_sensors
        thrust_lb = left_lb() + right_lb()
        # JSBSim's own flow rises ten times slower than it falls, which would give a restless throttle free thrust.
        flow_lb_s = thrust_lb * tsfc_per_h() / 3600
        fuel_used_lb += (flow_lb_s if flow_lb_s > IDLE_FLOW_LB_S else IDLE_FLOW_LB_S) * elapsed_s
        return State._make((self._steps / self._control_hz, *map(call, self._sensors), thrust_lb, fuel_used_lb))


class _FadingGust:
    """New turbulence starts from still air. This adds the gust that a resumed flight was in, as it dies away."""

    def __init__(self, air: "Air | _FadingGust", gust_fps: NDArray[np.float64], step_s: float) -> None:
        self._air, self._gust_fps = air, gust_fps.tolist()
        self._share, self._keep = 1.0, math.exp(-step_s / _GUST_FADE_S)

    def sample(self, height_ft: float, airspeed_fps: float, heading_deg: float) -> Velocity:
        self._share *= self._keep
        north_fps, east_fps, down_fps = self._air.sample(height_ft, airspeed_fps, heading_deg)
        north, east, down = self._gust_fps
        return north_fps + self._share * north, east_fps + self._share * east, down_fps + self._share * down


def _air_fps(state: State) -> Velocity:
    """The velocity of the air: the aircraft's over the ground, less its own through the air."""
    angles_deg = (state.alpha_deg, state.sideslip_deg, state.bank_deg, state.pitch_deg, state.heading_deg)
    alpha, sideslip, bank, pitch, heading = np.exp(1j * np.radians(angles_deg))  # each turns a plane by its angle
    forward_down, right = alpha * sideslip.real, sideslip.imag
    right_down = complex(right, forward_down.imag) * bank
    forward_down = complex(forward_down.real, right_down.imag) / pitch
    north_east = complex(forward_down.real, right_down.real) * heading
    return (
        float(state.north_fps - state.airspeed_fps * north_east.real),
        float(state.east_fps - state.airspeed_fps * north_east.imag),
        float(-state.climb_fps - state.airspeed_fps * forward_down.imag),
    )


def linearise(start: Start) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A and B of the longitudinal motion around the trim at `start`, in still air.

    The states are true airspeed (ft/s), alpha, pitch (rad) and pitch rate (rad/s); the inputs, elevator and throttle.
    """
    fdm = load_model(physics_hz=120)
    put_in_flight(fdm, start, Wind())
    model = jsbsim.FGLinearization(fdm)
    states = [model.x_names.index(name) for name in ("Vt", "Alpha", "Theta", "Q")]
    inputs = [model.u_names.index(name) for name in ("DeCmd", "ThtlCmd")]
    return model.system_matrix[np.ix_(states, states)], model.input_matrix[np.ix_(states, inputs)]


def load_model(physics_hz: int) -> jsbsim.FGFDMExec:
    """A new, silent A320."""
    jsbsim.FGJSBBase().debug_lvl = 0
    fdm = jsbsim.FGFDMExec(None)
    fdm.set_dt(1 / physics_hz)  # before loading, when the flight controls copy it
    fdm.load_model("A320")
    fdm["simulation/models/FGGroundReactions/enabled"] = 0  # a third of the cost, and no effect in the air
    return fdm


def put_in_flight(fdm: jsbsim.FGFDMExec, start: Start, wind: Wind) -> Controls:
    """Trim a new or a used model. The order of these steps matters to JSBSim."""
    fdm.reset_to_initial_conditions(2)  # 2 only clears the last flight
    north_fps, east_fps = wind.steady_fps(start.altitude_ft - start.terrain_ft)
    level_fps = math.sqrt(max(start.airspeed_fps**2 - start.climb_fps**2, 0.0))
    heading_rad = math.radians(start.heading_deg)
    tank_lb = (start.weight_lb - EMPTY_WEIGHT_LB) / 2
    for name, value in {
        "ic/terrain-elevation-ft": start.terrain_ft,
        "ic/long-gc-deg": wrap_deg(start.lon_deg),
        "ic/lat-geod-deg": start.lat_deg,
        "ic/h-sl-ft": start.altitude_ft,
        "ic/psi-true-deg": start.heading_deg % 360,
        "ic/vn-fps": level_fps * math.cos(heading_rad) + north_fps,
        "ic/ve-fps": level_fps * math.sin(heading_rad) + east_fps,
        "ic/vd-fps": -start.climb_fps,
        _AIR[0]: north_fps,
        _AIR[1]: east_fps,
        "fcs/flap-cmd-norm": start.flaps_down,
        "gear/gear-cmd-norm": start.gear_down,
        "gear/gear-pos-norm": start.gear_down,
        "propulsion/tank[0]/contents-lbs": tank_lb,
        "propulsion/tank[1]/contents-lbs": tank_lb,
    }.items():
        fdm[name] = float(value)
    fdm.run_ic()
    fdm["propulsion/set-running"] = -1
    trimmed = trim(fdm, math.degrees(math.atan2(start.climb_fps, level_fps)))
    if trimmed is None:
        raise InputError(
            f"the A320 cannot hold {start.airspeed_fps:.0f} ft/s at {start.altitude_ft:,.0f} ft and "
            f"{start.weight_lb:,.0f} lb with its flaps {'down' if start.flaps_down else 'up'}: it does not trim"
        )
    fdm.get_propulsion().get_steady_state()  # or the engines would obey the first throttle at once
    elevator, throttle = trimmed
    return Controls(elevator, 0.0, 0.0, throttle)
