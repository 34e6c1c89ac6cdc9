# Time each feature, beside the peers that are installed (the `peers` extra). Run it on a quiet machine.
#
#   rnp-benchmark
#   rnp-benchmark only=[control,approach]

only: null        # by default: control, approach, envs, learners, evaluation, files, start_up
                  # on request, since they take longer: scores, soak
rounds: 5         # a timing is the median of this many
size: 1.0         # scales the work of a round; the targets are meant for 1
seeds: [0, 1, 2, 3, 4]   # of scores
