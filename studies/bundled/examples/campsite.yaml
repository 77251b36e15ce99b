# Model-written, after the design of CaSiNo (Chawla et al. 2021). docs/studies/examples.md says where it differs.
format_version: 1
running: {slug: campsite}
title: Sharing supplies at a campsite
defaults:
  scenario: campsite
  partner: camper
  protocol: free_talk
  least_messages: 10
  n_steps: null
  time_limit: 900
  starting_draft: empty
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
      You will chat with another camper about how to share some spare supplies. Either of you can write or
      make an offer at any time. After ten messages, an offer can be accepted.


      Each package that you get is worth points to you. The other camper cannot see your points, and theirs
      may differ. If either of you walks away, you each get 5 points.
  - name: lobby
    kind: lobby
    title: Finding your neighbour
    options: {size: 2, wait_seconds: 120, when_unmatched: agents}
  - name: talk
    kind: pair
    title: At the campsite
    options: {ready_seconds: 420, answers_in_sight: true}
    items:
      - {name: reason_high, kind: text, text: "Why might you need the supply that is worth 5 points most?"}
      - {name: reason_medium, kind: text, text: "Why might you want the one that is worth 4 points?"}
      - {name: reason_low, kind: text, text: "Why might the one that is worth 3 points matter least?"}
  - name: afterwards
    kind: survey
    title: About that talk
    timing: after_each_round
    items:
      - name: satisfied
        kind: likert
        text: How satisfied are you with the result?
        options: [Very dissatisfied, Dissatisfied, Neither, Satisfied, Very satisfied]
        scale: satisfaction
      - name: liked
        kind: likert
        text: How do you feel about the other camper?
        options: [Dislike a lot, Dislike, Neither, Like, Like a lot]
        scale: liking
  - name: debrief
    kind: debrief
    title: About this study
    text: Thank you. We study how people explain their needs, and whether that helps them to find good trades.
materials:
  partner:
    camper: {name: A camper who talks, strategy: Linear, talks: true, delay: 1, delay_spread: 2}
  scenario:
    campsite:
      title: Spare supplies
      story: >
        A group has left the campsite early, and its supplies behind: three packages each of food, water and
        firewood. You and the camper on the next pitch may share them.
      roles:
        - name: Lakeside
          no_deal_points: 5
          brief: >
            You camp by the lake. A package of **food** is worth {Lakeside: Food} points to you, one of
            **water** {Lakeside: Water}, and one of **firewood** {Lakeside: Firewood}. With no deal you get 5.
        - name: Hillside
          no_deal_points: 5
          brief: >
            You camp on the hill. A package of **food** is worth {Hillside: Food} points to you, one of
            **water** {Hillside: Water}, and one of **firewood** {Hillside: Firewood}. With no deal you get 5.
      domain: points
      pool_generator: shuffled_priorities
      terms:
        issues:
          - {name: Food, divide: 3, points_each: [5, 3]}
          - {name: Water, divide: 3, points_each: [4, 4]}
          - {name: Firewood, divide: 3, points_each: [3, 5]}
