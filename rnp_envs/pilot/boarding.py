"""Which cockpit a type has, and how it is configured as a flight starts."""

from dataclasses import replace

from rnp_envs.flight.aircraft_type import AircraftType
from rnp_envs.flight.state import Start
from rnp_envs.flight.units import calibrated_airspeed_kt
from rnp_envs.pilot.cockpit import Cockpit
from rnp_envs.pilot.fleet_cockpit import FleetCockpit
from rnp_envs.pilot.stock_cockpit import StockCockpit, stock_levers


def cockpit_of(aircraft: AircraftType) -> type[Cockpit]:
    return StockCockpit if aircraft.is_stock else FleetCockpit


def configured(start: Start) -> Start:
    """The same start, with the flaps and the gear where its speed puts them."""
    indicated_ft = start.atmosphere.indicated_ft(start.altitude_ft)
    speed_kt = calibrated_airspeed_kt(start.airspeed_fps / start.atmosphere.stretch(indicated_ft) ** 0.5, indicated_ft)
    if start.aircraft.is_stock:
        stage, gear_down, _ = stock_levers(speed_kt, speed_kt, start.weight_lb)
    else:
        stage = start.aircraft.stage_for(speed_kt, start.weight_lb)
        gear_down = stage >= start.aircraft.gear_stage
    return replace(start, flaps_down=stage, gear_down=gear_down)
