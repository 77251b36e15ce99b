format_version: 1
title: NASA Task Load Index, unweighted
citation: >-
  Hart, S. G., & Staveland, L. E. (1988). Development of NASA-TLX (Task Load Index): Results of empirical and
  theoretical research. Advances in Psychology, 52, 139–183.
note: Structure and scoring only. Fill in each question and the labels of its ends. Performance runs from good to poor.
each: {kind: slider, scale: task_load, minimum: 0, maximum: 100}
items:
  - {name: tlx_mental}
  - {name: tlx_physical}
  - {name: tlx_temporal}
  - {name: tlx_performance}
  - {name: tlx_effort}
  - {name: tlx_frustration}
