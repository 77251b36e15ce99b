# Bambon with one parameter changed at a time.
version: 1
reading: strict
corpora: [far_narrow, far_narrow_asym]
scenarios: 5
agents: [Bambon]
rivals: [Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
sweep:
  lr: [0, 0.1, 0.4, 1]
  inertia: [0, 0.4, 0.8]
  max_set_k: [1, 2, 3]
