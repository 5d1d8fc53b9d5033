// Drives the real Handlebars. Its templates cannot run JavaScript, so all documents share this context.
const compiled = new Map();
let cachedCharacters = 0;

class Fault extends Error {
  constructor(message, line) {
    super(message);
    this.lineNumber = line;
  }
}

const call = (helper, params, loc) => ({
  path: { type: "PathExpression", data: false, depth: 0, parts: [helper], original: helper, loc },
  params,
});
const literal = (value, loc) => ({ type: "StringLiteral", value, original: value, loc });

// Lists the partials that a template names, and in strict mode wraps each printed field in a check.
// Handlebars' own strict mode also refuses {{#if a.b}}, which only tests for a field.
class Preparation extends Handlebars.Visitor {
  constructor(file, strict) {
    super();
    Object.assign(this, { file, strict, partials: [] });
  }

  MustacheStatement(node) {
    super.MustacheStatement(node);
    const name = String(node.path.original);
    if (this.strict && !node.params.length && !node.hash && !Object.hasOwn(Handlebars.helpers, name)) {
      const path = node.path.type === "PathExpression" ? node.path : call(name, [], node.loc).path;
      Object.assign(node, call("$required", [path, literal(name, node.loc)], node.loc));
    }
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
    if (value === undefined) throw new Fault(`the data has no field "${name}"`, loc.start.line);
    return value;
  },
  helperMissing(...args) {
    const { name, loc } = args.at(-1);
    if (args.length > 1) throw new Fault(`Missing helper: "${name}"`, loc.start.line);
  },
  log() {},
});
Handlebars.logger.log = () => {};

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

function compile([file, text], strict, cacheLimit) {
  const key = `${strict}\0${file}\0${text}`;
  if (!compiled.has(key)) {
    const preparation = new Preparation(file, strict);
    const { partials } = preparation;
    // compile() strips standalone lines itself, and doing that twice would strip too much.
    const tree = blaming(file, [], () => Handlebars.parseWithoutProcessing(text));
    preparation.accept(tree);
    const template = Handlebars.compile(tree);
    const run = (context, options) => blaming(file, partials, () => template(context, options));
    cachedCharacters += key.length + 2000;
    if (cachedCharacters > cacheLimit) {
      compiled.clear();
      cachedCharacters = key.length;
    }
    compiled.set(key, { run, partials });
  }
  return compiled.get(key);
}

// Answers with the HTML, an error, or the names of partials to supply before asking again.
function render(source, known, data, strict, cacheLimit) {
  const wanted = new Set();
  const supplied = new Map(known);
  const { resolvePartial } = Handlebars.VM;
  try {
    const main = compile(source, strict, cacheLimit);
    const found = new Map();
    for (const [name, partial] of supplied) {
      if (partial) found.set(name, compile(partial, strict, cacheLimit));
    }
    for (const { name } of [main, ...found.values()].flatMap(({ partials }) => partials)) {
      if (!supplied.has(name)) wanted.add(name);
    }
    if (wanted.size) return { wanted: [...wanted] };

    // A name that comes from the data is only known now.
    Handlebars.VM.resolvePartial = (partial, context, options) => {
      const resolved = resolvePartial(partial, context, options);
      if (resolved || options.name === "@partial-block") return resolved;
      const name = String(options.name);
      if (supplied.has(name)) return found.get(name)?.run;
      wanted.add(name);
      return () => "";
    };
    const html = main.run(parseData(data), { allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false });
    return wanted.size ? { wanted: [...wanted] } : { html };
  } catch (error) {
    if (error.message === "Invalid string length") return { outOfMemory: true };
    const message = /call stack/.test(error.message) ? "the template nests or includes itself too deeply" : error.message;
    const line = error.lineNumber ?? Number(/on line (\d+)/.exec(message)?.[1]);
    return { error: [message.slice(0, 2000), error.file ?? source[0], line || null] };
  } finally {
    Handlebars.VM.resolvePartial = resolvePartial;
  }
}
