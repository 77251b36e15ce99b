# Bambon and the two reference agents, against rivals that keep their own hard policies.
version: 1
reading: strict
corpora: [far_wide, far_narrow, close_narrow, far_narrow_asym, full_infeasible]
scenarios: 4
agents: [Bambon, Pushover, Oracle]
rivals: [Boulware+veto, Conceder+veto, Linear+veto, NaiveTFT+veto, CAB+veto, WAB+veto, MiCRO+veto, Tough+veto]
