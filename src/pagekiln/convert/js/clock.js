// The page's clock. It runs before the page's scripts, in every frame, and takes over timers and
// animation frames: they run in order, but without waiting, and only while no file is on its way.
(() => {
  const FRAME_MS = 1000 / 60;
  // Observers hear of changes only in real frames, which are costly.
  const REAL_FRAME_EVERY_MS = 100;
  // A page that keeps adding content gets its budget anew each time, for this long.
  const MOST_GROWING_MS = 60000;
  const MEASURE_EVERY_MS = 500;

  const real = {
    Date,
    now: performance.now.bind(performance),
    setTimeout: setTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    postMessage: MessagePort.prototype.postMessage,
  };
  const askForFrame = window.pagekilnFrame ?? (() => {});
  delete window.pagekilnFrame;
  const timers = new Map();
  const frames = new Map();
  const roots = [document];
  const growth = new bundled.Growth(roots);
  let time = 0;
  let granted = { at: 0, budget: 0 };
  let measured = -Infinity;
  let edited = true;
  let unfinished = false;
  let hasClosedRoots = false;
  let deadline = 0;
  let nextId = 1;
  let frameDue = 0;
  let lastRealFrame = -Infinity;
  let promises = 0;
  let waits = 0;
  let observed = false;
  let stirred = false;
  let unrendered = true;
  let mayBeLoading = false;

  // What the page reads as time is the real time plus all that was skipped, so a busy wait still ends.
  const { now: realDateNow } = real.Date;
  const dateNow = () => realDateNow() + Math.floor(time);
  performance.now = () => real.now() + time;
  window.Date = new Proxy(real.Date, {
    construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [dateNow()], kind),
    apply: () => new real.Date(dateNow()).toString(),
    get: (target, name) => (name === "now" && target.now === realDateNow ? dateNow : target[name]),
  });
  real.Date.prototype.constructor = window.Date;

  const schedule = (repeats) => (callback, delay, ...args) => {
    const wait = Math.max(delay | 0, 1);
    const run = typeof callback === "function" ? () => callback.apply(window, args) : () => (0, eval)(callback);
    timers.set(nextId, { id: nextId, due: time + wait, every: repeats && wait, run });
    return nextId++;
  };
  window.setTimeout = schedule(false);
  window.setInterval = schedule(true);
  window.clearTimeout = window.clearInterval = window.cancelIdleCallback = (id) => void timers.delete(Number(id));
  window.requestIdleCallback = (callback) => schedule(false)(callback, 1, { didTimeout: false, timeRemaining: () => 50 });
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) => {
    if (!frames.size && frameDue <= time) frameDue = time + FRAME_MS;
    frames.set(nextId, callback);
    return nextId++;
  };
  window.cancelAnimationFrame = window.webkitCancelAnimationFrame = (id) => void frames.delete(id);
  // Pages that were written to print themselves call these.
  window.print = window.close = () => {};

  // Calls `after` whenever the page uses this method, constructor or setter.
  function watch(owner, name, after) {
    const property = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!property) return;
    const slot = property.set ? "set" : "value";
    const pass = (result, self) => after(result, self) ?? result;
    property[slot] = new Proxy(property[slot], {
      apply: (target, self, args) => pass(Reflect.apply(target, self, args), self),
      construct: (target, args, kind) => pass(Reflect.construct(target, args, kind)),
    });
    Object.defineProperty(owner, name, property);
  }
  const watchAll = (owner, names, after) => names.split(" ").forEach((name) => watch(owner, name, after));

  const stir = () => void (stirred = true);
  const noteLoad = () => void (mayBeLoading = true);
  // The page gets the derived promise, so that a rejection which it ignores is still reported.
  const awaited = (promise) => {
    promises++;
    return promise.finally(() => {
      promises--;
      stirred = true;
    });
  };
  const untilEvent = (target, ...names) =>
    void awaited(new Promise((done) => names.forEach((name) => target.addEventListener(name, done, { once: true }))));

  watch(window, "fetch", (promise) => noteLoad() ?? awaited(promise));
  watch(FontFace.prototype, "load", (promise) => noteLoad() ?? awaited(promise));
  watch(Object.getPrototypeOf(document.fonts), "load", (promise) => noteLoad() ?? awaited(promise));
  watch(XMLHttpRequest.prototype, "send", noteLoad);
  watch(HTMLImageElement.prototype, "src", noteLoad);
  watch(HTMLImageElement.prototype, "decode", awaited);
  watch(window, "createImageBitmap", awaited);
  watch(OffscreenCanvas.prototype, "convertToBlob", awaited);
  watchAll(Response.prototype, "arrayBuffer blob bytes json text", awaited);
  watchAll(Blob.prototype, "arrayBuffer bytes text", awaited);
  watchAll(window.WebAssembly, "compile instantiate compileStreaming instantiateStreaming", awaited);
  watchAll(window.SubtleCrypto?.prototype, "digest sign verify encrypt decrypt importKey generateKey deriveBits deriveKey", awaited);
  watchAll(FileReader.prototype, "readAsDataURL readAsText readAsArrayBuffer readAsBinaryString", (_, reader) => untilEvent(reader, "loadend"));
  watch(window.IDBFactory?.prototype, "open", (request) => untilEvent(request, "success", "error", "blocked"));
  watch(window.IDBDatabase?.prototype, "transaction", (transaction) => untilEvent(transaction, "complete", "abort"));
  for (const owner of [MessagePort.prototype, window]) watch(owner, "postMessage", stir);
  watch(window.Scheduler?.prototype, "postTask", awaited);
  watch(Element.prototype, "animate", () => void (unrendered = true));
  const { toBlob } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.toBlob = function (callback, ...args) {
    awaited(new Promise((done) => toBlob.call(this, done, ...args))).then(callback);
  };

  // WebGL otherwise clears its canvas once the screen has shown it, and the print finds it empty.
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    const { getContext } = prototype;
    prototype.getContext = function (kind, options) {
      return getContext.call(this, kind, /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options);
    };
  }

  const hasBusyWorkers = bundled.watchWorkers({
    budget: MOST_GROWING_MS,
    realNow: real.now,
    onMessage: stir,
    onLate: () => growth.hasGrown(),
    onSpent: () => (unfinished ||= growth.hasGrown()),
  });
  // Charts draw this many pixels for each of the page's, and 96 an inch look soft on paper.
  Object.defineProperty(window, "devicePixelRatio", { get: () => 2, set() {}, configurable: true, enumerable: true });

  // All of a document gets printed, so all of it counts as in view.
  window.IntersectionObserver = new Proxy(IntersectionObserver, {
    construct: (target, [callback, options], kind) =>
      Reflect.construct(target, [callback, { ...options, root: options?.root ?? document, rootMargin: "10000000px" }], kind),
  });
  for (const kind of [ResizeObserver, IntersectionObserver]) {
    watch(kind.prototype, "observe", () => void (observed = unrendered = true));
  }

  const LOADS = "script[src], link, img, iframe";
  const changes = new MutationObserver((records) => {
    stirred = unrendered = true;
    edited ||= records.some((record) => record.type !== "attributes");
    const loads = (node) => node.matches?.(LOADS) || node.querySelector?.(LOADS);
    mayBeLoading ||= records.some((record) => /^(src|href)$/.test(record.attributeName) || [...record.addedNodes].some(loads));
  });
  const observe = (root) => changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  observe(document);
  watch(Element.prototype, "attachShadow", (root) => void (roots.push(root), observe(root), (hasClosedRoots ||= root.mode === "closed")));

  const channel = new MessageChannel();
  const nextTask = () =>
    new Promise((done) => {
      channel.port1.onmessage = done;
      real.postMessage.call(channel.port2, null);
    });
  const realDelay = (ms) => new Promise((done) => real.setTimeout(done, ms));
  // A frame that is out of sight gets no real frames.
  async function realFrame() {
    let came = false;
    const frame = new Promise(real.requestAnimationFrame).then(() => (came = true));
    for (let tries = 0; !came && (window === top || tries < 3); tries++) {
      askForFrame("");
      await Promise.race([frame, realDelay(35)]);
    }
  }

  function guarded(callback, ...args) {
    try {
      callback(...args);
    } catch (error) {
      reportError(error);
    }
  }

  // Puts each animation at its end. One without an end is taken away, and a paused one is left as it is.
  function finishAnimations() {
    const running = roots.flatMap((root) => root.getAnimations()).filter((animation) => animation.playState === "running");
    for (const animation of running) {
      animation.finished.catch(() => {});
      try {
        animation.finish();
      } catch {
        animation.cancel();
      }
    }
    for (const svg of document.querySelectorAll("svg:has(animate, animateTransform, animateMotion, set)")) {
      svg.pauseAnimations();
      svg.setCurrentTime(3600);
    }
    return running.length > 0;
  }

  function earliestTimer() {
    let earliest;
    for (const timer of timers.values()) if (!earliest || timer.due < earliest.due) earliest = timer;
    return earliest;
  }

  function runTimer(timer) {
    if (timer.every) timer.due = time + timer.every;
    else timers.delete(timer.id);
    guarded(timer.run);
  }

  async function runFrame() {
    const started = real.now();
    for (const [id, callback] of [...frames]) {
      if (frames.delete(id)) guarded(callback, started + time);
      await null;
    }
    // As in any browser, slow frames are fewer.
    frameDue = time + Math.max(FRAME_MS, real.now() - started);
  }

  const isBusy = () => promises > 0 || hasBusyWorkers();

  function measureGrowth() {
    [edited, measured] = [false, time];
    if (!growth.hasGrown()) return;
    if (time > granted.at + MOST_GROWING_MS) unfinished = true;
    else deadline = Math.max(deadline, time + granted.budget);
  }

  // Runs the page until it has nothing more to do, its budget is spent, or it may have asked for a file.
  // Tells whether anything happened.
  async function advance(budget) {
    if (budget) [deadline, granted, unfinished] = [Math.max(time, deadline) + budget, { at: time, budget }, false];
    if (matchMedia("(scripting: none)").matches) return false;
    for (let worked = false; ; worked = true) {
      stirred = false;
      await nextTask();
      if (mayBeLoading && time <= deadline) {
        mayBeLoading = false;
        time += 0.1;
        return true;
      }
      const timer = earliestTimer();
      const due = Math.min(timer?.due ?? Infinity, frames.size ? frameDue : Infinity);
      if (edited && due < Infinity && (due > deadline || time - measured >= MEASURE_EVERY_MS)) measureGrowth();
      const spent = due > deadline;
      if (due <= time && !spent) {
        if (timer?.due === due) runTimer(timer);
        else await runFrame();
      } else if (isBusy() || document.readyState !== "complete") {
        // Real work is under way. It may wait for a timer, so time passes at its real pace, for free.
        // Some of it, such as decoding an image, ends only with a frame.
        if (++waits % 16 === 0) askForFrame("");
        await realDelay(1);
        time += 1;
        deadline += 1;
        granted.at += 1;
      } else if (stirred && time <= deadline) {
        time += 0.25;
      } else if (unrendered && time <= deadline && (spent || time - lastRealFrame >= REAL_FRAME_EVERY_MS)) {
        unrendered = false;
        const moved = finishAnimations();
        if (moved || observed) {
          // A frame's observers and events come after its callbacks, and may start the next animation.
          await realFrame();
          unrendered ||= moved;
          time += moved ? REAL_FRAME_EVERY_MS : FRAME_MS;
        }
        lastRealFrame = time;
      } else if (spent) {
        finishAnimations();
        return worked;
      } else {
        time = due;
      }
    }
  }

  const report = async (budget) => ({ worked: await advance(budget), unfinished, hasClosedRoots });

  // `window.ready` reads both as a selector and as an expression, so either may hold. Null means neither.
  async function holds(condition) {
    let understood = false;
    try {
      if (document.querySelector(condition)) return true;
      understood = true;
    } catch {}
    try {
      const expression = new Function(`return (${condition.replace(/;\s*$/, "")}\n)`);
      understood = true;
      const value = expression();
      // A promise that waits for a timer must not be awaited here, while the clock stands still.
      const result = typeof value === "function" ? value() : value;
      const pending = nextTask().then(() => false);
      return Boolean(await Promise.race([result instanceof Promise ? result.then((got) => got !== false) : result, pending]));
    } catch {}
    return understood ? false : null;
  }

  Object.defineProperty(window, Symbol.for("pagekiln.clock"), { value: Object.freeze({ advance: report, holds }) });
})();
