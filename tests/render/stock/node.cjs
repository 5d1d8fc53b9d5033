// The stock libraries. Each line in is a job, and each line out is its HTML, or null for an error.
const [handlebars, ejs, mustache] = ["handlebars", "ejs", "mustache"].map(require);

const engines = {
  handlebars: ({ source, data, partial }) => handlebars.compile(source)(data, { partials: { p: partial } }),
  ejs: ({ source, data, partial }) => ejs.render(source, data, { includer: () => ({ template: partial }) }),
  mustache: ({ source, data, partial }) => mustache.render(source, data, { p: partial }),
};

require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const job = JSON.parse(line);
  let html = null;
  try {
    html = engines[job.engine](job);
  } catch {}
  console.log(JSON.stringify(html));
});
