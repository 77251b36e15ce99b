format_version: 1
title: Trust in automated systems, 12 items
citation: >-
  Jian, J.-Y., Bisantz, A. M., & Drury, C. G. (2000). Foundations for an empirically determined scale of trust in
  automated systems. International Journal of Cognitive Ergonomics, 4(1), 53–71.
note: Structure and scoring only. Fill in each question and its anchors from the paper, and check the key there.
each: {kind: likert, scale: trust, options: ["1", "2", "3", "4", "5", "6", "7"]}
items:
  - {name: trust_1, reverse: true}
  - {name: trust_2, reverse: true}
  - {name: trust_3, reverse: true}
  - {name: trust_4, reverse: true}
  - {name: trust_5, reverse: true}
  - {name: trust_6}
  - {name: trust_7}
  - {name: trust_8}
  - {name: trust_9}
  - {name: trust_10}
  - {name: trust_11}
  - {name: trust_12}
