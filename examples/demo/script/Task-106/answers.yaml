design:
  title: Look up capital cities
  problem: Callers want a country's capital without writing SPARQL.
  solution: "`capitalOf` builds the query from a checked entity id and runs it with `queryWikidata`."
  implementation: Add `src/capitals.ts`.
  testing: Check the name that is returned, and that a bad id never reaches a query.
  acceptanceCriteria:
    - capitalOf gives the capital's English name
    - Anything but an entity id is refused
  dependencies: []
  complexity: low
  confidence: 0.9
summaries:
  - Add capitalOf and its tests.
advice: Build on queryWikidata.
feedback: The id is checked before it enters the query.
