/** Knows whether any web worker is still at work, which a page cannot see for itself. */

import { cached } from "../cache.ts";
import { type WorkerState, workerClock } from "./worker-clock.ts";

/** A worker may be waiting for something that its clock does not know of, so it also gets this long to answer. */
const PATIENCE_MS = 5000;

interface Watched {
  sent: number;
  heard: number;
  answersBy: number;
}

export interface Hooks {
  /** How far a worker's own time may be wound forward. */
  budget: number;
  realNow: () => number;
  onMessage: () => void;
  /** A worker's time is about to run out, or has. */
  onLate: () => void;
  onSpent: () => void;
}

/** A script that starts the worker's clock, and then the worker. */
function wrapperFor(address: string, isModule: boolean, budget: number): string {
  const addressOf = (source: string): string => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const clock = `(${workerClock})(${JSON.stringify(address)}, ${budget});`;
  const [first, own] = [isModule && addressOf(clock), address].map((each) => JSON.stringify(each));
  return addressOf(isModule ? `import ${first}; import ${own};` : `${clock} importScripts(${own});`);
}

/** Takes over the page's `Worker`, and gives a function that tells whether any is busy. */
export function watchWorkers({ budget, realNow, onMessage, onLate, onSpent }: Hooks): () => boolean {
  const watched = new Map<Worker, Watched>();
  const { postMessage, terminate } = Worker.prototype;
  const { revokeObjectURL } = URL;
  const inUse = new Set<string>();

  function listen(worker: Worker, state: Watched): void {
    worker.addEventListener("message", (event: MessageEvent<Partial<WorkerState> | null>) => {
      const said = event.data?.pagekiln;
      onMessage();
      if (!said) {
        state.answersBy = 0;
        return;
      }
      event.stopImmediatePropagation();
      if (said !== "late") state.heard = event.data?.heard ?? 0;
      if (said !== "idle") (said === "late" ? onLate : onSpent)();
    });
    worker.addEventListener("error", () => {
      watched.delete(worker);
      onMessage();
    });
  }

  window.Worker = new Proxy(Worker, {
    construct(target, [given, options]: [string | URL, WorkerOptions?], kind) {
      const address = new URL(given, document.baseURI).href;
      inUse.add(address);
      const worker: Worker = Reflect.construct(
        target,
        [wrapperFor(address, options?.type === "module", budget), options],
        kind,
      );
      listen(
        worker,
        cached(watched, worker, () => ({ sent: 0, heard: -1, answersBy: realNow() + PATIENCE_MS })),
      );
      return worker;
    },
  });
  // The wrapper reads a worker's address later than the browser itself would have.
  URL.revokeObjectURL = (address) => void (inUse.has(address) || revokeObjectURL(address));
  Worker.prototype.postMessage = function (this: Worker, ...args: unknown[]) {
    Reflect.apply(postMessage, this, args);
    const state = watched.get(this);
    if (state) Object.assign(state, { sent: state.sent + 1, answersBy: realNow() + PATIENCE_MS });
  };
  Worker.prototype.terminate = function (this: Worker) {
    watched.delete(this);
    terminate.call(this);
  };
  return () => [...watched.values()].some(({ sent, heard, answersBy }) => heard < sent || answersBy > realNow());
}
