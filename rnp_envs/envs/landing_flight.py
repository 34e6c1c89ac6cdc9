"""An aircraft on its way to a runway, as an autoland sees and moves it. Its sensors are perfect."""

from collections.abc import Sequence

import numpy as np

from rnp_envs.envs.landing_rules import Contact, Final, RunwayPosition, Touchdown, verdict
from rnp_envs.envs.landing_starts import MAX_OFFSET_M, MAX_PATH_ERROR_M
from rnp_envs.features import Feature, Layout
from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.record import Series
from rnp_envs.flight.state import Controls, Levers, State
from rnp_envs.flight.units import M_PER_FT, wrap_deg
from rnp_envs.guidance.rules import Rule
from rnp_envs.pilot.cockpit import Cockpit, Targets

LANDING_HZ = 10

_SPARE_TIME_S = 120.0
_SLOWEST_PROGRESS_MPS = 20.0  # even into a gale


class LandingFlight:
    """It takes over a cockpit, and selects landing flap and gear.

    Args:
        speed_kt: The calibrated speed to hold.
        rules: What the touchdown is judged by.
        trim_alpha_deg, trim: What holds the glide path at that speed. Only the paper's aircraft needs to be told.

    Attributes:
        state, position: After the last step, or at the moment of first contact.
        margins: To the rules, once it has touched down.
    """

    def __init__(
        self,
        cockpit: Cockpit,
        final: Final,
        speed_kt: float,
        rules: dict[str, Rule],
        trim_alpha_deg: float,
        trim: Controls,
    ) -> None:
        self.cockpit = cockpit
        self.final = final
        self.speed_kt = speed_kt
        self.trim_alpha_deg = trim_alpha_deg
        self.trim = cockpit.landing_trim = trim
        self._rules = rules
        self._aircraft = cockpit.aircraft
        self._aircraft.set_rate(LANDING_HZ)
        self._aircraft.levers = Levers(self._aircraft.type.landing_stage, gear_down=True)
        self.end_reason: str | None = None
        self.touchdown: Touchdown | None = None
        self.margins: dict[str, float] = {}
        self._take(self._aircraft.state)
        self._time_limit_s = self.state.time_s + _SPARE_TIME_S - self.position.distance_m / _SLOWEST_PROGRESS_MPS

    def step(self, action: Sequence[float]) -> None:
        before = self.state
        above = self.position
        slope_fps = -self.along_mps / M_PER_FT * self.final.slope
        self.cockpit.targets = Targets(before.heading_deg, before.altitude_ft, before.airspeed_fps, slope_fps)
        self.cockpit.land(action)
        self._take(self._aircraft.state)
        if _lowest_m(self.position) > 0:
            self.end_reason = self._airborne_end()
            return
        self._take(_between(before, self.state, _lowest_m(above) / (_lowest_m(above) - _lowest_m(self.position))))
        self.touchdown = Touchdown.at(self.state, self.position)
        self.margins = Contact(self.touchdown, self.final.runway, self._aircraft.type).margins(self._rules)
        self.end_reason = verdict(self.margins)

    def margin_series(self, samples: int) -> dict[str, Series]:
        """`margins`, as `Flight` keeps them for a record that ends at the touchdown."""
        return {rule: np.append(np.full(samples - 1, np.nan), margin) for rule, margin in self.margins.items()}

    def _take(self, state: State) -> None:
        wheels_ft, airframe_ft = self._aircraft.clearances_ft(state)
        self.state = state
        self.position = RunwayPosition(*self.final.locate(state), wheels_ft * M_PER_FT, airframe_ft * M_PER_FT)
        self.along_mps, self.across_mps = self.final.resolve_mps(state.north_fps, state.east_fps)

    def _airborne_end(self) -> str | None:
        position = self.position
        if self._aircraft.out_of_control():
            return "lost_control"
        if abs(position.offset_m) > MAX_OFFSET_M or abs(position.path_error_m) > MAX_PATH_ERROR_M:
            return "left_final"
        if position.distance_m > self.final.runway.length_ft * M_PER_FT:
            return "overflew"
        return "time_limit" if self.state.time_s >= self._time_limit_s else None


def _lowest_m(position: RunwayPosition) -> float:
    return min(position.wheel_height_m, position.airframe_height_m)


def _between(before: State, after: State, share: float) -> State:
    change = State(*np.subtract(after, before))
    change = change._replace(heading_deg=wrap_deg(change.heading_deg), lon_deg=wrap_deg(change.lon_deg))
    state = State(*(before + np.multiply(change, share)).tolist())
    return state._replace(heading_deg=state.heading_deg % 360)


def _speed_error_mps(now: LandingFlight) -> float:
    """True airspeed, over the approach speed."""
    return now.state.airspeed_fps * M_PER_FT * (1 - now.speed_kt / now.state.calibrated_kt)


def _steady_speed_error_mps(now: LandingFlight) -> float:
    return _speed_error_mps(now) + (now.cockpit.steady_fps - now.state.airspeed_fps) * M_PER_FT


_FEATURES = (
    Feature("distance_m", 6000.0, lambda now: now.position.distance_m),
    Feature("offset_m", 200.0, lambda now: now.position.offset_m),
    Feature("path_error_m", 60.0, lambda now: now.position.path_error_m),
    Feature("wheel_height_m", 300.0, lambda now: now.position.wheel_height_m),
    Feature("ground_speed_mps", 150.0, lambda now: now.along_mps),
    Feature("offset_rate_mps", 15.0, lambda now: now.across_mps),
    Feature("path_error_rate_mps", 6.0, lambda now: now.state.climb_fps * M_PER_FT + now.along_mps * now.final.slope),
    Feature("climb_mps", 8.0, lambda now: now.state.climb_fps * M_PER_FT),
    Feature("airspeed_mps", 150.0, lambda now: now.state.airspeed_fps * M_PER_FT),
    Feature("speed_error_mps", 8.0, _speed_error_mps),
    Feature("heading_error_deg", 20.0, lambda now: wrap_deg(now.state.heading_deg - now.final.runway.heading_deg)),
    Feature("bank_deg", 25.0, lambda now: now.state.bank_deg),
    Feature("pitch_deg", 10.0, lambda now: now.state.pitch_deg),
    Feature("roll_rate_rad_s", 0.25, lambda now: now.state.roll_rate_rad_s),
    Feature("pitch_rate_rad_s", 0.1, lambda now: now.state.pitch_rate_rad_s),
    Feature("yaw_rate_rad_s", 0.1, lambda now: now.state.yaw_rate_rad_s),
    Feature("alpha_deg", 10.0, lambda now: now.state.alpha_deg),
    Feature("sideslip_deg", 8.0, lambda now: now.state.sideslip_deg),
    Feature("n2_percent", 150.0, lambda now: now.state.n2_percent),
)
STOCK_LANDING_LAYOUT = Layout(
    *_FEATURES,
    Feature("trim_alpha_deg", 10.0, lambda now: now.trim_alpha_deg),
    Feature("trim_elevator", 1.0, lambda now: now.trim.elevator),
    Feature("trim_throttle", 1.0, lambda now: now.trim.throttle),
)
FLEET_LANDING_LAYOUT = Layout(*_FEATURES, Feature("steady_speed_error_mps", 8.0, _steady_speed_error_mps))


def landing_layout(aircraft: AircraftType) -> Layout:
    return STOCK_LANDING_LAYOUT if aircraft.is_stock else FLEET_LANDING_LAYOUT
