# Bambon, bambon 2.0.5, the reference agents and each baseline, against the guarded field.
# `--steps` and `--deadline` give the other deadlines.
version: 1
reading: strict
seed: 2029
corpora: [far_wide, far_narrow, close_narrow, far_narrow_asym]
scenarios: 3
agents:
  - Bambon
  - Pushover
  - Oracle
  - {name: Peer, strategy: benchmarks.odrl_peer.Peer, veto: true, parameters: {hopeless_window: 0}}
  - Boulware+veto
  - Conceder+veto
  - Linear+veto
  - NaiveTFT+veto
  - CAB+veto
  - WAB+veto
  - MiCRO+veto
  - Tough+veto
rivals: [Boulware+veto, Conceder+veto, Linear+veto, NaiveTFT+veto, CAB+veto, WAB+veto, MiCRO+veto, Tough+veto]
