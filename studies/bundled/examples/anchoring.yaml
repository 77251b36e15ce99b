# Model-written, after Galinsky and Mussweiler 2001. docs/studies/examples.md says where it differs.
format_version: 1
running: {slug: anchoring}
title: Buying a van
defaults:
  scenario: van
  partner: high-opening
  n_steps: 8
  starting_draft: empty
  # A table of payoffs, or a best deal, would be an anchor too.
  hides_option_points: true
  hides_total: true
  tools: [scenario]
factors:
  - name: opener
    levels:
      - {name: participant, changes: {first_mover: participant}}
      - {name: counterpart, changes: {first_mover: partner}}
  - name: opening
    levels:
      - {name: high, changes: {partner: high-opening}}
      - {name: moderate, changes: {partner: moderate-opening}}
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a research study about negotiation. We record your offers, messages and answers, and when you
      made them. Please write nothing that identifies you.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You and a seller take turns to name a price. On your turn, you can accept their price, name your own, or
      walk away. The less you pay, the better you do.
  - name: negotiation
    kind: rounds
    title: At the seller's yard
  - name: afterwards
    kind: survey
    title: About that purchase
    timing: after_each_round
    items:
      - name: satisfied
        kind: likert
        text: How satisfied are you with the result?
        options: [Very dissatisfied, Dissatisfied, Neither, Satisfied, Very satisfied]
        scale: satisfaction
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Thank you. The seller was a computer program, whose first price differed between participants.
      We study how a first offer pulls the final price toward itself.
materials:
  partner:
    high-opening:
      name: A seller who opens high
      strategy: Linear
      offers: [{Price: 29000}]
      messages: ["It runs well and has new tyres. This is my price."]
      accepts: next_offer
      delay: 2
      delay_spread: 3
    moderate-opening:
      name: A seller who opens moderately
      strategy: Linear
      offers: [{Price: 24000}]
      messages: ["It runs well and has new tyres. This is my price."]
      accepts: next_offer
      delay: 2
      delay_spread: 3
  scenario:
    van:
      title: A used van
      story: A florist needs a refrigerated van, and a baker who is retiring has one to sell.
      roles:
        - name: Buyer
          brief: >
            A dealer will sell you a van just like it for **$25,000**, so that is your limit.
            You gain every dollar by which you stay below it.
        - name: Seller
          brief: >
            A dealer has offered you **$17,000** for the van, so that is your limit.
            You gain every dollar by which you stay above it.
      domain: points
      terms:
        unit: $
        issues:
          - name: Price
            number: {low: 0, high: 30000, step: 1, unit: $}
            points_each: [-1, 1]
            zero_at: [25000, 17000]
