# Every ordered pairing of nine agents, on all 540 scenarios.
version: 1
reading: strict
corpora: [far_wide, far_narrow, close_narrow, far_narrow_asym, full_infeasible]
agents: [Bambon, Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
steps: 50
reserved_value: 0.35
penalty: 0
