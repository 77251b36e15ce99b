# Model-written, questions included. They are no validated instrument.
format_version: 1
running: {slug: mediated-room, capacity: 1000}
title: Talks between three parties
rules:
  seed: 1
  completion_text: This was a demonstration, so there is no payment.
factors:
  - name: mediator
    levels: [{name: mediated}, {name: unmediated}]
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a demonstration of a group study, and takes about fifteen minutes. You will chat with two
      other parties to settle a contract, and answer a few questions. If too few people are here, computer
      programs play the other parties.


      The others in your group read what you write. It is stored on this site, and sent nowhere else.


      You can stop at any time, and the link at the foot of this page erases your words and answers.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      A **package** names one option for every topic, and gives each party points that only they can see.


      Talk in the chat, and put a package on the table when you like. There is a deal as soon as
      **everyone accepts the same package**. If time runs out first, you get your **walk-away value**.
  - name: lobby
    kind: lobby
    title: Finding your group
    options: {size: 3, wait_seconds: 60, when_unmatched: agents}
  - name: mediated_talks
    kind: room
    title: The talks
    only_for: {mediator: [mediated]}
    options:
      when_gone: agent
      design_name: Drug contract, mediated
      room: &room
        scenario: insurer_drug_contract
        mediator: social
        difficulty: easy
        duration_seconds: 600
        pace_seconds: 6
        replace_after_seconds: 120
  - name: unmediated_talks
    kind: room
    title: The talks
    only_for: {mediator: [unmediated]}
    options:
      when_gone: agent
      design_name: Drug contract, unmediated
      room: {<<: *room, mediator: none}
  - name: after_talks
    kind: survey
    title: About the talks
    items:
      - name: heard
        kind: likert
        text: The others took my concerns into account.
        options: &agreement [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: fair_process
      - name: circles
        kind: likert
        text: The talks went round in circles.
        options: *agreement
        scale: fair_process
        reverse: true
      - name: mediator_helped
        kind: likert
        text: The mediator helped us.
        options: *agreement
        only_for: {mediator: [mediated]}
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Half of the groups have a mediator, which follows a few fixed rules, and half have none. The study
      compares how often they agree, and how fair the talks feel.
