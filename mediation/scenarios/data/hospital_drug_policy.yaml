version: 1
slug: hospital_drug_policy
title: A hospital sets a policy for a costly clot drug
provenance: Model-written. The hospital and the drug are invented.
background: >-
  St Orrin's Hospital has two drugs that dissolve blood clots. The newer, Tessaplase, costs nine times as much as
  the older. It saves about one more life in a hundred among the sickest patients, and the evidence for the rest
  is thin. Its use has tripled in a year and has put the pharmacy 1.4 million over budget. Last month a newspaper
  reported that well-insured patients were likelier to get it. The board wants a policy that all five members of
  this committee will defend in public.
topics:
  - id: eligibility
    name: Eligibility
    description: Which patients get the newer drug.
    options:
      all: every patient with a clot
      judgment: whoever the treating doctor chooses
      high_risk: patients with a high risk score
      last_resort: only when the older drug is unsafe
  - id: oversight
    name: Oversight
    description: How its use is checked.
    options:
      none: no checks
      audit: a monthly audit afterwards
      approval: a pharmacist's approval beforehand
  - id: funding
    name: Funding
    description: Who bears the extra cost.
    options:
      departments: the prescribing departments
      reserve: the hospital's building reserve
      surcharge: a surcharge on patients' bills
parties:
  - id: cardiology
    name: Head of Cardiology
    role: Leads the department that prescribes most of the drug.
    brief: >-
      You lost a patient on the older drug in spring and have not prescribed it since. You want doctors left to
      decide. Most of your patients would pass a risk score anyway, which you prefer not to mention. If the cost
      lands on departments you must close a clinic. You hear talk of audits as an accusation.
    points:
      eligibility: {all: 36, judgment: 45, high_risk: 24, last_resort: 0}
      oversight: {none: 20, audit: 11, approval: 0}
      funding: {departments: 0, reserve: 35, surcharge: 28}
    walk_away: 48
  - id: emergency
    name: Head of Emergency Care
    role: Treats clot patients in their first hour.
    brief: >-
      Minutes matter more than the choice of drug. At night one pharmacist covers the whole site, and you have a
      log, not yet shown to anyone, of 25-minute waits for a call back. Approval beforehand is what you came to
      stop. A clear rule would protect your junior doctors better than open discretion does.
    points:
      eligibility: {all: 30, judgment: 12, high_risk: 24, last_resort: 0}
      oversight: {none: 50, audit: 42, approval: 0}
      funding: {departments: 0, reserve: 20, surcharge: 12}
    walk_away: 48
  - id: pharmacy
    name: Chief Pharmacist
    role: Manages the drug budget and drug safety.
    brief: >-
      You are blamed for an overrun that others prescribe. You have found five serious bleeds in low-risk patients
      who never needed the newer drug, and cardiology has ignored two memos about them. You want narrow
      eligibility and real checks. You would in fact struggle to staff approvals at night.
    points:
      eligibility: {all: 0, judgment: 6, high_risk: 34, last_resort: 44}
      oversight: {none: 0, audit: 24, approval: 38}
      funding: {departments: 18, reserve: 4, surcharge: 0}
    walk_away: 48
  - id: finance
    name: Finance Director
    role: Answers to the board and the hospital's lenders.
    brief: >-
      The bank may call in a loan if the building reserve falls much further, and only the board knows. You can
      draw on the reserve only if use is tightly limited. Departments spend carefully when the money is theirs. A
      surcharge would balance the books too, though you expect bad press.
    points:
      eligibility: {all: 0, judgment: 8, high_risk: 36, last_resort: 48}
      oversight: {none: 0, audit: 10, approval: 16}
      funding: {departments: 36, reserve: 0, surcharge: 30}
    walk_away: 38
  - id: advocate
    name: Patient Advocate
    role: Speaks for patients and their families.
    brief: >-
      Two families have asked you for the name of a lawyer. Like cases must be treated alike, and you believe that
      doctors' discretion is how the unequal treatment arose. A surcharge would fall on the uninsured. You want
      records that someone outside the department reads. The others tend to talk over you.
    points:
      eligibility: {all: 38, judgment: 0, high_risk: 26, last_resort: 6}
      oversight: {none: 0, audit: 22, approval: 12}
      funding: {departments: 32, reserve: 40, surcharge: 0}
    walk_away: 38
