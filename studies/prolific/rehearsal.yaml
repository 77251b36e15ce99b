# Model-written. A short study with each thing that matters to paying: consent, a check and a bonus.
format_version: 1
running: {slug: rehearsal, capacity: 5}
title: A short negotiation
defaults: {scenario: job-offer, partner: conceder, n_steps: 4}
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: This is a rehearsal. Agree to go on, or decline to see what such a participant meets.
  - name: bonus
    kind: bonus
    title: Your bonus
    options: {cents_per_100_points: 200, floor_cents: 30, cap_cents: 150}
  - name: check
    kind: comprehension
    title: Check your understanding
    items:
      - name: floor
        kind: single
        text: What is your bonus if you finish with no deal?
        options: [Nothing, 30 pence, One pound]
        correct: [30 pence]
  - {name: negotiation, kind: rounds, title: Negotiation}
materials:
  partner:
    conceder: {name: Conceder, strategy: Conceder}
