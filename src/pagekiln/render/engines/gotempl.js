// Runs the Go program. Its WASI has a clock and nothing else: no file, argument or environment variable.
const BAD_FILE = 8;
// WebAssembly never gives memory back.
const MOST_BYTES_KEPT = 128 * 2 ** 20;
let program, go, complaint;

const bytes = (start, length) => new Uint8Array(go.memory.buffer, start >>> 0, length >>> 0);
const view = () => new DataView(go.memory.buffer);
const noneOf = (count, size) => ([count, size].forEach((at) => view().setUint32(at >>> 0, 0, true)), 0);

const wasi = {
  args_sizes_get: noneOf,
  environ_sizes_get: noneOf,
  args_get: () => 0,
  environ_get: () => 0,
  sched_yield: () => 0,
  clock_time_get: (clock, precision, at) => (view().setBigUint64(at >>> 0, BigInt(Date.now()) * 1_000_000n, true), 0),
  random_get(start, length) {
    bytes(start, length).forEach((_, index, all) => (all[index] = Math.random() * 256));
    return 0;
  },
  fd_write(file, parts, count, written) {
    const part = bytes(view().getUint32(parts >>> 0, true), view().getUint32((parts >>> 0) + 4, true));
    if (complaint.length < 2000) complaint += String.fromCharCode(...part.subarray(0, 2000));
    view().setUint32(written >>> 0, part.length, true);
    return 0;
  },
  proc_exit() {
    throw new Error(complaint);
  },
};
const imports = {
  wasi_snapshot_preview1: new Proxy(wasi, { get: (_, name) => wasi[name] ?? (() => BAD_FILE) }),
  bridge: {
    send: (start, length) => send(bytes(start, length)),
    receive: (start, length) => receive(length, (part, offset) => bytes(start, length).set(part, offset)),
  },
};

function compileProgram() {
  const code = new Uint8Array(send(Uint8Array.from("program", (letter) => letter.charCodeAt(0))));
  receive(code.length, (part, offset) => code.set(part, offset));
  return new WebAssembly.Module(code);
}

// A Go template can change nothing but its own variables, so documents share the program until it fails.
function render() {
  complaint = "";
  try {
    if (!go) {
      go = new WebAssembly.Instance((program ??= compileProgram()), imports).exports;
      go._initialize();
    }
    go.render();
    if (go.memory.buffer.byteLength > MOST_BYTES_KEPT) go = undefined;
    return {};
  } catch (error) {
    go = undefined;
    if (/out of memory/i.test(complaint + error.message)) return { outOfMemory: true };
    if (/stack/.test(complaint + error.message)) return { tooDeep: true };
    throw error;
  }
}
