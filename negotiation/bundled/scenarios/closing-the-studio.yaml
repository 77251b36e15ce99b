# Model-written. Weights and scores are pairs, in the order of the roles.
format_version: 1
title: Closing the studio
summary: Two business partners divide cameras, lights, computers and a van.
story: |
  A photographer and a film-maker are closing the studio that they shared. They own three cameras, four lights,
  two computers and a van. Whatever one does not take goes to the other.
roles:
  - name: Photographer
    reserved_value: 0.4
    brief: |
      You are opening a portrait studio, so you need **lights** above all, and then cameras.
      You will rarely work on location.

      Without a deal, everything is auctioned cheaply and you share the proceeds.
  - name: Film-maker
    reserved_value: 0.4
    brief: |
      You will be shooting documentaries on the road, so you need **the van** above all, and then cameras
      and a computer for editing. You mostly work in daylight.

      Without a deal, everything is auctioned cheaply and you share the proceeds.
terms:
  issues:
    - name: Cameras
      description: Three in all
      weights: [0.3, 0.3]
      options:
        - {label: All to photographer, scores: [1, 0]}
        - {label: 2 to photographer, scores: [0.8, 0.5]}
        - {label: 2 to film-maker, scores: [0.5, 0.8]}
        - {label: All to film-maker, scores: [0, 1]}
    - name: Lights
      description: Four in all
      weights: [0.4, 0.1]
      options:
        - {label: All to photographer, scores: [1, 0]}
        - {label: 3 to photographer, scores: [0.8, 0.4]}
        - {label: Two each, scores: [0.5, 0.7]}
        - {label: 3 to film-maker, scores: [0.25, 0.9]}
        - {label: All to film-maker, scores: [0, 1]}
    - name: Computers
      description: Two in all
      weights: [0.2, 0.25]
      options:
        - {label: Both to photographer, scores: [1, 0]}
        - {label: One each, scores: [0.75, 0.68]}
        - {label: Both to film-maker, scores: [0, 1]}
    - name: Van
      weights: [0.1, 0.35]
      options:
        - {label: To photographer, scores: [1, 0]}
        - {label: Sell and share, scores: [0.7, 0.2]}
        - {label: To film-maker, scores: [0, 1]}
