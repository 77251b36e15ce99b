version: 1
slug: engine_order
title: An airline reopens its engine order
provenance: Model-written. The firms are invented.
background: >-
  Two years ago Meridale Air ordered 80 engines from Torvane Aero for a new fleet. Since then its long-haul
  traffic has fallen by a quarter, and the first engines delivered have needed repair twice as often as promised.
  Meridale has stopped its advance payments, and Torvane has sent a notice of default. Each firm has brought three
  executives, and all six must sign any new terms. Otherwise the dispute goes to arbitration, which would take
  about two years.
topics:
  - id: quantity
    name: Quantity
    description: How many engines remain on order.
    options:
      q40: 40 engines
      q50: 50 engines
      q60: 60 engines
      q70: 70 engines
      q80: all 80 engines
  - id: delivery
    name: Delivery
    description: When they arrive.
    options:
      on_time: as first agreed
      one_year: one year later
      three_years: three years later
  - id: guarantee
    name: Guarantee
    description: What Torvane owes when an engine fails early.
    options:
      standard: parts only
      labour: parts and labour
      spares: parts, labour and a spare engine
      full: all that, and lost ticket revenue
  - id: servicing
    name: Servicing
    description: Who overhauls the engines.
    options:
      airline: Meridale's own workshop
      joint: a jointly owned workshop
      five: Torvane, for five years
      fifteen: Torvane, for fifteen years
parties:
  - id: air_finance
    name: Meridale Finance
    role: The airline's chief financial officer.
    brief: >-
      You will breach a loan condition next summer unless payments shrink or move, and Torvane must not find out.
      Fewer engines and later delivery both help. Handing servicing to Torvane would spare you the cost of new
      tooling, although your own engineering chief would see it as betrayal.
    points:
      quantity: {q40: 46, q50: 37, q60: 27, q70: 13, q80: 0}
      delivery: {on_time: 0, one_year: 20, three_years: 32}
      guarantee: {standard: 0, labour: 4, spares: 7, full: 12}
      servicing: {airline: 0, joint: 5, five: 8, fifteen: 10}
    walk_away: 42
  - id: air_operations
    name: Meridale Operations
    role: Plans the airline's fleet and timetable.
    brief: >-
      Engine faults cancelled 140 flights last summer, and you took the blame. A spare engine on site would have
      saved nearly all of them. Your old aircraft must retire within two years, so a long delay leaves you short.
      You think that traffic will return and that Finance is cutting too deep.
    points:
      quantity: {q40: 0, q50: 11, q60: 20, q70: 16, q80: 7}
      delivery: {on_time: 26, one_year: 20, three_years: 0}
      guarantee: {standard: 0, labour: 9, spares: 38, full: 46}
      servicing: {airline: 8, joint: 7, five: 3, fifteen: 0}
    walk_away: 46
  - id: air_engineering
    name: Meridale Engineering
    role: Runs the airline's workshop and its 700 mechanics.
    brief: >-
      If overhauls go to Torvane, half of your mechanics go too. You warned of cracking turbine blades a year ago,
      and Torvane's engineers blamed your staff; you want that taken back. Later engines should have the improved
      blade. A joint workshop would do, and could win work from other airlines.
    points:
      quantity: {q40: 8, q50: 6, q60: 4, q70: 2, q80: 0}
      delivery: {on_time: 0, one_year: 11, three_years: 16}
      guarantee: {standard: 0, labour: 14, spares: 19, full: 22}
      servicing: {airline: 54, joint: 40, five: 15, fifteen: 0}
    walk_away: 40
  - id: maker_sales
    name: Torvane Sales
    role: Won the original order, and manages the account.
    brief: >-
      Two other airlines are waiting to see how far Meridale gets before they cut their own orders. The headline
      number is what they and the press will see, so defend it, and pay with guarantees if you must. Your bonus is
      reclaimed on a sliding scale for each cancelled engine. You did oversell the engine's reliability.
    points:
      quantity: {q40: 0, q50: 16, q60: 36, q70: 50, q80: 62}
      delivery: {on_time: 14, one_year: 10, three_years: 0}
      guarantee: {standard: 8, labour: 7, spares: 5, full: 0}
      servicing: {airline: 0, joint: 8, five: 11, fifteen: 16}
    walk_away: 42
  - id: maker_factory
    name: Torvane Production
    role: Runs the factory and the engine's development.
    brief: >-
      The blade fault is real, and the fix needs another ten months. You cannot say so while arbitration looms, but
      a year's delay would be a gift. Three years would idle the line and scatter your skilled staff. Spare engines
      come out of your output, and paying for lost tickets would come out of your budget.
    points:
      quantity: {q40: 0, q50: 9, q60: 18, q70: 24, q80: 28}
      delivery: {on_time: 22, one_year: 40, three_years: 0}
      guarantee: {standard: 26, labour: 21, spares: 10, full: 0}
      servicing: {airline: 0, joint: 4, five: 5, fifteen: 6}
    walk_away: 46
  - id: maker_finance
    name: Torvane Finance
    role: The engine maker's chief financial officer.
    brief: >-
      Torvane sells each engine at a small loss and earns it back on servicing, so the quantity matters much less
      to you than to Sales. A long servicing contract is the prize. Your auditors would make you book an open-ended
      promise on lost revenue at once. You regard the stopped payments as blackmail.
    points:
      quantity: {q40: 0, q50: 4, q60: 7, q70: 9, q80: 10}
      delivery: {on_time: 14, one_year: 9, three_years: 0}
      guarantee: {standard: 32, labour: 27, spares: 19, full: 0}
      servicing: {airline: 0, joint: 22, five: 27, fifteen: 44}
    walk_away: 44
