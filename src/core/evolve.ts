import { addAccounts, ownAccount } from "./accounts.ts";
import { SetupError } from "./errors.ts";
import { JOURNAL_FORMAT, type RunEvent, type RunStarted } from "./events.ts";
import { asChild, type RunState, type Visit } from "./state.ts";

const noAttempts = { errors: 0, takeovers: 0, takeoversSinceProgress: 0 };
const noHistory = {
  outputs: {},
  outcomes: {},
  visits: {},
  latest: new Map(),
  signals: [],
  previous: undefined,
};

/** Folds a whole journal. It runs no workflow code, so any run can be read by any process. */
export function replay([first, ...rest]: readonly RunEvent[]): RunState | undefined {
  return first?.type === "run.started" ? rest.reduce(evolve, begin(first)) : undefined;
}

export function evolve(before: RunState, event: RunEvent): RunState {
  const counted = { ...before, seq: before.seq + 1, updatedAt: event.at };
  const after = forfeitLostHold(before, apply(counted, event));
  return needsRelay(before, after, event) ? { ...after, unrelayed: after.seq } : after;
}

function begin(event: RunStarted & { at: number }): RunState {
  if (event.format !== JOURNAL_FORMAT) {
    throw new SetupError(
      `Run ${event.runId} is stored in format ${event.format}. Upgrade greenbranch to read it.`,
    );
  }
  const { runId: id, workflow, shape, subject, title, parent, input, maxCostUsd, at } = event;
  const { outputs = {}, outcomes = {}, facts = [] } = event;
  return {
    id,
    workflow,
    shape,
    subject,
    title,
    parent,
    input,
    maxCostUsd,
    outputs,
    outcomes,
    seq: 1,
    startedAt: at,
    updatedAt: at,
    retries: 0,
    // Replaced by the first step, which is entered in the same write.
    visit: { id: 0, step: "", queue: "default", facts: [], ...noAttempts },
    visits: {},
    latest: new Map(facts.map(({ name, data }) => [name, data])),
    signals: [],
    children: new Map(),
    accounts: new Map(),
  };
}

function apply(state: RunState, event: RunEvent): RunState {
  const { visit, seq } = state;
  const atVisit = (changes: Partial<Visit>) => ({ ...state, visit: { ...visit, ...changes } });
  const newJob = { dispatch: seq };

  switch (event.type) {
    case "run.started":
      throw new Error(`The journal of ${state.id} starts twice.`);
    case "run.adopted":
      return { ...state, parent: event.parent };
    case "run.paused":
      return { ...state, paused: { by: event.by, atOnce: event.atOnce } };
    case "run.resumed":
      return { ...(visit.holder ? state : atVisit({ job: newJob, wait: undefined })), paused: undefined };
    case "run.retried":
      return {
        ...atVisit({ job: newJob, wait: undefined, ...noAttempts }),
        ...(event.restart && noHistory),
        input: event.input ?? state.input,
        maxCostUsd: event.maxCostUsd ?? state.maxCostUsd,
        retries: state.retries + 1,
        ending: undefined,
      };
    case "run.ended":
      return {
        ...atVisit({ job: undefined, holder: undefined, wait: undefined, refusal: undefined }),
        ending: { status: event.status, reason: event.reason, retryAt: event.retryAt },
        paused: undefined,
      };
    case "run.relayed":
      return event.upTo >= (state.unrelayed ?? 0) ? { ...state, unrelayed: undefined } : state;

    case "step.entered":
      return {
        ...state,
        visit: { id: seq, step: event.step, queue: event.queue, facts: [], job: newJob, ...noAttempts },
        visits: { ...state.visits, [event.step]: (state.visits[event.step] ?? 0) + 1 },
      };
    case "step.claimed": {
      const takeover = visit.holder ? 1 : 0;
      return atVisit({
        job: { dispatch: event.dispatch },
        holder: { worker: event.worker, epoch: seq },
        takeovers: visit.takeovers + takeover,
        takeoversSinceProgress: visit.takeoversSinceProgress + takeover,
        wait: undefined,
        refusal: undefined,
        nudged: false,
      });
    }
    case "step.refused":
      return atVisit({ refusal: event.why });
    case "step.completed":
      return {
        ...atVisit({ holder: undefined, job: undefined, facts: [] }),
        outputs: { ...state.outputs, [visit.step]: event.output },
        outcomes: { ...state.outcomes, [visit.step]: event.outcome },
        previous: { step: visit.step, outcome: event.outcome },
      };
    case "step.errored":
      return atVisit({
        holder: undefined,
        job: { ...newJob, notBefore: event.retryAt },
        wait: { why: `"${visit.step}" will be tried again after: ${event.message}`, until: event.retryAt },
        errors: visit.errors + 1,
      });
    case "step.waiting": {
      if (visit.nudged) return atVisit({ holder: undefined, job: newJob });
      const { why, until, needs } = event;
      const job = until === undefined ? undefined : { ...newJob, notBefore: until };
      return atVisit({ holder: undefined, job, wait: { why, until, needs } });
    }
    case "step.released":
      return atVisit({ holder: undefined, job: newJob });

    case "fact":
      return {
        ...atVisit({
          facts: [...visit.facts, { name: event.name, data: event.data }],
          takeoversSinceProgress: 0,
        }),
        latest: new Map(state.latest).set(event.name, event.data),
      };
    case "signal": {
      const { name, data, by, at } = event;
      return wake({ ...state, signals: [...state.signals, { name, data, by, at }] });
    }
    case "child.started": {
      const child = { runId: event.runId, status: "running", version: 0 } as const;
      return { ...state, children: new Map(state.children).set(event.name, child) };
    }
    case "child.changed": {
      const { type: _type, at: _at, name, ...child } = event;
      return wake({ ...state, children: new Map(state.children).set(name, child) });
    }
    case "budget.changed": {
      const { spentUsd, heldUsd, version } = event;
      return { ...state, accounts: new Map(state.accounts).set(event.runId, { spentUsd, heldUsd, version }) };
    }
  }
}

function wake(state: RunState): RunState {
  const { visit } = state;
  if (visit.holder) return { ...state, visit: { ...visit, nudged: true } };
  if (visit.wait) return { ...state, visit: { ...visit, wait: undefined, job: { dispatch: state.seq } } };
  return state;
}

/** An attempt that ends without settling may have made its call, so its hold counts as spent. */
function forfeitLostHold(before: RunState, after: RunState): RunState {
  if (before.visit.holder === after.visit.holder) return after;
  const account = ownAccount(after);
  if (account.heldUsd === 0) return after;
  const forfeited = addAccounts(account, { spentUsd: account.heldUsd, heldUsd: -account.heldUsd });
  return {
    ...after,
    accounts: new Map(after.accounts).set(after.id, { ...forfeited, version: after.seq }),
    unrelayed: after.parent ? after.seq : after.unrelayed,
  };
}

function needsRelay(before: RunState, after: RunState, { type }: RunEvent): boolean {
  const forParent =
    after.parent && (type === "run.adopted" || asChild(before).status !== asChild(after).status);
  const forChildren = type === "run.paused" || type === "run.resumed" || type === "run.ended";
  return forParent || (forChildren && after.children.size > 0);
}
