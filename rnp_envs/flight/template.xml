<?xml version="1.0"?>
<!-- One JSBSim model for every data sheet. All forces act at the centre of gravity. The engines, the flaps and the gear
     move in sheet_model.py, which writes the sheet/ properties: JSBSim's own lags cannot start in a steady state. -->
<fdm_config name="sheet" version="2.0" release="PRODUCTION">
  <metrics>
    <wingarea unit="M2">{{ sheet.wing_area_m2 }}</wingarea>
    <wingspan unit="M">{{ sheet.span_m }}</wingspan>
    <chord unit="M">{{ sheet.chord_m }}</chord>
    <location name="AERORP" unit="M"><x>0</x><y>0</y><z>0</z></location>
  </metrics>
  <mass_balance>
    <ixx unit="SLUG*FT2">{{ inertias.roll }}</ixx>
    <iyy unit="SLUG*FT2">{{ inertias.pitch }}</iyy>
    <izz unit="SLUG*FT2">{{ inertias.yaw }}</izz>
    <emptywt unit="LBS">{{ empty_lb }}</emptywt>
    <location name="CG" unit="M"><x>0</x><y>0</y><z>0</z></location>
    <pointmass name="load">
      <weight unit="LBS">0</weight>
      <location unit="M"><x>0</x><y>0</y><z>0</z></location>
    </pointmass>
  </mass_balance>
  <ground_reactions/>
  <external_reactions>
    <force name="thrust" frame="BODY">
      <location unit="M"><x>0</x><y>0</y><z>0</z></location>
      <direction><x>1</x><y>0</y><z>0</z></direction>
    </force>
  </external_reactions>
  {% macro term(coefficient) %}
  <product><value>{{ coefficient }}</value>{% for name in varargs %}<property>{{ name }}</property>{% endfor %}</product>
  {% endmacro %}
  {% set d = sheet.derivatives %}
  <aerodynamics>
    <property>sheet/zero-lift</property>
    <property>sheet/max-lift</property>
    <property>sheet/zero-drag</property>
    <function name="sheet/lift">
      <min>
        <property>sheet/max-lift</property>
        <sum><property>sheet/zero-lift</property>{{ term(d.lift_per_alpha, "aero/alpha-rad") }}</sum>
      </min>
    </function>
    <axis name="LIFT">
      <function name="aero/force/lift">{{ term(1, "aero/qbar-area", "sheet/lift") }}</function>
    </axis>
    <axis name="DRAG">
      <function name="aero/force/drag">
        <product>
          <property>aero/qbar-area</property>
          <sum><property>sheet/zero-drag</property>{{ term(sheet.induced_drag, "sheet/lift", "sheet/lift") }}</sum>
        </product>
      </function>
    </axis>
    <axis name="SIDE">
      <function name="aero/force/side">
        <product>
          <property>aero/qbar-area</property>
          <sum>
            {{ term(d.side_per_sideslip, "aero/beta-rad") }}
            {{ term(d.side_per_rudder * travel.rudder, "fcs/rudder-cmd-norm") }}
          </sum>
        </product>
      </function>
    </axis>
    <axis name="ROLL">
      <function name="aero/moment/roll">
        <product>
          <property>aero/qbar-area</property>
          <property>metrics/bw-ft</property>
          <sum>
            {{ term(d.roll_per_sideslip, "aero/beta-rad") }}
            {{ term(d.roll_per_rate, "aero/bi2vel", "velocities/p-aero-rad_sec") }}
            {{ term(d.roll_per_yaw_rate, "aero/bi2vel", "velocities/r-aero-rad_sec") }}
            {{ term(d.roll_per_aileron * travel.aileron, "fcs/aileron-cmd-norm") }}
          </sum>
        </product>
      </function>
    </axis>
    <axis name="PITCH">
      <function name="aero/moment/pitch">
        <product>
          <property>aero/qbar-area</property>
          <property>metrics/cbarw-ft</property>
          <sum>
            <value>{{ -d.pitch_per_alpha * neutral_alpha_rad }}</value>
            {{ term(d.pitch_per_alpha, "aero/alpha-rad") }}
            {{ term(d.pitch_per_rate, "aero/ci2vel", "velocities/q-aero-rad_sec") }}
            {{ term(d.pitch_per_elevator * travel.elevator, "fcs/elevator-cmd-norm") }}
          </sum>
        </product>
      </function>
    </axis>
    <axis name="YAW">
      <function name="aero/moment/yaw">
        <product>
          <property>aero/qbar-area</property>
          <property>metrics/bw-ft</property>
          <sum>
            {{ term(d.yaw_per_sideslip, "aero/beta-rad") }}
            {{ term(d.yaw_per_rate, "aero/bi2vel", "velocities/r-aero-rad_sec") }}
            {{ term(d.yaw_per_roll_rate, "aero/bi2vel", "velocities/p-aero-rad_sec") }}
            {{ term(d.yaw_per_rudder * travel.rudder, "fcs/rudder-cmd-norm") }}
          </sum>
        </product>
      </function>
    </axis>
  </aerodynamics>
</fdm_config>
