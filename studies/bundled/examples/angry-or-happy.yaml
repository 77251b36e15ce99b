# Model-written, after Van Kleef, De Dreu and Manstead 2004. docs/studies/examples.md says where it differs.
format_version: 1
running: {slug: angry-or-happy}
title: Selling phones
defaults:
  scenario: phones
  partner: buyer
  first_mover: partner
  n_steps: 6
  time_limit: 900
  starting_draft: empty
  hides_steps: true
  hides_no_deal: true
factors:
  # A line for each of the buyer's offers. Lines 2, 4 and 6 answer the demands of rounds 1, 3 and 5.
  - name: emotion
    levels:
      - name: angry
        changes:
          partner_lines: "\nWhat you ask makes me angry. Here is my answer.\n\nI am getting really annoyed with this. Here is my next offer.\n\nThis whole thing has me furious. Here is one more offer."
      - name: happy
        changes:
          partner_lines: "\nWhat you ask makes me glad. Here is my answer.\n\nI am getting really pleased with this. Here is my next offer.\n\nThis whole thing has me delighted. Here is one more offer."
      - name: neutral
        changes:
          partner_lines: "\nI have read what you ask. Here is my answer.\n\nI have looked at this again. Here is my next offer.\n\nI have gone over the whole thing. Here is one more offer."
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
      You will sell a batch of phones. The buyer makes an offer on the price, the warranty and the service,
      and you accept it or answer with your own.


      Each option is worth points to you. The talks end when you agree, or when the buyer runs out of time.
      With no deal you get no points.
  - name: negotiation
    kind: rounds
    title: The sale
  - name: afterwards
    kind: survey
    title: About the buyer
    timing: after_each_round
    items:
      - name: seemed_angry
        kind: likert
        text: The buyer seemed angry.
        options: [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: anger
      - name: seemed_happy
        kind: likert
        text: The buyer seemed happy.
        options: [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: happiness
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Thank you. The buyer was a computer program. Its offers and its feelings were written in advance, and
      had nothing to do with you. We study whether people give way more to somebody who sounds angry.
materials:
  partner:
    buyer:
      name: A scripted buyer
      strategy: Script
      accepts: next_offer
      delay: 3
      delay_spread: 3
      typing_speed: 15
      offers:
        - {Price: "$115", Warranty: 7 months, Service: 8 months}
        - {Price: "$115", Warranty: 7 months, Service: 7 months}
        - {Price: "$115", Warranty: 6 months, Service: 7 months}
        - {Price: "$120", Warranty: 6 months, Service: 7 months}
        - {Price: "$120", Warranty: 6 months, Service: 6 months}
        - {Price: "$125", Warranty: 6 months, Service: 6 months}
  scenario:
    phones:
      title: A batch of phones
      story: A wholesaler and a chain of shops must settle the price of a phone, its warranty and its free service.
      roles:
        - name: Seller
          brief: You are the wholesaler. A high price matters most to you, then a short service, then a short warranty.
        - name: Buyer
          brief: You buy for the shops, and want a low price, a long warranty and a long service.
      domain: points
      terms:
        issues:
          - name: Price
            options:
              - {label: "$150", points: [400, 0]}
              - {label: "$145", points: [350, 50]}
              - {label: "$140", points: [300, 100]}
              - {label: "$135", points: [250, 150]}
              - {label: "$130", points: [200, 200]}
              - {label: "$125", points: [150, 250]}
              - {label: "$120", points: [100, 300]}
              - {label: "$115", points: [50, 350]}
              - {label: "$110", points: [0, 400]}
          - name: Warranty
            options:
              - {label: 1 month, points: [120, 0]}
              - {label: 2 months, points: [105, 15]}
              - {label: 3 months, points: [90, 30]}
              - {label: 4 months, points: [75, 45]}
              - {label: 5 months, points: [60, 60]}
              - {label: 6 months, points: [45, 75]}
              - {label: 7 months, points: [30, 90]}
              - {label: 8 months, points: [15, 105]}
              - {label: 9 months, points: [0, 120]}
          - name: Service
            options:
              - {label: 1 month, points: [240, 0]}
              - {label: 2 months, points: [210, 30]}
              - {label: 3 months, points: [180, 60]}
              - {label: 4 months, points: [150, 90]}
              - {label: 5 months, points: [120, 120]}
              - {label: 6 months, points: [90, 150]}
              - {label: 7 months, points: [60, 180]}
              - {label: 8 months, points: [30, 210]}
              - {label: 9 months, points: [0, 240]}
