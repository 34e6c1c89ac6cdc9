"""JSBSim's own A320, which the paper flies."""

import jsbsim
import numpy as np
from numpy.typing import NDArray

from rnp_envs.errors import InputError
from rnp_envs.flight.fleet import PAPER
from rnp_envs.flight.model import Model
from rnp_envs.flight.state import IDLE_N2_PERCENT, N2_SPAN_PERCENT, Controls, Levers, Start, State
from rnp_envs.flight.trim import trim
from rnp_envs.flight.wind import Velocity

_THROTTLES = ("fcs/throttle-cmd-norm[0]", "fcs/throttle-cmd-norm[1]")
_TANKS = ("propulsion/tank[0]/contents-lbs", "propulsion/tank[1]/contents-lbs")
_SYSTEMS = (
    "propulsion/engine[0]/n2",
    "fcs/flap-pos-deg",
    "gear/gear-pos-norm",
    "propulsion/engine[0]/thrust-lbs",
    "propulsion/engine[1]/thrust-lbs",
    "propulsion/engine[0]/tsfc",
)
_FULL_FLAPS_DEG = PAPER.stages[-1].flaps_deg
_IDLE_FLOW_LB_S = PAPER.idle_flow_lb_s
_LINEARISING_HZ = 120


class StockModel(Model):
    def contacts_ft(self) -> NDArray[np.float64]:
        fdm = self.fdm
        points_in = [
            [fdm[f"gear/unit[{unit}]/{axis}-position"] - fdm[f"inertia/cg-{axis}-in"] for axis in "xyz"]
            for unit in range(int(fdm["gear/num-units"]))
        ]
        return np.array(points_in) / 12

    def put_in_flight(self, start: Start, air_fps: Velocity) -> Controls:
        path_angle_deg = self._place(start, air_fps)
        self.move(Levers(start.flaps_down, start.gear_down))
        self._write({"gear/gear-pos-norm": start.gear_down})
        self._fill_tanks(start.weight_lb)
        self.fdm.run_ic()
        self.fdm["propulsion/set-running"] = -1
        trimmed = trim(self.fdm, path_angle_deg)
        if trimmed is None:
            raise InputError(
                f"the A320 cannot hold {start.airspeed_fps:.0f} ft/s at {start.altitude_ft:,.0f} ft and "
                f"{start.weight_lb:,.0f} lb with its flaps {'down' if start.flaps_down else 'up'}: it does not trim"
            )
        self.fdm.get_propulsion().get_steady_state()  # or the engines would obey the first throttle at once
        elevator, throttle = trimmed
        return Controls(elevator, 0.0, 0.0, throttle)

    def resume(self, state: State, air_fps: Velocity) -> None:
        self._write({"fcs/flap-pos-deg": state.flaps_deg, "gear/gear-pos-norm": state.gear})
        self._write(dict.fromkeys(_THROTTLES, (state.n2_percent - IDLE_N2_PERCENT) / N2_SPAN_PERCENT))
        self._fill_tanks(state.weight_lb)
        self._place_at(state, air_fps)
        self.fdm.get_propulsion().get_steady_state()

    def move(self, levers: Levers) -> None:
        self._write({"fcs/flap-cmd-norm": levers.stage, "gear/gear-cmd-norm": levers.gear_down})

    def _load(self) -> None:
        self.fdm.load_model("A320")
        self._system_sensors = self._getters(_SYSTEMS)
        self._throttles = self._setters(_THROTTLES)

    def _drive(self, throttle: float, before: State, seconds: float) -> None:
        throttle = throttle if throttle > 0.0 else 0.0  # JSBSim squares it, so -1 would be full thrust
        set_left, set_right = self._throttles
        set_left(throttle)
        set_right(throttle)

    def _systems(self) -> tuple[float, ...]:
        n2_percent, read_flaps_deg, gear, left_lb, right_lb, tsfc_per_h = self._system_sensors
        flaps_deg = read_flaps_deg()
        thrust_lb = left_lb() + right_lb()
        # JSBSim's own flow rises ten times slower than it falls, which would give a restless throttle free thrust.
        flow_lb_s = thrust_lb * tsfc_per_h() / 3600
        if flow_lb_s < _IDLE_FLOW_LB_S:
            flow_lb_s = _IDLE_FLOW_LB_S
        return n2_percent(), flaps_deg, gear(), flaps_deg / _FULL_FLAPS_DEG, 0.0, thrust_lb, flow_lb_s

    def _fill_tanks(self, weight_lb: float) -> None:
        self._write(dict.fromkeys(_TANKS, (weight_lb - PAPER.empty_weight_lb) / 2))


def linearise(start: Start) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A and B of the longitudinal motion around the trim at `start`, in still air.

    The states are true airspeed (ft/s), alpha, pitch (rad) and pitch rate (rad/s); the inputs, elevator and throttle.
    """
    model = StockModel(PAPER, _LINEARISING_HZ)
    model.put_in_flight(start, (0.0, 0.0, 0.0))
    linear = jsbsim.FGLinearization(model.fdm)
    states = [linear.x_names.index(name) for name in ("Vt", "Alpha", "Theta", "Q")]
    inputs = [linear.u_names.index(name) for name in ("DeCmd", "ThtlCmd")]
    return linear.system_matrix[np.ix_(states, states)], linear.input_matrix[np.ix_(states, inputs)]
