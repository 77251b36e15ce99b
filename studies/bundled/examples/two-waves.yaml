# Model-written, but for the allocations of the SVO slider. docs/studies/waves.md describes it.
# Its links lead nowhere: put your panel's own in their place.
format_version: 1
running: {slug: two-waves}
title: Two job negotiations, two days apart
rules:
  url_parameters: [course]
  redirects:
    done: "https://panel.example/webstudy_credit.aspx?experiment_id=2&credit_token=SECOND&survey_code={{id}}"
    no_consent: "https://panel.example/declined?survey_code={{id}}"
    timed_out: "https://panel.example/unfinished?survey_code={{id}}"
    withdrawn: "https://panel.example/withdrawn?survey_code={{id}}"
    turned_away: "https://panel.example/full?survey_code={{id}}"
defaults: {scenario: job-offer, partner: steady, n_steps: 6, starting_draft: empty}
factors:
  - name: partner
    levels:
      - {name: steady, changes: {partner: steady}}
      - {name: firm, changes: {partner: firm}}
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a research study about negotiation, in two parts that are two days apart. We record your offers,
      messages and answers, and the code that your panel gave you.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: values
    kind: survey
    title: Six divisions
    text: Imagine sharing points with somebody whom you will never meet. There are no right or wrong answers.
    items:
      - &svo
        name: svo_1
        kind: allocation
        scale: svo
        text: Which division between you and another person do you prefer?
        options: [85/85, 85/76, 85/68, 85/59, 85/50, 85/41, 85/33, 85/24, 85/15]
        citation: >-
          Murphy, R. O., Ackermann, K. A., & Handgraaf, M. J. J. (2011). Measuring social value orientation.
          Judgment and Decision Making, 6(8), 771–781.
      - {<<: *svo, name: svo_2, options: [85/15, 87/19, 89/24, 91/28, 93/33, 94/37, 96/41, 98/46, 100/50]}
      - {<<: *svo, name: svo_3, options: [50/100, 54/98, 59/96, 63/94, 68/93, 72/91, 76/89, 81/87, 85/85]}
      - {<<: *svo, name: svo_4, options: [50/100, 54/89, 59/79, 63/68, 68/58, 72/47, 76/36, 81/26, 85/15]}
      - {<<: *svo, name: svo_5, options: [100/50, 94/56, 88/63, 81/69, 75/75, 69/81, 63/88, 56/94, 50/100]}
      - {<<: *svo, name: svo_6, options: [100/50, 98/54, 96/59, 94/63, 93/68, 91/72, 89/76, 87/81, 85/85]}
  - name: first_round
    kind: rounds
    title: The first negotiation
    options: {answers_in_sight: true}
    items:
      - {name: aim, kind: number, text: "How many points, out of 100, do you hope for?", minimum: 0, maximum: 100}
  - name: feelings
    kind: survey
    title: About that negotiation
    options: {shuffle: true, matrix: true}
    items:
      - &agree
        name: content
        kind: likert
        text: I am content with the result.
        options: [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: satisfaction
      - {<<: *agree, name: fair, text: The other side treated me fairly.}
      - {<<: *agree, name: regret, text: I wish that I had held out for more., reverse: true}
  - name: pause
    kind: wave
    title: Between the two parts
    options:
      opens_after_hours: 48
      open_for_hours: 120
      redirect: "https://panel.example/webstudy_credit.aspx?experiment_id=1&credit_token=FIRST&survey_code={{id}}"
  - name: looking_back
    kind: survey
    title: Welcome back
    text: Last time you hoped for **{{answer.aim}}** points, and got **{{result.points}}**.
    items:
      - {<<: *agree, name: still_content, text: "Looking back, I am content with that result.", scale: hindsight}
      - {name: why_no_deal, kind: text, text: "Why do you think there was no deal?", show_if: result.agreed = 0}
  - name: second_round
    kind: rounds
    title: The second negotiation
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Thank you. Your partner was a computer program, which gave way steadily for some people and held firm for
      others. We study how a result looks after two days, and what people do the next time.
materials:
  partner:
    steady: {name: Linear (talks), strategy: Linear, talks: true}
    firm: {name: Boulware (talks), strategy: Boulware, talks: true}
