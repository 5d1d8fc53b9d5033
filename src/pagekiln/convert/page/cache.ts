interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value under a key, which is made if there is none yet. Only the newest Chromiums have this on `Map`. */
export function cached<Key, Value>(store: Store<Key, Value>, key: Key, make: (key: Key) => NoInfer<Value>): Value {
  if (!store.has(key)) store.set(key, make(key));
  return store.get(key) as Value;
}
