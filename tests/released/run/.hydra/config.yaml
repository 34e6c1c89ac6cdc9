route: mine.yaml
airport: null
approach: null
transition: null
wind: null
pilot: null
reward: null
fuel_weight: null
physics_hz: null
env: {}
seed: 0
steps: 32
minutes: null
episodes: 1
device: cpu
resume: null
checkpoint_s: 60
validation:
  at:
  - 0.1
  - 0.2
  - 0.35
  - 0.5
  - 0.6
  - 0.7
  - 0.8
  - 0.85
  - 0.9
  - 0.95
  min_gap_steps: 10000
  episodes: 1
  step_tests: 8
algo:
  name: discrete_sac
  n_envs: 4
  learning_rate:
    start: 0.001
    end: 5.0e-05
    hold: 0.5
  buffer_size: 64
  learning_starts: 2000
  batch_size: 8
  gradient_steps: 6
  gamma: 0.98
  tau: 0.02
  n_steps: 3
  ent_coef:
    start: 0.03
    end: 0.002
    geometric: true
  huber_delta: 0.3
  policy_kwargs:
    net_arch:
      pi:
      - 4
      qf:
      - 4
task:
  name: planner
  agent: planner
  env_id: RNP/Approach-v0
  steps: 150000
recipe:
  name: fast
