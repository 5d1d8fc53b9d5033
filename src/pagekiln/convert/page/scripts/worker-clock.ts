/** What a worker says of itself, between the messages of its own. */
export interface WorkerState {
  pagekiln: "idle" | "late" | "spent";
  /** How many of the page's messages it has had. */
  heard: number;
}

/**
 * Runs in a web worker before the worker's own script, and is sent there as text, so it may name nothing outside itself.
 * As in the page, timers run in order but without waiting. The page is told when none is left.
 */
export function workerClock(address: string, budget: number): void {
  type Method = (...args: unknown[]) => unknown;
  type Timer = { id: number; due: number; every: number; run: () => void };
  type Owner = Record<string, unknown>;
  const scope = self as unknown as Owner;
  const post = self.postMessage.bind(self) as (message: WorkerState) => void;
  const [RealDate, realNow] = [Date, performance.now.bind(performance)];
  const timers = new Map<number, Timer>();
  const { port1, port2 } = new MessageChannel();
  let [time, nextId, heard, promises] = [0, 1, 0, 0];
  let [isAwake, isLate] = [false, false];

  const wake = (): void => {
    if (!isAwake) port2.postMessage(null);
    isAwake = true;
  };
  port1.onmessage = () => {
    isAwake = false;
    if (promises) return;
    let timer: Timer | undefined;
    for (const each of timers.values()) if (!timer || each.due < timer.due) timer = each;
    if (!timer || timer.due > budget) return post({ pagekiln: timer && isLate ? "spent" : "idle", heard });
    if (!isLate && timer.due > 0.8 * budget) post({ pagekiln: "late", heard });
    isLate = timer.due > 0.8 * budget;
    time = Math.max(time, timer.due);
    if (timer.every) timer.due = time + timer.every;
    else timers.delete(timer.id);
    wake();
    timer.run();
  };

  const schedule =
    (repeats: boolean) =>
    (callback: Method, delay = 0, ...args: unknown[]): number => {
      const wait = Math.max(delay | 0, 4);
      timers.set(nextId, { id: nextId, due: time + wait, every: repeats ? wait : 0, run: () => callback(...args) });
      wake();
      return nextId++;
    };
  const clear = (id: number): void => void timers.delete(id);
  Object.assign(scope, {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    clearTimeout: clear,
    clearInterval: clear,
  });
  const now = (): number => RealDate.now() + time;
  performance.now = () => realNow() + time;
  scope.Date = new Proxy(RealDate, {
    construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [now()], kind),
    get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
  });

  const awaited = <Result>(promise: Promise<Result>): Promise<Result> => {
    promises++;
    return promise.finally(() => {
      promises--;
      wake();
    });
  };
  const wrap = (
    owner: unknown,
    names: string,
    around: (call: Method, args: unknown[], self: unknown) => unknown,
  ): void => {
    for (const name of names.split(" ")) {
      const inner = (owner as Owner)[name] as Method;
      (owner as Owner)[name] = function (this: unknown, ...args: unknown[]) {
        return around(inner.bind(this), args, this);
      };
    }
  };
  const wait = (call: Method, args: unknown[]): unknown => awaited(call(...args) as Promise<unknown>);
  // The worker is started from a wrapper, and must still see its own address.
  const absolute = (given: unknown): unknown =>
    typeof given === "string" ? (URL.parse(given, address)?.href ?? given) : given;
  Object.defineProperty(scope, "location", { value: new URL(address) });
  wrap(scope, "fetch", (call, [given, ...rest]) => wait(call, [absolute(given), ...rest]));
  wrap(scope, "importScripts", (call, args) => call(...args.map(absolute)));
  wrap(XMLHttpRequest.prototype, "open", (call, [method, given, ...rest]) => call(method, absolute(given), ...rest));
  wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
    void awaited(new Promise((done) => (request as XMLHttpRequest).addEventListener("loadend", done)));
    return call(...args);
  });
  wrap(scope, "createImageBitmap", wait);
  wrap(Response.prototype, "arrayBuffer blob bytes json text", wait);
  wrap(Blob.prototype, "arrayBuffer bytes text", wait);
  wrap(OffscreenCanvas.prototype, "convertToBlob", wait);
  wrap(WebAssembly, "compile instantiate compileStreaming instantiateStreaming", wait);
  if (crypto.subtle)
    wrap(SubtleCrypto.prototype, "digest sign verify encrypt decrypt importKey generateKey deriveBits deriveKey", wait);
  wrap(scope, "close", (call) => {
    post({ pagekiln: "idle", heard: Infinity });
    return call();
  });
  addEventListener("message", () => {
    heard++;
    wake();
  });
  wake();
}
