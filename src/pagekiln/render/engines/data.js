// Reads JSON so that a number which a double cannot hold arrives as its exact text.
function parseData(json) {
  // A reviver makes parsing several times slower, and up to 15 digits always fit.
  if (!/\d(?:\.?\d){15}|\d[eE][-+]?\d{2}/.test(json)) return JSON.parse(json);
  const digits = (text) => text.replace(/[eE].*|[-.]/g, "").replace(/^0+/, "").replace(/(?<!0)0+$/, "");
  return JSON.parse(json, (key, value, { source }) => {
    if (typeof value !== "number") return value;
    // Past 2^53 a whole number may still print right, but 1e21 would not.
    const whole = /^-?\d+$/.test(source);
    const fits = whole ? Number.isSafeInteger(value) : digits(String(value)) === digits(source);
    return fits ? value : source;
  });
}
