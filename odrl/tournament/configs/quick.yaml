# Bambon against itself and the eight baselines, in both roles, on five scenarios of each corpus.
version: 1
reading: strict
corpora: [far_wide, far_narrow, close_narrow, far_narrow_asym, full_infeasible]
scenarios: 5
agents: [Bambon]
rivals: [Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
