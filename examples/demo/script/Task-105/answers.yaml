# Iteration 1 forgets that counts arrive as text, so a test fails: a tactical failure.
# Iteration 2 mends that, but leaves a `let` that should be `const`: a trivial one, for the fixer.
design:
  title: Query WikiData through SPARQL
  problem: Callers need facts from WikiData, whose replies wrap every value in an RDF term.
  solution: One function, `queryWikidata`, sends the query through `getJson` and flattens each binding into a row.
  implementation: Add `src/wikidata.ts`. Turn numeric literals into numbers and entity URIs into ids.
  testing: Pass a stand-in for `fetch` that returns a SPARQL JSON reply, and check the request and the rows.
  acceptanceCriteria:
    - Each row maps a variable's name to its value
    - Numbers arrive as numbers, and entities as ids such as Q64
    - An empty query is refused before any request
    - No test uses the network
  dependencies: []
  complexity: medium
  confidence: 0.9
summaries:
  - Add queryWikidata and its tests.
  - Convert numeric literals, which SPARQL sends as text.
advice: Look at each term's datatype, and convert the numeric ones.
feedback: The client meets each criterion, and its tests use no network.
