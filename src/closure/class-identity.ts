// A class is one object in each process, however often it arrives, so that `instanceof` holds for records that have
// been through a shuffle or have come back to the driver.
const ids = new WeakMap<object, string>();
const classes = new Map<string, WeakRef<object>>();
const collected = new FinalizationRegistry<string>((id) => {
  if (!classWithId(id)) classes.delete(id);
});

export function classWithId(id: string): object | undefined {
  return classes.get(id)?.deref();
}

export function rememberClass(type: object, id: string): void {
  ids.set(type, id);
  classes.set(id, new WeakRef(type));
  collected.register(type, id);
}

export function idOfClass(type: object): string {
  if (!ids.has(type)) rememberClass(type, crypto.randomUUID());
  return ids.get(type)!;
}
