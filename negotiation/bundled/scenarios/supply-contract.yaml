# Model-written. Weights and scores are pairs, in the order of the roles.
format_version: 1
title: A supply contract
summary: A café chain and a roaster agree on price, deliveries, payment and term.
story: |
  A chain of twelve cafés needs a new supplier of roasted coffee. A regional roaster has passed the tasting,
  and the two now have to agree on a contract.
roles:
  - name: Café chain
    reserved_value: 0.4
    brief: |
      Your cafés have almost no storage, so **frequent deliveries** matter as much as **price**.
      You would rather pay late and not be tied down for long. Returnable tubs would save you waste fees.

      Without a deal, you stay with your present supplier, who is unreliable.
  - name: Roaster
    reserved_value: 0.35
    brief: |
      You are borrowing for a new roasting line, and the bank wants to see **a long contract**.
      Price comes next, then being paid promptly. Your van passes the cafés anyway, and returnable tubs
      cost you less than bags.

      Without a deal, you sell the same coffee to a wholesaler at a thin margin.
terms:
  issues:
    - name: Price per kilo
      weights: [0.3, 0.25]
      options:
        - {label: $14, scores: [1, 0]}
        - {label: $15, scores: [0.8, 0.28]}
        - {label: $16, scores: [0.5, 0.56]}
        - {label: $17, scores: [0.3, 0.8]}
        - {label: $18, scores: [0, 1]}
    - name: Deliveries
      weights: [0.3, 0.1]
      options:
        - {label: Monthly, scores: [0, 1]}
        - {label: Fortnightly, scores: [0.4, 0.8]}
        - {label: Weekly, scores: [0.8, 0.5]}
        - {label: Twice a week, scores: [1, 0]}
    - name: Payment
      weights: [0.2, 0.2]
      options:
        - {label: On delivery, scores: [0, 1]}
        - {label: After 30 days, scores: [0.6, 0.6]}
        - {label: After 60 days, scores: [1, 0]}
    - name: Term
      weights: [0.1, 0.35]
      options:
        - {label: 6 months, scores: [1, 0]}
        - {label: 1 year, scores: [0.8, 0.4]}
        - {label: 2 years, scores: [0.4, 0.8]}
        - {label: 3 years, scores: [0, 1]}
    - name: Packaging
      weights: [0.1, 0.1]
      options:
        - {label: Foil bags, scores: [0, 0.3]}
        - {label: Paper sacks, scores: [0.5, 0]}
        - {label: Returnable tubs, scores: [1, 1]}
