format_version: 2
name: KCHS RNAV (RNP) Z RWY 33 from JAARD
source: US Federal Aviation Administration, Coded Instrument Flight Procedures (public domain). An old cycle.
guidance: rnp_ar
rnp_lines_nm: [0.3, 0.23]
decision_altitude_ft: 419
fixes:
  - {name: JAARD, lat_deg: 32.842994, lon_deg: -80.114994, altitude_ft: 4000, max_speed_kt: 210}
  - {name: HOLII, lat_deg: 32.805122, lon_deg: -80.076175, min_altitude_ft: 3100, segment: intermediate, rnp_nm: 1}
  - name: CITAA
    lat_deg: 32.799325
    lon_deg: -80.013250
    min_altitude_ft: 2000
    arc: {centre_lat_deg: 32.830792, centre_lon_deg: -80.041022, radius_nm: 2.35, turn: left}
  - name: DELLL
    lat_deg: 32.851914
    lon_deg: -80.001847
    min_altitude_ft: 1000
    arc: {centre_lat_deg: 32.830789, centre_lon_deg: -80.041019, radius_nm: 2.35, turn: left}
  - {name: RW33, lat_deg: 32.892178, lon_deg: -80.032328, altitude_ft: 89, segment: final, rnp_nm: 0.3}
runway:
  elevation_ft: 38
  heading_deg: 327.42
  length_ft: 9001
  width_ft: 150
  glide_angle_deg: 3
  crossing_height_ft: 51
missed:
  - {leg: CA, course_deg: 327.4, min_altitude_ft: 419}
  - {leg: DF, name: MAMAE, lat_deg: 33.073358, lon_deg: -80.169906, min_altitude_ft: 3000, fly_over: true}
  - {leg: HM, course_deg: 147.3, distance_nm: 4, turn: right, min_altitude_ft: 3000}
