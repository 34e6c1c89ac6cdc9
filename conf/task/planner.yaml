# @package _global_
defaults:
  - override /algo: discrete_sac

task:
  name: planner
  agent: planner
  env_id: RNP/Approach-v0
  steps: 150000

when:   # defaults that depend on another key
  route, reward, algo.name:
    none|1, none|shaped, discrete_sac:   # route 1 is soon flown within the rules, so the rest of a short run goes on fuel
      task: {steps: 48000}
      fuel_weight: 3
      algo: {learning_rate: {start: 3.0e-3}, gradient_steps: 4, tau: 0.05, huber_delta: 0.9}
      validation: {at: [0.8, 0.9], min_gap_steps: 4000, episodes: 15}
  reward:
    r1:   # best_reward applies AbsorbingEnds
      task: {steps: 100000, best_reward: 1}
      algo: {huber_delta: 5}
      validation: {at: [0.6, 0.8, 0.9]}
    r2: &r2
      task: {steps: 200000, best_reward: 2}   # shorter runs do not always learn to keep the limits
      algo: {huber_delta: 5}
      validation:   # it flies close to the limits, so choose with care, and by the only rules that it is paid for
        at: [0.5, 0.6, 0.7, 0.8, 0.9]
        episodes: 100
        rules: [protection_area, min_altitude, max_altitude, min_airspeed, max_airspeed]
    paper: *r2
