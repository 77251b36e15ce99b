format_version: 1
running: {slug: faults, capacity: 2000}
title: Faults
# The cap is low enough that most who chat reach it.
rules: {seed: 1, participant_max_tokens: 30000}
# With no clock, nothing but Parley's recovery can end a round that is stuck.
defaults: {scenario: job-offer, n_steps: 6, time_limit: null, assistant: helper, assistant_starts_on: true}
factors:
  - name: rival
    levels:
      - {name: firm, changes: {partner: firm}}
      - {name: model, changes: {partner: model}}
      - {name: outside, changes: {partner: outside}}
      - {name: talk, changes: {partner: firm, protocol: free_talk}}
  - name: group
    levels: [{name: pair}, {name: room}]
steps:
  - {name: consent, kind: consent, title: Consent, text: "May we?"}
  - {name: bonus, kind: bonus, title: Bonus, options: {floor_cents: 30}}
  - {name: rounds, kind: rounds, title: Round, options: {rounds: 1}}
  - {name: lobby, kind: lobby, title: Lobby, options: {size: 2, wait_seconds: 6, when_unmatched: agents}}
  - name: pair
    kind: pair
    title: Pair
    only_for: {group: [pair]}
    changes: {time_limit: 3600, partner: firm, protocol: alternating}
    options: {rounds: 1}
  - name: room
    kind: room
    title: Room
    only_for: {group: [room]}
    options:
      design_name: Room
      room:
        duration_seconds: 3600
        pace_seconds: 1
        scenario:
          slug: lunch
          title: Lunch
          topics: [{id: place, name: Place, options: {park: Park, hall: Hall}}]
          parties:
            - &party {id: first, name: First, brief: Eat., points: {place: {park: 10, hall: 0}}, walk_away: 1}
            - {<<: *party, id: second, name: Second}
  - {name: closing, kind: survey, title: Closing, items: [{name: remarks, kind: text, text: "Any remarks?"}]}
materials:
  partner:
    firm: {name: Boulware, strategy: Boulware}
    model: {name: Model, strategy: LLM, model: Fake, prompt: Negotiate.}
    outside: {name: Outside, strategy: "Outside agent", agent: {name: outsider}}
  assistant:
    helper: {name: Helper, model: Fake, warn_below_reserved: false}
