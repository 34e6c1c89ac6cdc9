# Train a planner or a pilot, keep its best checkpoint, and test that on fresh flights.
#
#   rnp-train +route=1 wind=severe
#   rnp-train task=multitask
#   rnp-train -m +route=1,2 wind=none,light,moderate,severe
#   rnp-train resume=RUN_DIR

defaults:
  - _self_
  - algo: sac       # the task picks: sac (or sb3_sac, tqc, crossq), and for the planner discrete_sac (or qrdqn, dqn).
                    # ppo fits every task
  - task: planner   # or a pilot: multitask, heading, altitude, velocity; or flat, an approach without a pilot
  - recipe: fast    # or paper

aircraft: null      # a type, like a320, a YAML data sheet, or fleet for another type in each episode; by default the task's
route: null         # 1 (the default), 2, a YAML or ARINC 424 file, random, a list like [1,mine.yaml], or module:name
airport: null       # these three choose within an ARINC 424 file
approach: null
transition: null
wind: null          # none, light, moderate, severe, mil_light, mil_moderate, mil_severe, mixed, random, or like
                    # {speed_kt:20,from_deg:270}; by default mixed, mostly_calm for a pilot, random with route=random
pilot: null         # the planner's: the bundled one, pid, a run's folder, a policy.npz or module:name
reward: null        # shaped, paper or module:name; on an approach also r1 and r2
fuel_weight: null   # scales an approach's fuel term; 0 removes it
physics_hz: null
env: {}             # any other argument of the env, like +env.weight_lb=130000

seed: 0
steps: null         # by default the task's
minutes: null       # a budget of wall-clock time instead; with steps too, whichever ends first
episodes: 50        # flown at the end
device: cpu
resume: null        # a run's folder; steps= or minutes= may extend it

checkpoint_s: 60    # the longest time between checkpoints
validation:
  at: [0.1, 0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95]   # shares of the budget; the end is always validated
  min_gap_steps: 10000
  episodes: 20
  step_tests: 8     # a pilot's, for each channel in each of two envelopes
  rules: []         # a planner's checkpoints are ranked by keeping these; by default all
  score: return     # the column of validation.csv that Hydra's Optuna sweeper is given, for the best checkpoint
