# Time each feature, beside the peers that are installed (the `peers` extra). Run it on a quiet machine.
#
#   rnp-benchmark
#   rnp-benchmark only=[control,approach]
#   rnp-benchmark only=[time_to_pilot] runs=[RUN_DIR,RUN_DIR,RUN_DIR]

only: null        # by default: control, approach, envs, learners, evaluation, autoland, files, reports, start_up, scaling
                  # on request, since they take longer: scores, soak, time_to_pilot
rounds: 5         # a timing is the median of this many
size: 1.0         # scales the work of a round; the targets are meant for 1

# For time_to_pilot; the seeds are also those of scores.
seeds: [0, 1, 2]
train: {}         # changes to the train command, like +train.steps=400000
runs: []          # finished runs of task=multitask, read instead of training; the peers take their seeds
peers: [sb3, sbx]
patience: 4       # a peer is stopped at this many times our time
