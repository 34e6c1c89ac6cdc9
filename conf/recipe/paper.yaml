# @package _global_
# The paper's Tables 4 and 8. What it does not state follows Stable-Baselines3's SAC: one env, one update a step and
# a tuned temperature. Its text puts the pilot's two wide layers first, and its Table 4 last; this follows the text.
recipe:
  name: paper
  pilot:
    layers: [512, 512, 256, 256, 256, 256, 256, 256, 256]
    tasks: paper
    critic_reduction: null
  planner:
    layers: [512, 512, 256, 256, 256, 256, 256]
    tasks: null
    critic_reduction: min
  flat:
    layers: ${recipe.pilot.layers}
    tasks: null
    critic_reduction: null

task:
  steps: 2000000

when: null
reward: paper
env:
  observation: paper
  tasks: ${recipe.${task.agent}.tasks}
  episode_s: null
  task_interval_s: null

algo:
  n_envs: 1
  learning_rate: 1.0e-4
  buffer_size: 20000
  learning_starts: 100
  batch_size: 1024
  gradient_steps: 1
  gamma: 0.98
  tau: 0.05
  n_steps: 1
  ent_coef: auto
  target_entropy: auto
  huber_delta: null
  critic_reduction: ${recipe.${task.agent}.critic_reduction}
  policy_kwargs:
    net_arch: ${recipe.${task.agent}.layers}
