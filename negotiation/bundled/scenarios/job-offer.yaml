# Model-written. Weights and scores are pairs, in the order of the roles.
format_version: 1
title: A job offer
summary: Settle pay, remote work, holiday and a start date for a new analyst.
story: |
  A logistics company wants to hire a data analyst. The interviews went well, and only the terms are left.
roles:
  - name: Candidate
    reserved_value: 0.35
    brief: |
      You live ninety minutes from the office, so **working from home matters most**, followed by pay.
      A late start would be pleasant, but you could begin soon if you had to.

      You have a dull but acceptable offer from elsewhere. If you do not agree here, you will take it.
  - name: Employer
    reserved_value: 0.35
    brief: |
      Your team is behind on a project, so **an early start matters most**, followed by the budget.
      You would like to see people in the office, though the team copes well without.

      Your second choice is weaker but available. If you do not agree here, you will hire them.
terms:
  issues:
    - name: Salary
      weights: [0.3, 0.3]
      options:
        - {label: "$60,000", scores: [0, 1]}
        - {label: "$65,000", scores: [0.3, 0.8]}
        - {label: "$70,000", scores: [0.6, 0.6]}
        - {label: "$75,000", scores: [0.8, 0.3]}
        - {label: "$80,000", scores: [1, 0]}
    - name: Days at home
      weights: [0.4, 0.1]
      options:
        - {label: None, scores: [0, 1]}
        - {label: 1 a week, scores: [0.3, 0.8]}
        - {label: 2 a week, scores: [0.6, 0.6]}
        - {label: 3 a week, scores: [0.85, 0.3]}
        - {label: 4 a week, scores: [1, 0]}
    - name: Holiday
      weights: [0.2, 0.2]
      options:
        - {label: 20 days, scores: [0, 1]}
        - {label: 25 days, scores: [0.6, 0.65]}
        - {label: 30 days, scores: [1, 0]}
    - name: Start
      weights: [0.1, 0.4]
      options:
        - {label: In 2 weeks, scores: [0, 1]}
        - {label: In 1 month, scores: [0.4, 0.7]}
        - {label: In 2 months, scores: [0.7, 0.3]}
        - {label: In 3 months, scores: [1, 0]}
