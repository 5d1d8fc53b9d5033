// Tells the product when a page takes hold of anything that belongs to its origin, and so would outlast it.
// It runs before the page's scripts. Frames and history are noticed from outside, in `traces.py`.
(() => {
  const tell = window.pagekilnTrace;
  delete window.pagekilnTrace;
  if (window !== top) return;
  window.name = "";

  const { apply, construct } = Reflect;
  const telling = (target) =>
    // Without a prototype, so that the page cannot add a trap that is handed the target.
    new Proxy(target, {
      __proto__: null,
      apply: (inner, self, args) => (tell(""), apply(inner, self, args)),
      construct: (inner, args, kind) => (tell(""), construct(inner, args, kind)),
    });

  const LASTING = [
    [window, "localStorage sessionStorage indexedDB caches cookieStore sharedStorage navigation"],
    [window, "webkitRequestFileSystem webkitResolveLocalFileSystemURL Worker SharedWorker"],
    [Document.prototype, "cookie domain requestStorageAccess"],
    [History.prototype, "scrollRestoration back forward go"],
    [Navigator.prototype, "storage storageBuckets serviceWorker locks credentials clipboard"],
  ];
  for (const [owner, names] of LASTING) {
    for (const name of names.split(" ")) {
      const property = Object.getOwnPropertyDescriptor(owner, name);
      if (!property) continue;
      for (const slot of ["get", "set", "value"]) if (property[slot]) property[slot] = telling(property[slot]);
      if (property.value?.prototype) property.value.prototype.constructor = property.value;
      Object.defineProperty(owner, name, property);
    }
  }
})();
