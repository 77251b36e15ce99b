# Model-written. docs/examples/league.md explains it.
format_version: 1
running: {slug: league}
title: Meet three negotiators
defaults: {scenario: job-offer, n_steps: 6, first_mover: random, starting_draft: empty}
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a research study about negotiating with computer programs. We record your offers, messages and
      answers. Each program reads what you send it, so please write nothing that identifies you.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You will negotiate three times, each time with another program, and sometimes in the other role.
      Read your brief before each round, and try to get as many points as you can.
  - name: league
    kind: league
    title: Negotiation
    options:
      rounds: 3
      is_public: true
      partners:
        - {name: Boulware (talks), strategy: Boulware, talks: true}
        - {name: Linear (talks), strategy: Linear, talks: true}
        - {name: Conceder (talks), strategy: Conceder, talks: true}
        - {name: NaiveTitForTat (talks), strategy: NaiveTitForTat, talks: true}
        - {name: MiCRO (talks), strategy: MiCRO, talks: true}
  - name: rating
    kind: survey
    title: About that negotiator
    timing: after_each_round
    items:
      - name: again
        kind: likert
        text: I would be glad to negotiate with it again.
        options: &agreement [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: liking
      - {name: fair, kind: likert, text: It treated me fairly., options: *agreement, scale: liking}
  - name: debrief
    kind: debrief
    title: About this study
    text: Thank you. We rank the programs by their points, and by what people thought of them.
