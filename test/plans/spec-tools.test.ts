import * as fc from "fast-check";
import { expect, test } from "vitest";
import { brief, markdown, refusalOf } from "./support.ts";

test("spec-kit phases are dependencies, and [P] tasks run side by side", () => {
  const plan = markdown(
    "# Tasks: Albums\n**Prerequisites**: plan.md\n- **[P]**: Can run in parallel",
    "## Phase 1: Setup",
    "- [X] T001 Create folders",
    "- [ ] T002 [P] Add lint",
    "- [ ] T003 [P] Add tests",
    "## Phase 2: Albums",
    "- [ ] T004 [P] [US1] Model",
    "- [ ] T004a [P] [US1] Store",
    "- [ ] T005-TEST [US1] Service (depends on T001-T002)",
    "## Validation",
    "- [ ] FR-001: Albums can be made",
    "- T004 blocks T005-TEST",
  );
  expect(brief(plan)).toEqual([
    "T001 done",
    "T002 <- T001",
    "T003 <- T001",
    "T004 <- T002 T003",
    "T004a <- T002 T003",
    "T005-TEST <- T004 T004a T001 T002",
  ]);
  expect(plan.tasks[3]).toMatchObject({
    title: "Model",
    description: expect.stringContaining('PLAN.md, under "Phase 2: Albums", tagged [US1]'),
  });
  expect(plan.warnings).toEqual([expect.stringMatching(/^PLAN.md:13: /)]);
});

test("every open task waits for all open work of earlier phases, through few links", async () => {
  const phase = fc.array(fc.record({ done: fc.boolean(), parallel: fc.nat(30) }), {
    minLength: 1,
    maxLength: 70,
    size: "max",
  });
  const property = fc.property(fc.array(phase, { minLength: 2, maxLength: 4 }), (phases) => {
    let count = 1000;
    const { tasks } = markdown(
      ...phases.flatMap((steps, index) => [
        `## Phase ${index}`,
        ...steps.map(
          ({ done, parallel }) =>
            `- [${done ? "x" : " "}] T${count++} ${parallel ? "[P] " : ""}phase ${index}`,
        ),
      ]),
    );
    const awaited = new Map<string, Set<string>>();
    for (const task of tasks.filter(({ status }) => status === "todo")) {
      const all = new Set(task.dependsOn.flatMap((id) => [id, ...(awaited.get(id) ?? [])]));
      awaited.set(task.id, all);
      const earlier = tasks.filter(({ title, status }) => status === "todo" && title < task.title);
      expect(earlier.filter(({ id }) => !all.has(id))).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

test("two wide phases are linked through one task", () => {
  const phase = (from: number) =>
    Array.from({ length: 500 }, (_, index) => `- [ ] T${from + index} [P] Step`);
  const { tasks } = markdown("## Phase 1", ...phase(1000), "## Phase 2", ...phase(2000));
  expect(tasks.flatMap((task) => task.dependsOn)).toHaveLength(999);
});

test("Kiro's leaves run in order, and nothing waits for optional tasks or checkpoints", () => {
  const plan = markdown(
    "- [x] 1. Set up",
    "- [ ] 2. Models",
    "  - Keep them immutable",
    "  - [-] 2.1 User",
    "    - _Requirements: 1.1, 3.2_",
    "  - [ ]* 2.2 Write property test for users",
    "- [ ] 2.3 Album",
    "- [ ] 3. Checkpoint - Ensure all tests pass",
    "- [ ] 4. Export",
    "  - [ ]* 4.1 Write unit tests",
    "- [ ] 5. Import",
    "  - _Depends: 2_",
  );
  expect(brief(plan)).toEqual([
    "1 done",
    "2.1 <- 1",
    "2.2 <- 2.1",
    "2.3 <- 2.1",
    "3 manual <- 2.3",
    "4 <- 2.3",
    "4.1 <- 4",
    "5 <- 4 2.1 2.2 2.3",
  ]);
  expect(plan.tasks[1]!.description).toContain(
    "- _Requirements: 1.1, 3.2_\n\nPart of 2: Models\n\n- Keep them immutable",
  );
});

test("OpenSpec's headings are groups, and 1.10 is not 1.1", () => {
  const plan = markdown(
    "## 1. Parser",
    "- [x] 1.1 Lex",
    "  - Status: mostly, see notes",
    "- [ ] 1.10 Parse",
    "## 2. Docs",
    "- [ ] 2.1 Write",
  );
  expect(brief(plan)).toEqual(["1.1 done", "1.10 <- 1.1", "2.1 <- 1.10"]);
});

test("a dependency against the written order says how to mend it", async () => {
  const message = await refusalOf(() => markdown("- [ ] T001 A (depends on T002)", "- [ ] T002 B"));
  expect(message).toMatch(/^PLAN.md:1: dependency cycle.*move the prerequisite up/);
});
