# Model-written, after Deal or No Deal (Lewis et al. 2017). docs/studies/examples.md says where it differs.
format_version: 1
running: {slug: split-the-items}
title: Splitting a box of things
defaults:
  scenario: box
  partner: finder
  protocol: free_talk
  closing: private_entry
  n_steps: null
  time_limit: 300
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
      You and another person will split a few things. All of them together are worth 10 points to each of you,
      but each thing may be worth more to one of you than to the other.


      Chat until you agree. Then each of you **enters the deal in private**. If your entries match, you get the
      points of your share. If they differ, or there is no deal, you both get 0.
  - name: lobby
    kind: lobby
    title: Finding somebody
    options: {size: 2, wait_seconds: 120, when_unmatched: agents}
  - name: talk
    kind: pair
    title: Splitting the things
    options: {rounds: 2}
  - name: debrief
    kind: debrief
    title: About this study
    text: Thank you. We study how people find out in a chat what the other side wants.
materials:
  partner:
    finder: {name: A finder who talks, strategy: Linear, talks: true, delay: 1, delay_spread: 2}
  scenario:
    box:
      title: A box of things
      story: >
        Two of you found a box marked "free". Books: {Books: count}. Hats: {Hats: count}. Balls: {Balls: count}.
      roles:
        - name: Green
          brief: >
            To you, a book is worth {Green: Books}, a hat {Green: Hats} and a ball {Green: Balls}.
        - name: Orange
          brief: >
            To you, a book is worth {Orange: Books}, a hat {Orange: Hats} and a ball {Orange: Balls}.
      domain: points
      pool_generator: split_items
      terms:
        issues:
          - {name: Books, divide: 2, points_each: [1, 3]}
          - {name: Hats, divide: 2, points_each: [2, 1]}
          - {name: Balls, divide: 2, points_each: [2, 1]}
