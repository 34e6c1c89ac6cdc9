# @package _global_
defaults:
  - multitask

task:
  name: heading
  env_id: RNP/Heading-v0
