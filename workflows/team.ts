import { sequence } from "../src/index.ts";

const REQUIREMENTS = ".handoff/requirements.md";
const DESIGN = ".handoff/design.md";
const IMPLEMENTATION = ".handoff/implementation.md";

/** Analyst, architect, developer and tester, then the gates. */
export const team = sequence({
  name: "team",
  task: true,
  agents: [
    {
      agent: "analyst",
      otherwise: "architect",
      creates: REQUIREMENTS,
      instructions: `\
Read the task and the code that it touches. Write the requirements as statements that a test could check, with \
the edge cases and what is out of scope. Add only what the task implies, and change no other file. Decline if \
the task is too unclear to build.`,
    },
    {
      agent: "architect",
      requires: REQUIREMENTS,
      creates: DESIGN,
      instructions: `\
Write the smallest design that meets the requirements and fits how the project already does things. Name each \
file, function and signature, so that the developer need not explore. Change no other file.`,
    },
    {
      agent: "developer",
      otherwise: "executor",
      requires: [REQUIREMENTS, DESIGN],
      creates: IMPLEMENTATION,
      instructions: `\
Implement the design, with its tests and any documentation that it outdates. Follow the style of the code around \
it, leave no stub, and run the gates. Then note for the tester what you changed and where you left the design.`,
    },
    {
      agent: "tester",
      otherwise: "executor",
      requires: [REQUIREMENTS, IMPLEMENTATION],
      creates: ".handoff/test-report.md",
      instructions: `\
Check each requirement against the code itself, not the developer's notes. Add the tests that are missing, mend \
the bugs that they show, and run the gates. Report how each requirement is tested. Decline if one is still unmet.`,
    },
  ],
});
