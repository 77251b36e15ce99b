version: 1
slug: hospital_management
title: A hospital chooses how it is run
provenance: Model-written. The hospital is invented.
background: >-
  Calder Vale General has lost money for three years, and one nurse in five left last year. Consultants have
  advised it to replace its separate medical, nursing and administrative hierarchies with units built around
  groups of patients, each with its own budget. The report leaked before staff were told, and the senior doctors
  passed a vote of no confidence in it. The regional health authority will send in its own managers unless these
  five leaders present a joint plan.
topics:
  - id: leadership
    name: Unit leadership
    description: Who heads each unit.
    options:
      doctor: a doctor
      manager: a professional manager
      pair: a doctor and a nurse jointly
      open: the best applicant of any profession
  - id: budgets
    name: Budgets
    description: How much money the units control.
    options:
      central: all budgets stay central
      supplies: units control supplies only
      full: units control staff and supplies
  - id: savings
    name: Savings
    description: Where the first savings come from.
    options:
      ward: close one ward
      office: cut office posts
      fees: cap doctors' extra fees
      spread: 3% from every budget
  - id: rollout
    name: Rollout
    description: How fast the change comes.
    options:
      now: the whole hospital this year
      phased: in phases over two years
      pilot: a pilot in two units
      study: another year of study
parties:
  - id: chief
    name: Chief Executive
    role: Commissioned the consultants' report.
    brief: >-
      The authority has told you privately that it will accept a phased plan, but that more study means your
      dismissal. You need visible change, and units that answer for their own spending. You care less about who
      leads them than your speeches suggest. Closing a ward would bring protesters to the door.
    points:
      leadership: {doctor: 0, manager: 16, pair: 9, open: 13}
      budgets: {central: 0, supplies: 14, full: 28}
      savings: {ward: 0, office: 5, fees: 12, spread: 14}
      rollout: {now: 42, phased: 33, pilot: 16, study: 0}
    walk_away: 44
  - id: doctors
    name: Chair of the Medical Staff
    role: Elected by the senior doctors.
    brief: >-
      You learned of the plan from a newspaper and are still angry. Your colleagues will not report to someone who
      has never treated a patient, and a cap on fees would end your time as chair. You would welcome control of
      budgets if doctors had a hand in leading. Delay suits you, but outside managers would be worse.
    points:
      leadership: {doctor: 40, manager: 0, pair: 26, open: 9}
      budgets: {central: 0, supplies: 8, full: 12}
      savings: {ward: 18, office: 28, fees: 0, spread: 16}
      rollout: {now: 0, phased: 7, pilot: 15, study: 20}
    walk_away: 47
  - id: nursing
    name: Director of Nursing
    role: Leads the hospital's 900 nurses.
    brief: >-
      Exit interviews say that nurses leave because nobody listens, and several name the same two surgeons. Nurses
      must be able to lead. If units control staffing, you lose the pool that covers night shifts, and much of your
      own job. Closing a ward would crowd the others. The union will ballot for a strike if you come back with nothing.
    points:
      leadership: {doctor: 0, manager: 12, pair: 42, open: 32}
      budgets: {central: 24, supplies: 19, full: 0}
      savings: {ward: 0, office: 18, fees: 24, spread: 9}
      rollout: {now: 3, phased: 10, pilot: 8, study: 0}
    walk_away: 46
  - id: finance
    name: Finance Director
    role: Runs the accounts and the administrative offices.
    brief: >-
      Cash runs out in fourteen months, sooner than the published forecast says. Only closing a ward or capping
      fees saves much for certain. Your accounting software cannot yet produce staff costs by unit, and you would
      rather not confess it. The office posts under threat are your own people's.
    points:
      leadership: {doctor: 0, manager: 16, pair: 4, open: 10}
      budgets: {central: 24, supplies: 19, full: 0}
      savings: {ward: 40, office: 0, fees: 33, spread: 22}
      rollout: {now: 20, phased: 16, pilot: 6, study: 0}
    walk_away: 42
  - id: trustee
    name: Community Trustee
    role: Represents the town on the hospital's board.
    brief: >-
      The ward marked for closure is the only one for elderly patients within forty miles, and you promised a
      public meeting that it would stay. A hurried reorganisation at a nearby hospital harmed patients, so you want
      this one tried first. You are tired of the professions' quarrel over rank.
    points:
      leadership: {doctor: 6, manager: 0, pair: 11, open: 16}
      budgets: {central: 0, supplies: 5, full: 8}
      savings: {ward: 0, office: 48, fees: 42, spread: 28}
      rollout: {now: 0, phased: 17, pilot: 28, study: 12}
    walk_away: 46
