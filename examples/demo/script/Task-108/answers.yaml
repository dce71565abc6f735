design:
  title: Fetch a weather forecast
  problem: The forecast service returns dates and temperatures as two separate lists.
  solution: "`dailyHighs` fetches both through `getJson` and pairs them."
  implementation: Add `src/weather.ts`.
  testing: Pass a stand-in for `fetch` that returns two days.
  acceptanceCriteria:
    - Each day comes with its date and temperature
  dependencies: []
  complexity: low
  confidence: 0.85
summaries:
  - Add dailyHighs and its test.
advice: Pair the two lists by position.
feedback: Each date is paired with its temperature.
