// Drives the real EJS, for one template. `fs` and `path` find nothing: includes come by way of the bridge.
function load(define, modules) {
  const module = { exports: {} };
  define(module.exports, (name) => modules[name.replace("node:", "")], module);
  return module.exports;
}
const nothing = () => "";
const ejs = load(defineEjs, {
  fs: { existsSync: nothing },
  path: { basename: nothing, extname: nothing, dirname: nothing, resolve: nothing },
  "./utils.js": load(defineUtils, {}),
});

class Safe extends String {}
// As text, `div(a, b) + c` would join the two.
class Fraction extends Number {
  constructor(text) {
    super(text);
    this.toString = this.toJSON = () => text;
  }
}
// 3 * 0.075 is 0.22499999999999998, which would round to the wrong cent.
const meant = (value) => (typeof value === "number" && value % 1 && String(+value.toPrecision(15)).length < 15 ? +value.toPrecision(15) : value);
let uncompiled;

function offerHelpers(strict) {
  const helpers = {};
  for (const name of HELPERS) {
    helpers[name] = (...args) => {
      if (strict && args.includes(undefined) && !TESTS.includes(name)) throw new Error(`${name} was given a field that the data lacks`);
      return callHelper(name, args.map(meant), Safe, Fraction);
    };
  }
  globalThis.helpers = helpers;
  // A bare name is defined only for a template that calls it, so `typeof date` still tests for a field.
  return (text) => {
    for (const [, name] of text.matchAll(/(?<![\w$.])(\w{2,8})\s*\(/g)) if (HELPERS.includes(name)) globalThis[name] ??= helpers[name];
  };
}

// In strict mode each printed expression passes through a check.
function checkPrints(json) {
  const { scanLine } = ejs.Template.prototype;
  const { ESCAPED, RAW } = ejs.Template.modes;
  ejs.Template.prototype.scanLine = function (line) {
    const printed = [ESCAPED, RAW].includes(this.mode) && !Object.values(this.tags).includes(line) && !/^\s*include\(/.test(line);
    const start = this.source.length;
    scanLine.call(this, line);
    if (!printed) return;
    const opening = this.mode === RAW ? "__append(" : "__append(escapeFn(";
    const [before, call] = [this.source.slice(0, start), this.source.slice(start)];
    const closing = this.mode === RAW ? /\)\n(    ; __line = \d+\n)?$/ : /\)\)\n(    ; __line = \d+\n)?$/;
    this.source = before + call.replace(opening, () => `${opening}__required(${JSON.stringify(line.trim())}, `).replace(closing, ")$&");
  };
  // Joined to text or used in a sum, a missing field shows as one of these words.
  const signs = ["undefined", "NaN"].filter((word) => !json.includes(word));
  globalThis.__required = (expression, value) => {
    const shows = (word) => (typeof value === "string" || typeof value === "number") && String(value).includes(word) && !expression.includes(word);
    if (value === undefined || signs.some(shows)) throw new Error(`the data has no field for "${expression}"`);
    return value;
  };
}

function render([name, text], json, strict, locale, onlyCompile) {
  const offerBareNames = offerHelpers(strict);
  const { compile } = ejs.Template.prototype;
  ejs.Template.prototype.compile = function () {
    offerBareNames(this.templateText);
    try {
      return compile.call(this);
    } catch (error) {
      uncompiled = [this.opts.filename, error instanceof SyntaxError ? this.source : this.currentLine];
      throw error;
    }
  };
  const found = new Map();
  const options = {
    filename: name,
    cache: true,
    escape: (value) => (value instanceof Safe ? String(value) : ejs.escapeXML(value)),
    includer(path) {
      const key = `${this.filename}\0${path}`;
      // EJS looks beside the including file first.
      if (!found.has(key)) found.set(key, (!path.startsWith("/") && findPartial(`./${path}`, this.filename)) || findPartial(path, this.filename));
      if (!found.get(key)) throw new Error(`Could not find the include file "${path}"`);
      const [filename, template] = found.get(key);
      return { filename, template };
    },
  };
  try {
    useLocale(locale);
    if (strict) checkPrints(json);
    const data = parseData(json);
    const isObject = typeof data === "object" && !Array.isArray(data);
    const template = ejs.compile(text, options);
    return { html: onlyCompile ? "" : template(isObject ? data : { data }).toWellFormed() };
  } catch (error) {
    const message = String(error?.message ?? error);
    if (/(Invalid string length|Array buffer allocation failed)$/.test(message)) return { outOfMemory: true };
    return { error: message.replace(/(Maximum call stack size exceeded|Invalid regular expression: .*: Stack overflow)$/, "the template calls or includes itself too deeply"), uncompiled };
  }
}
