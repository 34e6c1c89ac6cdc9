format_version: 1
name: Route 1
source: The DRL-RNP paper, Tables 6 and 7
notes:
  - The paper's half-width of 4,360 m is read as 4,630 m, which is what its Eq. 8 gives.
  - The entry heading of 90 degrees goes with WP2, whose leg it matches; Table 7 lists the two the other way round.
terrain_ft: 1022
fixes:
  - {name: WP2, lat_deg: 49.205, lon_deg: 6.66167, altitude_ft: 5000}
  - {name: WP3, lat_deg: 49.20806, lon_deg: 6.76889, min_altitude_ft: 2300, segment: initial, rnp_nm: 1}
  - {name: WP4, lat_deg: 49.21167, lon_deg: 6.89778, min_altitude_ft: 2300, segment: intermediate, rnp_nm: 1}
entry: {altitude_ft: 5000, airspeed_fps: 450, heading_deg: 90}
limits:
  bank_deg: 30
  min_altitude_ft: 2300
  max_altitude_ft: 5100
  min_airspeed_fps: 320
  max_airspeed_fps: 483
  initial_gradient_percent: 8
  intermediate_gradient_percent: 5.2
  end_cross_track_nm: 0.3
  end_track_deg: 15
