version: 1
slug: insurer_drug_contract
title: A health insurer buys a migraine drug
provenance: Model-written. The organisations and the drug are invented.
background: >-
  Larkfield Health insures 1.2 million people. Veltrix Pharma makes Nolvatane, a migraine injection that works
  better than the tablets on Larkfield's list and costs six times as much. Members have been appealing refusals
  in growing numbers, and a rival injection is expected in about two years. Larkfield's drug list for next year
  goes to print on Friday. Its finance office and its medical office must both sign, and they have not agreed on
  a common line.
topics:
  - id: listing
    name: Listing
    description: Whether Nolvatane is the only injection on the list.
    options:
      sole: sole listed injection
      shared: listed beside future rivals
  - id: access
    name: Access
    description: What a doctor must do before prescribing it.
    options:
      open: any doctor may prescribe
      step: after one tablet has failed
      review: specialist review of each case
  - id: discount
    name: Discount
    description: The reduction from the list price.
    options:
      d8: 8% off
      d14: 14% off
      d20: 20% off
      d26: 26% off
      d32: 32% off
  - id: refund
    name: Refund
    description: What Veltrix repays for patients who do not improve.
    options:
      none: no refund
      half: half the cost
      full: the full cost
  - id: term
    name: Term
    description: How long the contract binds both sides.
    options:
      short: two years
      long: four years
parties:
  - id: finance
    name: Larkfield Finance
    role: Holds the insurer's drug budget.
    brief: >-
      Drug spending ran 9% over plan last year, and the board has told you that a second overrun will cost you
      your post. The discount is the one number that they will read. You distrust refunds, because your claims
      system cannot track who improves. A short term would let you play the rival off against Veltrix, but you
      would sell that chance for money now. Do not let Veltrix learn that appeals already force you to pay list
      price for 400 members. You think that the medical office gives things away.
    points:
      listing: {sole: 0, shared: 6}
      access: {open: 0, step: 16, review: 22}
      discount: {d8: 0, d14: 13, d20: 26, d26: 39, d32: 52}
      refund: {none: 0, half: 4, full: 6}
      term: {short: 14, long: 0}
    walk_away: 50
  - id: medical
    name: Larkfield Medical Office
    role: Answers for members' care, and to the doctors in the network.
    brief: >-
      Your staff spend a day a week on migraine appeals, and two large neurology practices have privately
      threatened to leave the network if they get one more form. Easy access matters most. You also want
      Veltrix to stand behind its trial results with a refund, since the trial left out older patients. Being
      tied to one product worries you. Price is Finance's problem, and you resent that it set last year's list
      without asking you.
    points:
      listing: {sole: 0, shared: 18}
      access: {open: 40, step: 27, review: 0}
      discount: {d8: 0, d14: 2, d20: 4, d26: 6, d32: 8}
      refund: {none: 0, half: 18, full: 28}
      term: {short: 6, long: 0}
    walk_away: 48
  - id: maker
    name: Veltrix Pharma
    role: Makes Nolvatane.
    brief: >-
      You have heard that the rival may launch a year early, so a long contract is worth far more than you should
      admit. Deep discounts leak, and beyond 20% three other insurers can reopen their prices. Unpublished data
      show that four patients in five improve, which makes a refund cheaper than the buyers think. Specialist
      review has halved your sales wherever it was tried. You need this account to meet the year's target.
    points:
      listing: {sole: 14, shared: 0}
      access: {open: 20, step: 14, review: 0}
      discount: {d8: 34, d14: 28, d20: 21, d26: 9, d32: 0}
      refund: {none: 8, half: 5, full: 0}
      term: {short: 0, long: 24}
    walk_away: 50
