# Model-written. A study that is added in the admin begins with these steps.
format_version: 1
title: A new study
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a research study about negotiation. You will read some instructions, negotiate, and answer a
      few questions.


      We record your offers, messages and answers, and when you made them. If the study uses an AI model,
      what you type may be sent to that model's provider, so please include nothing that identifies you.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You and a partner take turns to make offers. An offer names one option for every issue.


      On your turn, you can **accept** the last offer, **send an offer** of your own, or **end** the negotiation.


      Each offer is worth some **points** to you, which your partner cannot see. If there is no deal, you get
      a fixed number of points, which is shown while you negotiate. Try to get as many points as you can.
  - name: check
    kind: comprehension
    title: Check your understanding
    items:
      - name: no_deal
        kind: single
        text: What do you get if there is no deal?
        options: [Nothing, A fixed number of points, The points of my last offer]
        correct: [A fixed number of points]
  - name: practice
    kind: practice
    title: Practice
    changes: {n_steps: 3}
  - name: negotiation
    kind: rounds
    title: Negotiation
    options: {rounds: 2}
  - name: after_round
    kind: survey
    title: About that round
    timing: after_each_round
    items:
      - name: satisfied
        kind: likert
        text: I am satisfied with how this round ended.
        options: [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: satisfaction
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Thank you. Your partner was a computer program. We are studying how people negotiate in different settings.
