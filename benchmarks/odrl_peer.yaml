# Parley's Bambon and bambon 2.0.5, each against itself and the eight baselines.
version: 1
reading: published
seed: 2027
scenarios: 10
agents:
  - Bambon
  - {name: Peer, strategy: benchmarks.odrl_peer.Peer}
  - {name: Peer (no withdrawal), strategy: benchmarks.odrl_peer.Peer, parameters: {hopeless_window: 0}}
rivals: [Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
