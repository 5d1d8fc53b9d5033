/** What `../js/clock.js` needs to tell when a page's scripts are done. It runs among them, in the page's own world. */

export { Growth } from "./scripts/growth.ts";
export { watchWorkers } from "./scripts/workers.ts";
