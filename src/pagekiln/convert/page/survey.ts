/** The part that every document runs. `../js/styles.js` calls it while it reads the document's CSS. */

import { noRisks, noteRule, weighRisks } from "./survey/risks.ts";

Object.assign(page, { noRisks, noteRule, weighRisks });
