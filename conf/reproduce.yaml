# Measure the results, and rebuild results.md and its plots from every section that is stored beside it.
#
#   rnp-reproduce                                      pilot, routes and flight, from the bundled weights
#   rnp-reproduce cifp=FOLDER retrain=true out=docs    also published approaches and the comparisons, into the manual
#   rnp-reproduce retrain=true resume=RUN_DIR          go on in that folder, where no finished training is repeated
#   rnp-reproduce only=[bundle]                        train the bundled weights again, and fly those in their place
#   rnp-reproduce only=[seeds] runs=[RUN_DIR,RUN_DIR]  tabulate training runs; or retrain=true to train them first

only: null      # some of pilot, routes, flight, cifp, cycle, multitask, hierarchy, fuel_reward,
                # pilot_algorithms, planner_algorithms, bundle, seeds; [] only rebuilds the page
out: null       # where results.md and results/ go; by default the run's folder, which always holds the trainings
cifp: null      # an ARINC 424 file or a folder of them; every transition in it is flown
cycle: null     # a whole cycle of the FAA's CIFP; a sample of its transitions is flown
retrain: false
runs: []        # for the section seeds
resume: null    # an earlier run's folder; type the other keys again
jobs: null      # how many cores to use; by default all

policies:       # to fly others in place of the bundled ones, give run folders
  pilot: pilot
  planner: planner
  planner-route1: planner-route1
  planner-route2: planner-route2

step_tests: 100   # for each channel
intervals_s: [2, 4, 6, 8, 10, 15, 20, 30]
episodes: 50      # for each route and wind
published:
  episodes: 6            # for each transition
  baseline_episodes: 2   # of those are flown by the classical planners too
  closer_look: [KABQ H21-Y, KCHS H*]
  closer_episodes: 50    # for each of these approaches, spread over its transitions
sampled:
  transitions: 300
  episodes: 3
  baseline_episodes: 1

# From here on, a string holds the arguments of rnp-train. Trainings with the same arguments are run once.
bundle:   # the planners are trained over this pilot
  pilot: task=multitask steps=1600000 validation.at=[0.7,0.8,0.85,0.9,0.95] validation.step_tests=40
  planner-route1: +route=1 steps=220000 validation.episodes=40
  planner-route2: +route=2 steps=850000 validation.episodes=40
  planner: +route=random steps=450000 validation.at=[0.8,0.9,0.95] validation.episodes=60 algo.huber_delta=0.7 fuel_weight=1.3

budgets:
  pilot: minutes=2.5 validation.episodes=2 validation.step_tests=5 ${budgets.marks}
  planner: minutes=2.5 validation.episodes=10 ${budgets.marks}
  marks: validation.at=[0.1,0.25,0.4,0.55,0.7,0.85] validation.min_gap_steps=1

comparisons:   # each run gets its comparison's budget
  multitask:
    budget: ${budgets.pilot}
    runs: [task=multitask, task=heading, task=altitude, task=velocity]
  hierarchy:
    budget: ${budgets.planner}
    runs: [route=1, route=1 task=flat, route=2, route=2 task=flat]
  fuel_reward:   # in pairs: without, and with
    budget: ${budgets.planner}
    runs:
      - route=1 fuel_weight=0
      - route=1
      - route=1 reward=r1
      - route=1 reward=r2
      - route=2 fuel_weight=0
      - route=2
      - route=2 reward=r1
      - route=2 reward=r2
  pilot_algorithms:
    budget: ${budgets.pilot}
    runs: [task=multitask, task=multitask algo=tqc, task=multitask algo=crossq]
  planner_algorithms:
    budget: ${budgets.planner}
    runs: [route=2, route=2 algo=qrdqn]

seeds:
  values: [0, 1, 2]
  runs: [task=multitask episodes=100, route=1 wind=severe, route=2 wind=severe]
