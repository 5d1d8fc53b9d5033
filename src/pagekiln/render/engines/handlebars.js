// Drives the real Handlebars. Its templates cannot run JavaScript, so all documents share this context.
const compiled = new Map();
let cachedCharacters = 0;

class Fault extends Error {
  constructor(message, loc) {
    super(message);
    Object.assign(this, { file: loc.source, lineNumber: loc.start.line });
  }
}

const call = (helper, params, loc) => ({
  path: { type: "PathExpression", data: false, depth: 0, parts: [helper], original: helper, loc },
  params,
});
const literal = (value, loc) => ({ type: "StringLiteral", value, original: value, loc });

const LOGIC = {
  and: (...values) => values.every(isTrue),
  or: (...values) => values.some(isTrue),
  not: (value) => !isTrue(value),
};
const isTrue = (value) => Boolean(value) && !Handlebars.Utils.isEmpty(value);
const isOurs = (name) => HELPERS.includes(name) || Object.hasOwn(LOGIC, name);
const isTest = (name) => TESTS.includes(name) || Object.hasOwn(LOGIC, name);

// Points calls at the helpers, lists the partials, and in strict mode wraps each printed field in a check.
// Handlebars' own strict mode also refuses {{#if a.b}}, which only tests for a field.
class Preparation extends Handlebars.Visitor {
  constructor(file, strict) {
    super();
    Object.assign(this, { file, strict, partials: [] });
  }

  MustacheStatement(node) {
    if (this.strict && (node.params.length || node.hash)) this.requireArguments(node);
    else if (this.strict && !Object.hasOwn(Handlebars.helpers, node.path.original)) {
      const name = String(node.path.original);
      const path = node.path.type === "PathExpression" ? node.path : call(name, [], node.loc).path;
      Object.assign(node, call("$required", [path, literal(name, node.loc)], node.loc));
    }
    super.MustacheStatement(node);
    this.pointAtHelper(node);
  }

  BlockStatement(node) {
    super.BlockStatement(node);
    this.pointAtHelper(node);
  }

  SubExpression(node) {
    super.SubExpression(node);
    this.pointAtHelper(node);
  }

  // Under its own name a helper would hide the field {{number}} or {{date}}.
  pointAtHelper(node) {
    if (node.params.length && isOurs(node.path.original)) node.path = call(`$${node.path.original}`, [], node.loc).path;
  }

  requireArguments(node) {
    const helper = node.path.original;
    if (isTest(helper) || helper === "log") return;
    const required = (value) => {
      if (value.type === "SubExpression") this.requireArguments(value);
      if (value.type !== "PathExpression") return value;
      return { type: "SubExpression", loc: value.loc, ...call("$required", [value, literal(value.original, value.loc)], value.loc) };
    };
    node.params = node.params.map(required);
    for (const pair of node.hash?.pairs ?? []) pair.value = required(pair.value);
    if (helper === "lookup" && node.type === "MustacheStatement") node.path = call("$lookup", [], node.loc).path;
  }

  PartialStatement(node) {
    super.PartialStatement(node);
    this.notePartial(node);
  }

  PartialBlockStatement(node) {
    super.PartialBlockStatement(node);
    this.notePartial(node);
  }

  notePartial(node) {
    if (node.name.type === "SubExpression" || node.name.data) return;
    let name = String(node.name.original);
    if (/^\.\.?\//.test(name)) {
      name = "/" + this.file.replace(/[^/]*$/, "") + name;
      node.name = literal(name, node.name.loc);
    }
    this.partials.push({ name, line: node.loc.start.line });
  }
}

Handlebars.registerHelper({
  $required(value, name, { loc }) {
    if (value === undefined) throw new Fault(`the data has no field "${name}"`, loc);
    return value;
  },
  $lookup(owner, key, options) {
    return Handlebars.helpers.$required(owner == null ? undefined : options.lookupProperty(owner, key), key, options);
  },
  helperMissing(...args) {
    const { name, loc } = args.at(-1);
    if (args.length > 1) throw new Fault(`Missing helper: "${name}"`, loc);
  },
  log() {},
});
Handlebars.logger.log = () => {};

for (const name of [...HELPERS, ...Object.keys(LOGIC)]) {
  Handlebars.registerHelper(`$${name}`, function (...args) {
    const { hash, loc, fn, inverse } = args.pop();
    if (Object.keys(hash).length) args.push(hash);
    let result;
    try {
      result = Object.hasOwn(LOGIC, name) ? LOGIC[name](...args) : callHelper(name, args, Handlebars.SafeString);
    } catch (error) {
      throw new Fault(error.message, loc);
    }
    return fn ? (result ? fn : inverse)(this) : result;
  });
}

// The innermost template names itself in an error, and the ones around it leave that alone.
function blaming(file, partials, action) {
  try {
    return action();
  } catch (error) {
    if (error.file === undefined) {
      error.file = file;
      error.lineNumber ??= partials.find(({ name }) => error.message.includes(`partial ${name} could`))?.line;
    }
    throw error;
  }
}

function compile([file, text], strict) {
  const key = `${strict}\0${file}\0${text}`;
  if (!compiled.has(key)) {
    const preparation = new Preparation(file, strict);
    const { partials } = preparation;
    // compile() strips standalone lines itself, and doing that twice would strip too much.
    const tree = blaming(file, [], () => Handlebars.parseWithoutProcessing(text, { srcName: file }));
    preparation.accept(tree);
    const template = Handlebars.compile(tree);
    const run = (context, options) => blaming(file, partials, () => template(context, options));
    cachedCharacters += key.length + 2000;
    if (cachedCharacters > CACHE_LIMIT) {
      compiled.clear();
      cachedCharacters = key.length;
    }
    compiled.set(key, run);
  }
  return compiled.get(key);
}

function render(source, data, strict, onlyCompile) {
  const found = new Map();
  const { resolvePartial } = Handlebars.VM;
  try {
    Handlebars.VM.resolvePartial = (partial, context, options) => {
      const resolved = resolvePartial(partial, context, options);
      if (resolved || options.name === "@partial-block") return resolved;
      const name = String(options.name);
      if (!found.has(name)) {
        const file = findPartial(name, source[0]);
        found.set(name, file && compile(file, strict));
      }
      return found.get(name);
    };
    if (onlyCompile) return Handlebars.precompile(source[1]), { html: "" };
    const access = { allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false };
    return { html: compile(source, strict)(parseData(data), access) };
  } catch (error) {
    if (error.message === "Invalid string length") return { outOfMemory: true };
    const message = /call stack/.test(error.message) ? "the template nests or includes itself too deeply" : error.message;
    const line = error.lineNumber ?? Number(/on line (\d+)/.exec(message)?.[1]);
    return { error: [message.slice(0, 2000), error.file ?? source[0], line || null] };
  } finally {
    Handlebars.VM.resolvePartial = resolvePartial;
  }
}
