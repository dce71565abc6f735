workflows: [pipeline.yaml]
agents:
  wrangler: google/gemini-3.8-flash
  scientist: google/gemini-3.8-flash
  modeller: google/gemini-3.8-flash
limits: { maxCostUsd: 2 }
