format_version: 1
name: Route 2 to Saarbrücken
source: The DRL-RNP paper, Tables 6 and 7; the runway is from OurAirports (public domain)
notes:
  - The paper's route ends at WP4. The rest is added here and is not the published approach to EDDR.
  - WP4 is 400 m north of the centreline, so CL09 joins it 5 NM from the threshold.
fixes:
  - {name: WP1, lat_deg: 49.26417, lon_deg: 6.64556, altitude_ft: 5000}
  - {name: WP3, lat_deg: 49.20806, lon_deg: 6.76889, min_altitude_ft: 2300, segment: initial, rnp_nm: 1}
  - {name: WP4, lat_deg: 49.21167, lon_deg: 6.89778, min_altitude_ft: 2300, segment: intermediate, rnp_nm: 1}
  - {name: CL09, lat_deg: 49.210363, lon_deg: 6.970082, segment: final, rnp_nm: 0.3}
  - {name: RW09, lat_deg: 49.214210, lon_deg: 7.097039, segment: final, rnp_nm: 0.3}
runway:
  elevation_ft: 1022
  heading_deg: 87.4
  length_ft: 6476
  width_ft: 148
  glide_angle_deg: 3
  crossing_height_ft: 50
entry: {altitude_ft: 5000, airspeed_fps: 450, heading_deg: 120}
