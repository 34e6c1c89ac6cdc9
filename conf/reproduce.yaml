# Measure the results, and rebuild results.md and its plots from every section that is stored beside it.
#
#   rnp-reproduce                                      flight, pilot and routes, from the bundled weights
#   rnp-reproduce cifp=FOLDER cycle=FILE out=docs      also published approaches, into the manual
#   rnp-reproduce retrain=true                         also the comparisons, which train
#   rnp-reproduce retrain=true resume=RUN_DIR          go on in that folder, where no finished training is repeated
#   rnp-reproduce only=[bundle]                        train the paper's aircraft's weights again, and fly those

only: null      # some of flight, pilot, routes, cifp, fleet, cycle, descent, route_reference, descent_reference, multitask,
                # hierarchy, fuel_reward, bundle; [] only rebuilds the page
out: null       # where results.md and results/ go; by default the run's folder, which always holds the trainings
cifp: null      # an ARINC 424 file or a folder of them, for the sections cifp and fleet
cycle: null     # a whole cycle of the FAA's CIFP; a sample of its transitions is flown
retrain: false
resume: null    # an earlier run's folder; type the other keys again
jobs: null      # how many cores to use; by default all

policies:       # to fly others in place of the bundled ones, give run folders
  pilot: pilot
  planner: planner
  planner-route1: planner-route1
  planner-route2: planner-route2

step_tests: 100   # for each channel
intervals_s: [2, 4, 6, 8, 10, 15, 20, 30]
episodes: 50      # for each of the paper's routes in each wind, and for each reference run
published:        # the section cifp
  episodes: 8     # for each transition
fleet:
  aircraft: [a320, b738, e190, a333, b77w, at72, c208]
  transitions: null   # how many to draw; by default all
  episodes: 3         # for each transition and type, and one more in calm air
sampled:          # the sections cycle and descent
  transitions: 200    # for cycle, of each kind: RNAV (GPS), RNP AR and ILS
  episodes: 1
  shortest_runway_ft: 7000

# From here on, a string holds the arguments of rnp-train.
bundle:   # the planners are trained over this pilot
  pilot: task=multitask steps=1600000 validation.at=[0.7,0.8,0.85,0.9,0.95] validation.step_tests=40
  planner-route1: +route=1 reward=bursts steps=220000 validation.episodes=40
  planner-route2: +route=2 reward=bursts steps=850000 validation.episodes=40
  planner: +route=random steps=400000 validation.at=[0.8,0.9,0.95] validation.episodes=40 algo.huber_delta=0.7 fuel_weight=1.3

comparisons:
  route_reference: [algo=discrete_sac, algo=ppo, algo=qrdqn, +env.observation=paper]
  descent_reference: [algo=discrete_sac, algo=ppo, algo=qrdqn]
  multitask: [task=multitask, task=heading, task=altitude, task=velocity]
  hierarchy:   # the same hours of flight: the flat agent acts five times as often
    [route=1 steps=30000, route=1 task=flat steps=150000, route=2 steps=30000, route=2 task=flat steps=150000]
  fuel_reward: [route=1 reward=r1, route=1 reward=r2, route=2 reward=r1, route=2 reward=r2]   # in pairs

budgets:   # added to each run of a comparison
  route_reference: route=2 wind=severe steps=50000 validation.episodes=10 ${budgets.marks}
  descent_reference: task=descent steps=100000 episodes=1 validation.episodes=15 ${budgets.marks}
  multitask: steps=100000 episodes=30 validation.episodes=2 validation.step_tests=5 ${budgets.marks}
  hierarchy: reward=bursts validation.episodes=10 ${budgets.marks}
  fuel_reward: episodes=1
  marks: validation.at=[0.2,0.4,0.6,0.8]

seeds: {route_reference: 5, descent_reference: 5, multitask: 3, hierarchy: 3, fuel_reward: 3}
