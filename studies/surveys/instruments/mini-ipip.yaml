format_version: 1
title: Mini-IPIP, the Big Five in 20 items
citation: >-
  Donnellan, M. B., Oswald, F. L., Baird, B. M., & Lucas, R. E. (2006). The Mini-IPIP scales: Tiny-yet-effective
  measures of the Big Five factors of personality. Psychological Assessment, 18(2), 192–203.
note: The wording is that of the International Personality Item Pool, which is in the public domain.
each:
  kind: likert
  options: [Very inaccurate, Moderately inaccurate, Neither, Moderately accurate, Very accurate]
items:
  - {name: ipip_1, scale: extraversion, text: "Am the life of the party."}
  - {name: ipip_2, scale: agreeableness, text: "Sympathize with others' feelings."}
  - {name: ipip_3, scale: conscientiousness, text: "Get chores done right away."}
  - {name: ipip_4, scale: neuroticism, text: "Have frequent mood swings."}
  - {name: ipip_5, scale: imagination, text: "Have a vivid imagination."}
  - {name: ipip_6, scale: extraversion, reverse: true, text: "Don't talk a lot."}
  - {name: ipip_7, scale: agreeableness, reverse: true, text: "Am not interested in other people's problems."}
  - {name: ipip_8, scale: conscientiousness, reverse: true, text: "Often forget to put things back in their proper place."}
  - {name: ipip_9, scale: neuroticism, reverse: true, text: "Am relaxed most of the time."}
  - {name: ipip_10, scale: imagination, reverse: true, text: "Am not interested in abstract ideas."}
  - {name: ipip_11, scale: extraversion, text: "Talk to a lot of different people at parties."}
  - {name: ipip_12, scale: agreeableness, text: "Feel others' emotions."}
  - {name: ipip_13, scale: conscientiousness, text: "Like order."}
  - {name: ipip_14, scale: neuroticism, text: "Get upset easily."}
  - {name: ipip_15, scale: imagination, reverse: true, text: "Have difficulty understanding abstract ideas."}
  - {name: ipip_16, scale: extraversion, reverse: true, text: "Keep in the background."}
  - {name: ipip_17, scale: agreeableness, reverse: true, text: "Am not really interested in others."}
  - {name: ipip_18, scale: conscientiousness, reverse: true, text: "Make a mess of things."}
  - {name: ipip_19, scale: neuroticism, reverse: true, text: "Seldom feel blue."}
  - {name: ipip_20, scale: imagination, reverse: true, text: "Do not have a good imagination."}
