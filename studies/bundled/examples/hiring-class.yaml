# Model-written, with numbers of our own. docs/studies/classrooms.md describes it.
# Each job has two issues that divide a fixed sum, four that can be traded, and two on which the sides agree.
format_version: 1
running: {slug: hiring-class, capacity: 300}
title: Negotiating a job
rules: {idle_minutes: 180}
defaults:
  scenario: analyst
  partner: stand-in
  protocol: free_talk
  first_mover: random
  n_steps: null
  time_limit: 1200
  starting_draft: empty
steps:
  - name: consent
    kind: consent
    title: Taking part
    text: >
      This is a class exercise. We record your name, offers and messages. Your instructor may show each pair's
      result to the class.


      Taking part is your choice. You can stop at any time, and the link at the foot of this page erases your data.
  - name: instructions
    kind: instructions
    title: How it works
    text: >
      You will negotiate two jobs, each with another classmate: once as the candidate, and once as the employer.
      There are eight issues, and each option is worth some points to you. Some cost you points.


      Chat freely, and make an offer whenever you like. A deal needs an option for every issue.
  - name: first_pairs
    kind: lobby
    title: The first pairs
    options: &class {led_by_instructor: true, wait_seconds: 3600, when_unmatched: agents}
  - name: first
    kind: pair
    title: The first job
    options: &talk {ready_seconds: 600, grace_seconds: 300, when_gone: agent}
  - name: second_pairs
    kind: lobby
    title: The second pairs
    options: *class
  - name: second
    kind: pair
    title: The second job
    options: *talk
    changes: {scenario: engineer}
  - name: debrief
    kind: debrief
    title: Well done
    text: >
      You got **{{result.total_points}}** points in all. While the others finish, think about this: on which
      issues did you and the other side want the same, and which could you have traded?
materials:
  partner:
    stand-in: {name: A stand-in who talks, strategy: Linear, talks: true, delay: 1}
  scenario:
    analyst:
      title: A job as an analyst
      story: A software firm has chosen its new analyst. Only the terms are left.
      roles:
        - name: Candidate
          no_deal_points: 1800
          brief: >
            You want this job, on terms that suit you. Your table shows what each option is worth to you.
            Another offer that you hold is worth **1,800** points. Do not show your table to anybody.
        - name: Employer
          no_deal_points: 1800
          brief: >
            You want to hire this person, on terms that suit you. Your table shows what each option is worth to you.
            Your next best applicant is worth **1,800** points. Do not show your table to anybody.
      domain: points
      terms:
        issues:
          - name: Salary
            options:
              - {label: "$68,000", points: [-4500, 0]}
              - {label: "$72,000", points: [-3000, -1500]}
              - {label: "$76,000", points: [-1500, -3000]}
              - {label: "$80,000", points: [0, -4500]}
          - name: First day
            options:
              - {label: "In 2 weeks", points: [0, 2100]}
              - {label: "In 4 weeks", points: [700, 1400]}
              - {label: "In 6 weeks", points: [1400, 700]}
              - {label: "In 8 weeks", points: [2100, 0]}
          - name: Days at home
            options:
              - {label: "None", points: [0, 1200]}
              - {label: "1 a week", points: [1300, 800]}
              - {label: "2 a week", points: [2600, 400]}
              - {label: "3 a week", points: [3900, 0]}
          - name: Training budget
            options:
              - {label: "$500", points: [0, 900]}
              - {label: "$1,500", points: [900, 600]}
              - {label: "$2,500", points: [1800, 300]}
              - {label: "$3,500", points: [2700, 0]}
          - name: Holiday
            options:
              - {label: "20 days", points: [0, 3900]}
              - {label: "23 days", points: [400, 2600]}
              - {label: "26 days", points: [800, 1300]}
              - {label: "29 days", points: [1200, 0]}
          - name: Help with moving
            options:
              - {label: "None", points: [0, 2700]}
              - {label: "A third", points: [300, 1800]}
              - {label: "Two thirds", points: [600, 900]}
              - {label: "All of it", points: [900, 0]}
          - name: Office
            options:
              - {label: "Harbour", points: [1500, 1500]}
              - {label: "Old town", points: [1000, 1000]}
              - {label: "Campus", points: [500, 500]}
              - {label: "Airport", points: [0, 0]}
          - name: Team
            options:
              - {label: "Billing", points: [-600, -600]}
              - {label: "Search", points: [0, 0]}
              - {label: "Maps", points: [-1200, -1200]}
              - {label: "Support", points: [-1800, -1800]}
    engineer:
      title: A job as an engineer
      story: A bottling plant has chosen its new engineer. Only the terms are left.
      roles:
        - name: Candidate
          no_deal_points: 1800
          brief: >
            You want this job, on terms that suit you. Your table shows what each option is worth to you.
            Another offer that you hold is worth **1,800** points. Do not show your table to anybody.
        - name: Employer
          no_deal_points: 1800
          brief: >
            You want to hire this person, on terms that suit you. Your table shows what each option is worth to you.
            Your next best applicant is worth **1,800** points. Do not show your table to anybody.
      domain: points
      terms:
        issues:
          - name: Salary
            options:
              - {label: "$84,000", points: [-4500, 0]}
              - {label: "$88,000", points: [-3000, -1500]}
              - {label: "$92,000", points: [-1500, -3000]}
              - {label: "$96,000", points: [0, -4500]}
          - name: Probation
            options:
              - {label: "12 months", points: [0, 2100]}
              - {label: "9 months", points: [700, 1400]}
              - {label: "6 months", points: [1400, 700]}
              - {label: "3 months", points: [2100, 0]}
          - name: Signing bonus
            options:
              - {label: "None", points: [0, 3900]}
              - {label: "$2,000", points: [400, 2600]}
              - {label: "$4,000", points: [800, 1300]}
              - {label: "$6,000", points: [1200, 0]}
          - name: Weekends on call
            options:
              - {label: "12 a year", points: [0, 1200]}
              - {label: "8 a year", points: [1300, 800]}
              - {label: "4 a year", points: [2600, 400]}
              - {label: "None", points: [3900, 0]}
          - name: Pension
            options:
              - {label: "3%", points: [0, 900]}
              - {label: "5%", points: [900, 600]}
              - {label: "7%", points: [1800, 300]}
              - {label: "9%", points: [2700, 0]}
          - name: Conferences
            options:
              - {label: "None", points: [0, 2700]}
              - {label: "1 a year", points: [300, 1800]}
              - {label: "2 a year", points: [600, 900]}
              - {label: "3 a year", points: [900, 0]}
          - name: Site
            options:
              - {label: "North plant", points: [500, 500]}
              - {label: "Riverside", points: [1500, 1500]}
              - {label: "Head office", points: [0, 0]}
              - {label: "Depot", points: [1000, 1000]}
          - name: First project
            options:
              - {label: "Audit", points: [-1800, -1800]}
              - {label: "Rewiring", points: [-600, -600]}
              - {label: "New line", points: [0, 0]}
              - {label: "Repairs", points: [-1200, -1200]}
