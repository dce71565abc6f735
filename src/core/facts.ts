/** Something a step or a person put on record. `data` must survive a JSON round trip. */
export interface Fact<Data = unknown> {
  readonly name: string;
  readonly data: Data;
}

/** Makes facts of one kind, and is the typed key that reads them back. */
export interface FactType<Data> {
  (data: Data): Fact<Data>;
  readonly factName: string;
}

export function defineFact<Data>(name: string): FactType<Data> {
  return Object.assign((data: Data) => ({ name, data }), { factName: name });
}

export function isFact<Data>(fact: Fact, type: FactType<Data>): fact is Fact<Data> {
  return fact.name === type.factName;
}

/** A fact sent into a run from outside, such as an approval. */
export interface Signal<Data = unknown> extends Fact<Data> {
  readonly by: string;
  readonly at: number;
}
