# Check a procedure and fly it, beside the classical planners; or give a pilot its step tests.
#
#   rnp-evaluate +route=2 wind=severe episodes=50 policy=RUN_DIR
#   rnp-evaluate +route=FAACIFP18 airport=KCHS approach=H33-Z transition=JAARD obstacles=45-SC.Dat
#   rnp-evaluate policy=pilot

policy: null          # a run's folder, a policy.npz, planner, planner-route1, planner-route2, continuous-descent or
                      # level; or a pilot: pilot, pid or its run. By default the bundled planner for the route
pilot: null           # the planner's: pilot (bundled), pid, a run's folder or a policy.npz; by default the run's own

route: null           # 1, 2, 1-landing, 2-landing, kchs-h33z, a YAML or ARINC 424 file, or random; by default the run's
airport: null         # these three choose within an ARINC 424 file; leave one out to list its choices
approach: null
transition: null
obstacles: null       # the FAA's Digital Obstacle File, or a CSV; without it, obstacles are not assessed
limits: {}            # change the rules in flight, like +limits.bank_deg=25; the report lists them
checks: {}            # change the checks without flying, like +checks.design_tailwind_kt=30
save_route: null      # also write the procedure to this YAML file, for editing

episodes: null        # by default 20 with a runway and 50 without; for a pilot, 100 step tests a channel
wind: null            # none, light, moderate, severe, mil_light, mil_moderate, mil_severe, mixed, random, or like
                      # {speed_kt:20,from_deg:270}; by default light with a runway and none without, or the run's own
steady_wind_kt: null  # aloft, from another direction in each flight; by default 15 with a runway and 0 without
weight_lb: null       # by default light, middle and heavy in turn with a runway, and the env's own without
baselines: true       # also fly the classical planners, and find the least fuel
whole_envelope: false # start a pilot's step tests anywhere in its envelope

seed: 0               # which of the test seeds comes first
jobs: null            # how many cores to use; by default all
