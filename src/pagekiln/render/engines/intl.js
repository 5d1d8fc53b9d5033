// Makes the job's locale the default, and a locale that V8 has no data for an error instead of English.
function useLocale(fallback) {
  const { supportedLocalesOf } = Intl.NumberFormat;
  const known = new Set(["en-US"]);
  function checked(locales) {
    if (locales === undefined || locales === "default" || locales.length === 0) locales = fallback;
    if (!known.has(String(locales)) && !supportedLocalesOf(locales).length) {
      throw new RangeError(`Intl has no data for the locale "${locales}"; the helpers may have`);
    }
    known.add(String(locales));
    return locales;
  }
  const guard = (owner, name) => {
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, [locales, ...rest]) => Reflect.apply(target, self, [checked(locales), ...rest]),
      construct: (target, [locales, ...rest], kind) => Reflect.construct(target, [checked(locales), ...rest], kind),
    });
  };
  for (const name of ["NumberFormat", "DateTimeFormat", "RelativeTimeFormat", "ListFormat", "PluralRules", "DisplayNames", "Collator", "Segmenter"]) guard(Intl, name);
  for (const kind of [Number, BigInt, Date]) guard(kind.prototype, "toLocaleString");
  for (const name of ["toLocaleDateString", "toLocaleTimeString"]) guard(Date.prototype, name);
  const { localeCompare } = String.prototype;
  String.prototype.localeCompare = function (other, locales, options) {
    return localeCompare.call(this, other, checked(locales), options);
  };
}
