# Model-written, after the design of ACE (Shea et al. 2024). docs/studies/feedback.md says where it differs.
format_version: 1
running: {slug: coaching}
title: Two purchases
defaults:
  scenario: piano
  partner: seller
  protocol: free_talk
  n_steps: 10
  time_limit: 900
  starting_draft: empty
factors:
  - name: feedback
    levels: [{name: turns}, {name: whole}, {name: none}]
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a research study about negotiation. We record your offers, messages and answers. Please write
      nothing that identifies you.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You will buy two things, one after the other. Before each, you read your brief and make a plan. Then you
      chat with the seller. Either of you can write, name a price, accept or walk away at any time.
  - name: first
    kind: rounds
    title: The first purchase
    options: {answers_in_sight: true}
    items: &plan
      - {name: walk_away, kind: number, minimum: 0, text: "What is the most that you will pay, in dollars?"}
      - {name: target, kind: number, minimum: 0, text: "What price do you hope to get?"}
      - {name: opening, kind: number, minimum: 0, text: "What price will you open with?"}
  - name: on_turns
    kind: feedback
    title: Your feedback
    only_for: {feedback: [turns]}
  - name: on_the_whole
    kind: feedback
    title: Your feedback
    only_for: {feedback: [whole]}
    options: {comments_on_turns: false}
  - name: second
    kind: rounds
    title: The second purchase
    options: {answers_in_sight: true}
    changes: {scenario: kayak}
    items: *plan
  - name: closing
    kind: survey
    title: Looking back
    options: {matrix: true}
    items:
      - &agree
        name: improved
        kind: likert
        text: I negotiated better the second time.
        options: [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
        scale: learning
      - {<<: *agree, name: knows_how, text: I know what I would do differently next time.}
  - name: debrief
    kind: debrief
    title: About this study
    text: >
      Thank you. The sellers were a computer program. Some people got feedback on their turns, some on the whole,
      and some none. We study which helps most in the next negotiation.
materials:
  partner:
    seller: {name: A seller who talks, strategy: Linear, talks: true, delay: 1}
  scenario:
    piano:
      title: A second-hand piano
      story: A neighbour is moving abroad, and is selling an upright piano. Pianos like it fetch $2,200 to $3,800.
      roles:
        - name: Buyer
          brief: A shop has one just as good for **$3,400**. You gain every dollar by which you stay below that.
        - name: Seller
          brief: A dealer would give you **$2,400**. You gain every dollar by which you stay above that.
      domain: points
      terms:
        unit: $
        issues:
          - name: Price
            number: {low: 1500, high: 4200, step: 1, unit: $}
            points_each: [-1, 1]
            zero_at: [3400, 2400]
    kayak:
      title: A sea kayak
      story: A club is replacing its boats, and is selling a sea kayak. Boats like it fetch $1,100 to $2,700.
      roles:
        - name: Buyer
          brief: You can get one just as good for **$2,300**. You gain every dollar by which you stay below that.
        - name: Seller
          brief: A member would give you **$1,300**. You gain every dollar by which you stay above that.
      domain: points
      terms:
        unit: $
        issues:
          - name: Price
            number: {low: 400, high: 3100, step: 1, unit: $}
            points_each: [-1, 1]
            zero_at: [2300, 1300]
