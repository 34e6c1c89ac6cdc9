format_version: 1
name: Route 2
source: The DRL-RNP paper, Tables 6 and 7
notes:
- The paper's half-width of 4,360 m is read as 4,630 m, which is what its Eq. 8 gives.
- The entry heading of 120 degrees goes with WP1, whose leg it matches; Table 7 lists the two the other way round.
terrain_ft: 1022.0
fixes:
- name: WP1
  lat_deg: 49.26417
  lon_deg: 6.64556
  altitude_ft: 5000.0
- name: WP3
  lat_deg: 49.20806
  lon_deg: 6.76889
  min_altitude_ft: 2300.0
  segment: initial
  rnp_nm: 1.0
- name: WP4
  lat_deg: 49.21167
  lon_deg: 6.89778
  min_altitude_ft: 2300.0
  segment: intermediate
  rnp_nm: 1.0
entry:
  altitude_ft: 5000.0
  airspeed_fps: 450.0
  heading_deg: 120.0
limits:
  min_altitude_ft: 2300.0
  max_altitude_ft: 5100.0
  min_airspeed_fps: 320.0
  max_airspeed_fps: 483.0
  initial_gradient_percent: 8.0
  intermediate_gradient_percent: 5.2
  end_cross_track_nm: 0.3
  end_track_deg: 15.0
