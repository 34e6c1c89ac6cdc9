# Check and fly many approaches of an ARINC 424 file. It writes survey.csv, and index.html with the worst first.
#
#   rnp-survey +route=FAACIFP18 airport=KMSO aircraft=[a320,b738]
#   rnp-survey +route=FAACIFP18 'approach=H*' episodes=1
#   rnp-survey +route=FAACIFP18 episodes=0
#   rnp-survey -m +route=FAACIFP18 shards=20 'shard=range(20)' hydra/launcher=submitit_slurm

route: null            # an ARINC 424 file, or the zip that holds it
airport: null          # each of these three is a name, a pattern like 'K*', or a list like [KMSO,KCHS]; by default all
approach: null
transition: null
min_runway_ft: 0       # leave out shorter runways
sample: null           # draw this many transitions at random

aircraft: null         # a type, a sheet, or a list of them; by default the policy's own, or a320
policy: null           # a controller's name or a run's folder; by default fms
pilot: null
episodes: 1            # flights for each row; 0 only checks
missed_approaches: 0   # flights more that go around; one takes longer than a landing

obstacles: null        # these are as in rnp-evaluate
terrain: null
checks: {}
wind: null
steady_wind_kt: null
temperature_c: null
weight_lb: null

seed: 0                # of the draw and of the flights
jobs: null             # how many cores to use; by default all
shards: 1              # cut the survey into this many parts,
shard: 0               # and do this one, counting from 0
merge: null            # instead, join the shards in this sweep's folder
resume: null           # instead, go on with the survey in this folder
