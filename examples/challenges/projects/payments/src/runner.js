import { destination } from "./machine.js";

const GATEWAY_TRIES = 3;

/** Carries out what scripts ask for. This is the only file that may touch the gateway. */
export function createRunner({ gateway, books }) {
  const queues = new Map();

  // The gateway sets `retryable` only when it is sure that nothing happened on its side.
  async function askGateway(method, args) {
    for (let tries = 1; ; tries++) {
      try {
        return await gateway[method](...args);
      } catch (error) {
        if (!error.retryable || tries === GATEWAY_TRIES) throw error;
      }
    }
  }

  function perform(id, request) {
    switch (request.kind) {
      case "look":
        return books.payment(id);
      case "intend":
        return destination(books.payment(id), request.event);
      case "ask":
        return askGateway(request.method, request.args);
      case "record":
        return books.record(id, request.event, request.data);
      default:
        throw new Error(`A script asked for "${request.kind}", which the runner does not know.`);
    }
  }

  async function drive(id, script) {
    let step = script.next();
    while (!step.done) {
      let answer;
      try {
        answer = await perform(id, step.value);
      } catch (error) {
        // Thrown into the script, so that a plain try/catch works in there.
        step = script.throw(error);
        continue;
      }
      step = script.next(answer);
    }
    return step.value;
  }

  // One script at a time for each payment. Without this, two clicks on "capture" both see
  // "authorized" while they wait for the gateway, and the customer pays twice.
  return function run(id, script) {
    const result = (queues.get(id) ?? Promise.resolve()).then(() => drive(id, script));
    const tail = result
      .catch(() => {})
      .then(() => {
        if (queues.get(id) === tail) queues.delete(id);
      });
    queues.set(id, tail);
    return result;
  };
}
