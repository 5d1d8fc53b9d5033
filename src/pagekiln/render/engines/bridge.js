// This side of bridge.py. `ring` runs Python at once, and the two share `mailbox`.
const mailbox = new SharedArrayBuffer(8 + 65536);
const header = new Int32Array(mailbox, 0, 2);
const chunk = new Uint8Array(mailbox, 8);
const [MORE_QUESTION, LAST_QUESTION, MORE_ANSWER] = [0, 1, 2];

// Gives the length of the answer, which `receive` then reads.
function send(question) {
  for (let start = 0, last = false; !last; start += chunk.length) {
    const part = question.subarray(start, start + chunk.length);
    last = start + chunk.length >= question.length;
    chunk.set(part);
    header[0] = last ? LAST_QUESTION : MORE_QUESTION;
    header[1] = part.length;
    ring();
  }
  return header[1];
}

function receive(length, take) {
  for (let start = 0; start < length; start += chunk.length) {
    if (start) {
      header[0] = MORE_ANSWER;
      ring();
    }
    take(chunk.subarray(0, Math.min(chunk.length, length - start)), start);
  }
}

// A bare V8 has no TextEncoder.
function ask(...question) {
  const binary = unescape(encodeURIComponent(JSON.stringify(question)));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  let answer = "";
  receive(send(bytes), (part) => (answer += String.fromCharCode.apply(null, part)));
  return decodeURIComponent(escape(answer));
}

// The name and text of a partial, or nothing.
function findPartial(name, includer) {
  const found = ask("partial", name, includer);
  const end = found.indexOf("\0");
  return end < 0 ? undefined : [found.slice(1, end), found.slice(end + 1)];
}

// `Safe` is the engine's class for HTML that it does not escape, and `Fraction` for one that a double cannot hold.
function callHelper(name, args, Safe, Fraction) {
  // JSON would turn NaN into null, which a helper prints as nothing.
  const asText = (value) => value instanceof Safe || typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) || (value instanceof Date && isNaN(value));
  const answer = ask(name, ...args.map((value) => (asText(value) ? String(value) : value)));
  const [kind, text] = [answer[0], answer.slice(1)];
  if (kind === "e") throw new Error(text);
  if (kind === "h" || kind === "j") return text && new Safe(text);
  if (kind === "t" || kind === "f") return kind === "t";
  if (kind === "a") return args[text];
  if (kind === "x" && Fraction && text.includes(".")) return new Fraction(text);
  return kind === "n" ? Number(text) : text;
}
