/** Derives a value from each object only once, and keeps it for as long as that object lives. */
export function oncePer<Key extends object, Rest extends unknown[], Value>(
  derive: (key: Key, ...rest: Rest) => Value,
): (key: Key, ...rest: Rest) => Value {
  const known = new WeakMap<Key, Value>();
  return (key, ...rest) => {
    let value = known.get(key);
    if (value === undefined) {
      value = derive(key, ...rest);
      known.set(key, value);
    }
    return value;
  };
}
