# Four strategies on the bundled scenarios. It needs no key.
format_version: 1
agents: [Boulware, Linear, Conceder, NaiveTitForTat]
scenarios: [job-offer, supply-contract]
repeats: 1
seed: 1
n_steps: 6
