name: pipeline
description: Predict the price of a flat from its size.
given: [data/flats.csv]
agents:
  - name: wrangle
    agent: wrangler
    requires: [data/flats.csv]
    creates: [clean.csv]
    instructions: Drop repeated rows and rows that lack a value. Keep the header.
  - name: explore
    agent: scientist
    requires: [clean.csv]
    creates: [findings.md]
    instructions: Say how many rows there are, and how size and price are related.
  - name: model
    agent: modeller
    requires: [clean.csv, findings.md]
    creates: [model.json]
    instructions: Fit a straight line by least squares, and save its slope and intercept.
