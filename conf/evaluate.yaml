# Check a procedure and fly it, beside the classical planners; or test a pilot.
#
#   rnp-evaluate +route=FAACIFP18 airport=KMSO approach=H30 transition=PIXXI aircraft=b738 terrain=FOLDER
#   rnp-evaluate +route=new.yaml against=old.yaml
#   rnp-evaluate +route=2 wind=severe episodes=50 policy=RUN_DIR
#   rnp-evaluate policy=pilot

route: null           # 1, 2, 1-landing, 2-landing, kchs-h33z, a YAML or ARINC 424 file, or random; by default the run's
airport: null         # these three choose within an ARINC 424 file; leave one out to list its choices
approach: null
transition: null
rnp_nm: null          # the line of minima to fly; by default the final's coded RNP
against: null         # another route, flown from the same entry on the same seeds
obstacles: null       # the FAA's Digital Obstacle File, or a CSV; without it, obstacles are not assessed
terrain: null         # a GeoTIFF, an SRTM tile, or a folder of them; without it, terrain is not assessed
limits: {}            # change the rules in flight, like +limits.bank_deg=25; the report lists them
checks: {}            # change the checks without flying, like +checks.design_tailwind_kt=30
save_route: null      # also write the procedure to this YAML file, for editing

aircraft: null        # a320, b738, e190, a333, b77w, at72, c208, paper or a YAML sheet; by default the policy's own,
                      # paper on the paper's routes, and a320 on any other
policy: null          # fms, descent; planner, planner-route1, planner-route2, idle-descent, continuous-descent, level;
                      # a pilot: pilot, fleet-pilot, pid; a run's folder, a policy.npz or module:name. By default fms,
                      # or the bundled planner in the paper's aircraft
pilot: null           # under the planner: pilot, fleet-pilot, pid, a run's folder or module:name; by default its own
observation: null     # module:name of the features, for a policy that takes your own

episodes: null        # by default 20 with a runway and 50 without; for a pilot, 100
missed_approaches: 1  # flights more that go around, in a real aircraft
wind: null            # none, light, moderate, severe, mil_light, mil_moderate, mil_severe, mixed, random, or like
                      # {speed_kt:20,from_deg:270}; by default light with a runway and none without, or the run's own
steady_wind_kt: null  # aloft, from another direction in each flight; by default 15 in turbulence with a runway
temperature_c: null   # at the airport; by default the standard one
weight_lb: null       # by default heavy, middle and light in turn with a runway, and the type's usual one without
baselines: true       # also fly the classical planners, and find the least fuel
whole_envelope: false # start a pilot's step tests anywhere in its envelope

seed: 0               # which of the test seeds comes first
jobs: null            # how many cores to use; by default all
