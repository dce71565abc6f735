import { describe, expect, it } from "vitest";
import { z } from "zod";
import { catalogueOf } from "../../src/core/catalogue.ts";
import { done, extend, gate, parallel, step, workflow } from "../../src/index.ts";

const any = step({ run: () => ({ outcome: "ok", output: 1 }) });
const define = (routes, extra = {}) =>
  Object.entries(routes).reduce<any>(
    (router, [name, route]) => router.at(name, route),
    workflow("w", {
      input: z.unknown(),
      steps: Object.fromEntries(Object.keys(routes).map((name) => [name, any])),
      start: "a",
      ...extra,
    }),
  );

describe("a workflow is checked when it is defined", () => {
  it.each([
    ['there is no step "typo"', { a: { next: { ok: "typo" } } }],
    ['nothing leads to "b"', { a: { next: { ok: done } }, b: { next: { ok: done } } }],
    ['the loop through "a", "b" has no limit', { a: { next: { ok: "b" } }, b: { next: { ok: "a" } } }],
    [
      'the loop through "b" has no limit',
      { a: { limit: 2, next: { ok: "b" } }, b: { next: { ok: "a", again: "b" } } },
    ],
    [
      '"c" requires "b" but can be reached without it',
      {
        a: { next: { ok: "b", skip: "c" } },
        b: { next: { ok: "c" } },
        c: { requires: ["b"], next: { ok: done } },
      },
    ],
    [
      '"c" requires "b" but can be reached without it',
      {
        a: { next: { ok: "b" } },
        b: { when: () => true, otherwise: "c", next: { ok: "c" } },
        c: { requires: ["b"], next: { ok: done } },
      },
    ],
    [
      'the loop through "a", "b" has no limit',
      { a: { next: { ok: "b" } }, b: { limit: 1, when: () => true, otherwise: "a", next: { ok: done } } },
    ],
    ["its first step has a `when`", { a: { when: () => true, otherwise: done, next: { ok: done } } }],
  ])("%s", (problem, routes) => {
    expect(() => define(routes)).toThrow(problem);
  });

  it("names the steps that have no route", () => {
    const unfinished = workflow("w", { input: z.unknown(), steps: { a: any, b: any }, start: "a" }).at("a", {
      next: { ok: "b" },
    });
    expect(() => catalogueOf([unfinished as any])).toThrow("needs an .at(...) for: b");
  });
});

it("changes its shape with its routes and version, but not with its limits", () => {
  const shape = (limit, target, extra?) => define({ a: { limit, next: { ok: target } } }, extra).shape;
  expect(shape(2, "a")).toBe(shape(3, "a"));
  expect(shape(2, "a")).not.toBe(shape(2, done));
  expect(shape(2, "a")).not.toBe(shape(2, "a", { version: 2 }));
});

it("puts an added step on every way to the one that it comes before", () => {
  const base = define({
    a: { next: { ok: "b", skip: "c" } },
    b: { when: () => false, otherwise: "c", next: { ok: done } },
    c: { next: { ok: done } },
  });
  const { graph } = extend<unknown, any, any>(base, "more", { steps: { x: any }, before: { c: "x" } }).at(
    "x",
    {
      next: { ok: "c" },
    } as any,
  ) as any;
  expect(graph.steps).toMatchObject({
    a: { next: { ok: "b", skip: "x" } },
    b: { next: { "(skipped)": "x" } },
    x: { next: { ok: "c" } },
  });
  expect(base.graph.steps.a.next.skip).toBe("c");
});

it("refuses a parallel branch whose commits would be lost", () => {
  expect(() => parallel({ any, check: gate() })).toThrow('"check" makes commits');
});
