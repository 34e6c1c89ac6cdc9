# Design the glide-slope couplers, train the networks, run the paper's tests, and land the A320.
# A null leaves the default, which docs/autoland.md lists.

policy: null         # "autoland" or a run's folder: design and train nothing, and only land this one
seed: 0              # of the first network, which is the one that is saved and flown
training_seeds: 10   # how many times the network is trained
landings: 2000       # in the default winds
side_landings: 300   # in each other case: calm, 25 kt across, severe turbulence, hand-overs, other couplers and none
aircraft: {}         # landings of other types in the default winds, like +aircraft.a320=2000
jobs: null           # processes; null for one on each core

runway: {elevation_ft: null, heading_deg: null, length_ft: null, glide_angle_deg: null, crossing_height_ft: null}
plant: {weight_lb: null, speed_kt: null, glide_angle_deg: null, height_m: null}
hinf: {disturbance_deg: null, integral_rad_s: null, effort_per_deg: null}

network:
  inputs: [u, gamma, d, integral]   # any of u, gamma, d, d0, integral
  hidden: [11, 11, 11]
  offsets_m: null                   # where the teacher's runs start
  enriched: null                    # false: only the paper's undisturbed runs
  decay: null
  samples: null
  evaluations: null

# Changes to `network` that take all of the paper's tests. Add one with +rivals.NAME={hidden:[8]}; drop all with null.
rivals:
  NN10: {hidden: [10, 10, 10]}
  linear_fit: {hidden: []}

# Changes to `network` that only show their gap: the paper's steps towards its inputs, trained as it trains them.
attempts:
  first: {inputs: [d], hidden: [5, 3], enriched: false, decay: 0, evaluations: 500}
  second: {inputs: [u, gamma], hidden: [5, 3], offsets_m: [70], enriched: false, decay: 0, evaluations: 500}
  third: {inputs: [u, gamma, d0], hidden: [9, 7], offsets_m: [100, 50, -20], enriched: false, decay: 0, evaluations: 500}
  final: {inputs: [u, gamma, d0, integral], enriched: false, decay: 0, evaluations: 100}
  final_enriched: {inputs: [u, gamma, d0, integral]}
  ours_plain: {enriched: false, decay: 0, evaluations: 100}
