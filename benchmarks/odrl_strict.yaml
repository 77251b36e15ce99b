# Parley's Bambon in the strict reading, with and without learning.
version: 1
reading: strict
seed: 2027
scenarios: 20
agents:
  - Bambon
  - {name: No learning, strategy: Bambon, parameters: {lr: 0}}
rivals: [Boulware, Conceder, Linear, NaiveTFT, CAB, WAB, MiCRO, Tough]
