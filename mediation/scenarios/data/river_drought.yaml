version: 1
slug: river_drought
title: Six users share a river in drought
provenance: Model-written. The river and its users are invented.
background: >-
  The Ansel River is in its third dry year, and the reservoir at its head is 38% full. On present use it will be
  too low to release water by next autumn. Farms take two thirds of the flow under the oldest rights, the city of
  Port Merrow takes most of the rest, and salt water is creeping up the estuary. The basin authority will adopt
  any plan that all six users sign this week. Failing that, a court will ration the river, slowly and at
  everyone's expense.
topics:
  - id: cuts
    name: Cuts
    description: Who gives up water.
    options:
      seniority: newest rights are cut first
      equal: everyone cuts 20%
      farms: farms cut 30% and others 10%
      market: a 20% cut, with shares that can be sold
  - id: flow
    name: Estuary flow
    description: The share of normal flow that must reach the sea.
    options:
      none: no guaranteed flow
      low: 15% all year
      pulses: 15%, with pulses in the spawning season
      high: 35% all year
  - id: fund
    name: Relief fund
    description: Who pays for lost harvests and catches.
    options:
      none: no fund
      bills: a levy on city water bills
      power: a levy on the dam's electricity
parties:
  - id: orchards
    name: Upper Valley Orchards
    role: Grows almonds and cherries under the river's oldest rights.
    brief: >-
      A tree that dies takes seven years to replace, so you cannot simply skip a season. Your members expect you to
      defend seniority, but your lawyer gives it only even odds in court. If shares could be sold, you could afford
      to buy what you need. You resent being called wasteful by people with lawns.
    points:
      cuts: {seniority: 58, equal: 16, farms: 0, market: 40}
      flow: {none: 26, low: 17, pulses: 12, high: 0}
      fund: {none: 0, bills: 16, power: 14}
    walk_away: 47
  - id: growers
    name: Plains Growers
    role: Small farms that grow annual crops under newer rights.
    brief: >-
      Under seniority you would get nothing. A third of your members are behind on their loans, and many would
      gladly leave fields bare for a year if someone paid them, though none will say so aloud. A relief fund is
      essential. You fear that a market would let the orchards buy up the valley.
    points:
      cuts: {seniority: 0, equal: 40, farms: 12, market: 26}
      flow: {none: 18, low: 12, pulses: 8, high: 0}
      fund: {none: 0, bills: 42, power: 38}
    walk_away: 50
  - id: city
    name: Port Merrow Water
    role: Supplies 600,000 residents.
    brief: >-
      The mayor faces an election in May and has promised that bills will not rise. Your rights are the newest on
      the river. Engineers have warned you in confidence that salt will reach the city's intake unless some flow
      is kept in the estuary. Your pipes leak a fifth of what they carry, and you hope that nobody asks.
    points:
      cuts: {seniority: 0, equal: 20, farms: 48, market: 32}
      flow: {none: 0, low: 22, pulses: 20, high: 12}
      fund: {none: 30, bills: 0, power: 26}
    walk_away: 45
  - id: dam
    name: Ansel Hydro
    role: Runs the dam and sells its electricity.
    brief: >-
      Every forced release lowers the reservoir and your output with it. Short pulses could be timed for evening
      prices, so they hurt less than you let on. A levy on electricity would come straight out of profit. Your
      licence is up for renewal next year, and being seen to wreck the talks would be costly.
    points:
      cuts: {seniority: 0, equal: 14, farms: 20, market: 17}
      flow: {none: 44, low: 30, pulses: 28, high: 0}
      fund: {none: 36, bills: 33, power: 0}
    walk_away: 37
  - id: fishers
    name: Estuary Fishers
    role: Two hundred families who depend on the salmon run.
    brief: >-
      The run has failed twice, and a third failure could end it. What the fish need is water in the six spawning
      weeks; you ask for more because you have always been given less than was promised. Nobody consulted you when
      the dam was built, and you want its owner to pay at last.
    points:
      cuts: {seniority: 0, equal: 8, farms: 14, market: 6}
      flow: {none: 0, low: 14, pulses: 48, high: 56}
      fund: {none: 0, bills: 18, power: 30}
    walk_away: 43
  - id: wetlands
    name: Ansel Wetlands Trust
    role: Protects the marshes at the river's mouth.
    brief: >-
      The marsh needs steady water all year. You have threatened to sue under wildlife law, but have money for only
      a few months in court. A donor would fund the purchase of water for the marsh if shares could be sold. You
      dislike relief funds, which keep thirsty crops in a dry valley.
    points:
      cuts: {seniority: 0, equal: 12, farms: 30, market: 26}
      flow: {none: 0, low: 22, pulses: 32, high: 60}
      fund: {none: 10, bills: 4, power: 0}
    walk_away: 39
