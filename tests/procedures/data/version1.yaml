# Never edit: every later release must read this file as it is.
format_version: 1
name: Every key
source: Made up
notes:
  - First note.
rnp_ar: true
terrain_ft: 90
fixes:
  - {name: START, lat_deg: -33.9, lon_deg: 151.0, altitude_ft: 4000, speed_kt: 210}
  - name: BASE
    lat_deg: -34.0
    lon_deg: 151.0
    min_altitude_ft: 2500
    max_altitude_ft: 3500
    min_speed_kt: 160
    max_speed_kt: 190
    segment: intermediate
    rnp_nm: 0.5
  - name: FAF
    lat_deg: -34.0
    lon_deg: 151.1
    arc: {centre_lat_deg: -34.0, centre_lon_deg: 151.05, radius_nm: 2.49, turn: left}
  - {name: THR, lat_deg: -33.92, lon_deg: 151.1, segment: final}
runway: {name: RW36, elevation_ft: 100, heading_deg: 0, length_ft: 9000, width_ft: 200, glide_angle_deg: 3.1, crossing_height_ft: 55}
entry: {altitude_ft: 4000, airspeed_fps: 375, heading_deg: 180}
limits: {bank_deg: 25, end_track_deg: 10}
