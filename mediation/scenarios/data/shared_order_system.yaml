version: 1
slug: shared_order_system
title: Four divisions plan one order system
provenance: Model-written. The firm is invented.
background: >-
  Brandell Group grew by buying firms, and its four divisions still take orders on four separate systems.
  Customers who buy from several get several invoices, and the largest has threatened to leave over it. The chief
  executive has set aside part of the cost of one shared system, provided that the division heads agree on a plan
  today. Otherwise the money goes back to shareholders. An earlier attempt collapsed three years ago, and each
  division blames another.
topics:
  - id: platform
    name: Platform
    description: What the shared system is built on.
    options:
      extend: extend Industrial's system
      buy: buy a standard cloud product
      build: build a new one in-house
  - id: cost
    name: Cost split
    description: How the divisions share the remaining cost.
    options:
      equal: equal shares
      revenue: by revenue
      orders: by number of orders
      savings: by savings achieved
  - id: schedule
    name: Schedule
    description: When the divisions move over.
    options:
      fast: all within nine months
      staged: one by one over two years
      slow: each when ready, within four years
  - id: control
    name: Control
    description: Who decides on later changes.
    options:
      central: the group's IT office
      council: a council with one vote each
      weighted: votes weighted by payment
parties:
  - id: industrial
    name: Industrial Division
    role: Earns half of the group's revenue from a few large orders.
    brief: >-
      You spent eleven million on your system and told the board that it would last fifteen years. Scrapping it
      would be embarrassing, though its two architects have just resigned. Above all, you will not subsidise the
      others through a split by revenue. You think that those who pay most should decide most.
    points:
      platform: {extend: 28, buy: 8, build: 0}
      cost: {equal: 32, revenue: 0, orders: 40, savings: 24}
      schedule: {fast: 0, staged: 9, slow: 12}
      control: {central: 4, council: 0, weighted: 20}
    walk_away: 38
  - id: retail
    name: Retail Division
    role: Handles four fifths of the group's orders, on thin margins.
    brief: >-
      Your system failed for six hours last December, and its supplier ends support in thirty months. You have
      told nobody, because it would weaken your hand. You need a replacement soon, and a proven one. Paying by the
      order would wipe out your profit. You believe that Industrial sank the last attempt.
    points:
      platform: {extend: 0, buy: 20, build: 7}
      cost: {equal: 24, revenue: 34, orders: 0, savings: 18}
      schedule: {fast: 38, staged: 24, slow: 0}
      control: {central: 8, council: 5, weighted: 0}
    walk_away: 48
  - id: services
    name: Services Division
    role: Sells maintenance contracts, and employs most of the group's programmers.
    brief: >-
      Thirty of your programmers have no project after June, and building in-house would keep them. Industrial's
      system cannot bill subscriptions at all. Your customers renew in one busy quarter, so a rushed move could
      lose a year's income. You expect to save little from any new system, which makes a split by savings cheap.
    points:
      platform: {extend: 0, buy: 18, build: 36}
      cost: {equal: 0, revenue: 9, orders: 14, savings: 20}
      schedule: {fast: 0, staged: 22, slow: 30}
      control: {central: 0, council: 14, weighted: 5}
    walk_away: 46
  - id: overseas
    name: Overseas Division
    role: The smallest and fastest-growing division, trading in nine countries.
    brief: >-
      Your requests for currencies and tax rules have sat in the IT office's queue for two years. Without an equal
      vote they will sit there for ever. An equal share of the cost would take a third of your budget. You have a
      quote for a small system of your own, so you can live without a deal.
    points:
      platform: {extend: 0, buy: 18, build: 10}
      cost: {equal: 0, revenue: 30, orders: 24, savings: 16}
      schedule: {fast: 12, staged: 7, slow: 0}
      control: {central: 12, council: 40, weighted: 0}
    walk_away: 42
