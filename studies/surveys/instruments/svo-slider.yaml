format_version: 1
title: Social value orientation (SVO) slider, the six primary items
citation: >-
  Murphy, R. O., Ackermann, K. A., & Handgraaf, M. J. J. (2011). Measuring social value orientation.
  Judgment and Decision Making, 6(8), 771–781.
note: The allocations are the paper's. The question is model-written, so add the paper's instructions to the step.
each: {kind: allocation, scale: svo, text: Which division between you and another person do you prefer?}
items:
  - {name: svo_1, options: [85/85, 85/76, 85/68, 85/59, 85/50, 85/41, 85/33, 85/24, 85/15]}
  - {name: svo_2, options: [85/15, 87/19, 89/24, 91/28, 93/33, 94/37, 96/41, 98/46, 100/50]}
  - {name: svo_3, options: [50/100, 54/98, 59/96, 63/94, 68/93, 72/91, 76/89, 81/87, 85/85]}
  - {name: svo_4, options: [50/100, 54/89, 59/79, 63/68, 68/58, 72/47, 76/36, 81/26, 85/15]}
  - {name: svo_5, options: [100/50, 94/56, 88/63, 81/69, 75/75, 69/81, 63/88, 56/94, 50/100]}
  - {name: svo_6, options: [100/50, 98/54, 96/59, 94/63, 93/68, 91/72, 89/76, 87/81, 85/85]}
