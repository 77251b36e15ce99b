# Bambon with and without learning.
version: 1
reading: strict
corpora: [far_wide, far_narrow, close_narrow, far_narrow_asym, full_infeasible]
scenarios: 10
agents:
  - Bambon
  - {name: No learning, strategy: Bambon, parameters: {lr: 0}}
rivals: [Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
