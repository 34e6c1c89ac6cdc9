defaults:
  - sac

name: tqc
