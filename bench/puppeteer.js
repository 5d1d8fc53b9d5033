// The baselines: a Puppeteer service that takes pagekiln's request.  node puppeteer.js MODE CHROMIUM
// The mode `once` prints one document and ends.  node puppeteer.js once CHROMIUM TEMPLATE DATA
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import Handlebars from "handlebars";
import puppeteer from "puppeteer-core";

const [mode, executablePath] = process.argv.slice(2);
const cores = os.availableParallelism();
const launch = {
  executablePath,
  headless: "shell",
  pipe: true,
  args: ["--no-sandbox", "--disable-gpu", "--font-render-hinting=none", "--disable-background-networking"],
};
const margin = { top: "15mm", right: "15mm", bottom: "15mm", left: "15mm" };
const TYPES = { js: "text/javascript", svg: "image/svg+xml", png: "image/png", woff2: "font/woff2", css: "text/css" };
const compiled = new Map();
const assets = new Map();
const CHARTS_AT_REST = "!window.Chart || Object.values(Chart.instances).every((chart) => !chart.canvas?.isConnected || !Chart.animator.running(chart))";
let origin;

async function print(page, { html, ...running }, waitUntil) {
  await page.setContent(html.replace("<head>", `<head><base href="${origin}/">`), { waitUntil, timeout: 300_000 });
  if (waitUntil === "load" && mode === "reused-waiting") await page.waitForFunction(CHARTS_AT_REST, { polling: 20 });
  return page.pdf({ format: "A4", margin, printBackground: true, tagged: false, ...running, timeout: 300_000 });
}

// Gives each job one of `slots`, in turn.
function pooled(slots, job) {
  const waiting = [];
  return async (document) => {
    const slot = slots.pop() ?? (await new Promise((resolve) => waiting.push(resolve)));
    try {
      return await job(slot, document);
    } finally {
      if (waiting.length) waiting.shift()(slot);
      else slots.push(slot);
    }
  };
}

const browsers = () => Promise.all(Array.from({ length: cores }, () => puppeteer.launch(launch)));

const MODES = {
  async "network-idle"() {
    // It spends most of its time waiting, so it gets more jobs than cores.
    const { Cluster } = await import("puppeteer-cluster");
    const cluster = await Cluster.launch({
      puppeteer,
      puppeteerOptions: launch,
      concurrency: Cluster.CONCURRENCY_CONTEXT,
      maxConcurrency: 2 * cores,
      timeout: 300_000,
    });
    await cluster.task(({ page, data }) => print(page, data, "networkidle0"));
    return (document) => cluster.execute(document);
  },
  async "new-tab"() {
    return pooled(await browsers(), async (browser, document) => {
      const page = await browser.newPage();
      try {
        return await print(page, document, "load");
      } finally {
        await page.close();
      }
    });
  },
  // A tab that waits for an animation uses little CPU, so there are more of them.
  async "reused-waiting"() {
    const pages = await Promise.all([...(await browsers()), ...(await browsers())].map((browser) => browser.newPage()));
    return pooled(pages, (page, document) => print(page, document, "load"));
  },
  async "reused-tab"() {
    const pages = await Promise.all((await browsers()).map((browser) => browser.newPage()));
    return pooled(pages, (page, document) => print(page, document, "load"));
  },
};

if (mode === "once") {
  const [template, data] = process.argv.slice(4).map((file) => fs.readFileSync(file, "utf8"));
  const browser = await puppeteer.launch(launch);
  const [page] = await browser.pages();
  fs.writeFileSync(1, await print(page, { html: Handlebars.compile(template)(JSON.parse(data)) }, "load"));
  await browser.close();
  process.exit();
}

const convert = await MODES[mode]();

const server = http.createServer(async (request, response) => {
  if (request.method === "GET") {
    const name = request.url.slice(1);
    const headers = { "Cache-Control": "max-age=86400", "Access-Control-Allow-Origin": "*" };
    response.writeHead(assets.has(name) ? 200 : 404, { ...headers, "Content-Type": TYPES[name.split(".").pop()] ?? "" });
    return response.end(assets.get(name));
  }
  try {
    const job = JSON.parse(Buffer.concat(await request.toArray()));
    for (const [name, base64] of Object.entries(job.assets ?? {})) {
      if (!assets.has(name)) assets.set(name, Buffer.from(base64, "base64"));
    }
    const render = (text) => (compiled.get(text) ?? compiled.set(text, Handlebars.compile(text)).get(text))(job.data);
    const margins = (text) => `<div style="font-size:10pt;margin:0 15mm">${render(text)}</div>`;
    const { header, footer } = job.options ?? {};
    const running = footer && { displayHeaderFooter: true, headerTemplate: margins(header ?? ""), footerTemplate: margins(footer) };
    const pdf = await convert({ html: render(job.template), ...running });
    response.writeHead(200, { "Content-Type": "application/pdf" }).end(pdf);
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});
server.listen(0, "127.0.0.1", () => {
  origin = `http://127.0.0.1:${server.address().port}`;
  console.log(`Serving on ${origin}`);
});
