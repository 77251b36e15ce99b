# Model-written, questions included. They show what a survey can do, and are no validated instrument.
format_version: 1
running: {slug: demo, capacity: 1000}
title: Negotiating a job offer
rules:
  seed: 1
  completion_text: This was a demonstration, so there is no payment.
defaults: {scenario: job-offer, partner: linear, n_steps: 6}
factors:
  - name: support
    levels:
      - {name: alone, changes: {assistant: null}}
      - {name: coach, changes: {assistant: coach}}
  - name: partner
    levels:
      - {name: steady, changes: {partner: linear}}
      - {name: firm, changes: {partner: boulware}}
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a demonstration of a negotiation study, and takes about ten minutes. You will read some
      instructions, negotiate three times with a computer program, and answer a few questions.


      Your offers, messages and answers are stored on this site. Nothing is sent anywhere else.


      You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You and a partner take turns to make offers. An offer names one option for every issue.


      On your turn, you can **accept** the last offer, **send an offer** of your own, or **end** the negotiation.


      Each offer is worth some **points** to you, which your partner cannot see. If there is no deal, you get
      a fixed number of points, which is shown while you negotiate. Try to get as many points as you can.
  - name: about_the_coach
    kind: instructions
    title: Your assistant
    only_for: {support: [coach]}
    text: >
      You have an assistant, behind the chat button at the bottom of the page. You can ask it what to offer,
      or whether to accept. It can fill in an offer for you, but you decide what is sent.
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
    changes: {n_steps: 3, partner: linear}
  - name: negotiation
    kind: rounds
    title: Negotiation
    options: {rounds: 2}
    changes: {role: alternating}
  - name: after_round
    kind: survey
    title: About that round
    timing: after_each_round
    items:
      - name: satisfied
        kind: likert
        text: I am satisfied with how this round ended.
        options: &agreement [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: satisfaction
      - name: regret
        kind: likert
        text: I wish that I had handled this round differently.
        options: *agreement
        scale: satisfaction
        reverse: true
      - name: coach_helped
        kind: likert
        text: The assistant helped me in this round.
        options: *agreement
        only_for: {support: [coach]}
  - name: closing
    kind: survey
    title: Last questions
    items:
      - name: effort
        kind: slider
        text: How much effort did the negotiations take?
        minimum: 0
        maximum: 100
        options: [None at all, A great deal]
      - name: attention
        kind: attention
        text: To show that you are reading, please choose "Disagree".
        options: *agreement
        correct: [Disagree]
      - {name: comments, kind: text, text: "Is there anything that you would like to tell us?", required: false}
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Half of the participants have an assistant, which follows a few fixed rules. Half face a partner that
      gives way steadily, and half one that holds firm until late. The study compares what they achieve.
materials:
  partner:
    linear: {name: Linear (talks), strategy: Linear, talks: true}
    boulware: {name: Boulware (talks), strategy: Boulware, talks: true}
  assistant:
    coach: {name: Coach that only suggests, autonomy: suggest, on_action_requested: true}
