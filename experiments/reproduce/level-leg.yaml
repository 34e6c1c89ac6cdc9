format_version: 1
name: A level leg
fixes:
  - {name: START, lat_deg: 40.0, lon_deg: 10.0, altitude_ft: 5000, speed_kt: 230}
  - {name: MID, lat_deg: 40.1667, lon_deg: 10.0, altitude_ft: 5000, speed_kt: 230}
  - {name: END, lat_deg: 40.3333, lon_deg: 10.0, altitude_ft: 5000, speed_kt: 230}
