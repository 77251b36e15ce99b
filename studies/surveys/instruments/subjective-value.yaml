format_version: 1
title: Subjective Value Inventory (SVI), 16 items
citation: >-
  Curhan, J. R., Elfenbein, H. A., & Xu, H. (2006). What do people value when they negotiate? Mapping the domain
  of subjective value in negotiation. Journal of Personality and Social Psychology, 91(3), 493–512.
note: Structure and scoring only. Fill in each question and its anchors from the paper, and check the key there.
each: {kind: likert, options: ["1", "2", "3", "4", "5", "6", "7"]}
items:
  - {name: svi_1, scale: svi_outcome}
  - {name: svi_2, scale: svi_outcome}
  - {name: svi_3, scale: svi_outcome, reverse: true}
  - {name: svi_4, scale: svi_outcome}
  - {name: svi_5, scale: svi_self, reverse: true}
  - {name: svi_6, scale: svi_self}
  - {name: svi_7, scale: svi_self}
  - {name: svi_8, scale: svi_self}
  - {name: svi_9, scale: svi_process}
  - {name: svi_10, scale: svi_process}
  - {name: svi_11, scale: svi_process}
  - {name: svi_12, scale: svi_process}
  - {name: svi_13, scale: svi_relationship}
  - {name: svi_14, scale: svi_relationship}
  - {name: svi_15, scale: svi_relationship}
  - {name: svi_16, scale: svi_relationship}
