format_version: 1
name: KHTO R10-X from HTO
source: ARINC 424 file KHTO.424
notes:
- JORNU is coded as fly-over and flown as fly-by.
- 'The hold in lieu of a procedure turn at JORNU is not flown: the approach goes straight in.'
- The missed approach is left out.
fixes:
- name: HTO
  lat_deg: 40.91899722222222
  lon_deg: -72.31670555555556
- name: JORNU
  lat_deg: 40.95680555555556
  lon_deg: -72.39886111111112
  min_altitude_ft: 1800.0
  hold: true
  segment: initial
  rnp_nm: 1.0
- name: HURUN
  lat_deg: 40.957886111111115
  lon_deg: -72.32857222222222
  min_altitude_ft: 1500.0
  segment: intermediate
  rnp_nm: 1.0
- name: RW10
  lat_deg: 40.95888333333333
  lon_deg: -72.2603
  altitude_ft: 115.0
  segment: final
  rnp_nm: 0.3
runway:
  name: RW10
  elevation_ft: 55.0
  heading_deg: 88.91828517204742
  length_ft: 4255.0
  width_ft: 100.0
  glide_angle_deg: 4.2
  crossing_height_ft: 60.0
