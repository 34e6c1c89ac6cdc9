defaults:
  - sac

name: tqc
class: sb3_contrib:TQC
actions: continuous
