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

export type StandIn = [copy: { prototype: object }, original: { prototype: object }];

/**
 * Only its constructor can give an object the private fields of the user's own class. An instance that comes back to
 * the driver therefore keeps the methods of the copy, on a prototype that inherits from the original's.
 */
export function graftOntoOriginals(standIns: readonly StandIn[]): void {
  const copies = new Set(standIns.map(([copy]) => copy.prototype));
  const membersOf = (prototype: object): PropertyDescriptorMap =>
    copies.has(prototype)
      ? { ...membersOf(Object.getPrototypeOf(prototype)), ...Object.getOwnPropertyDescriptors(prototype) }
      : {};
  const members = standIns.map(([copy]) => membersOf(copy.prototype));
  standIns.forEach(([{ prototype }, original], index) => {
    Object.setPrototypeOf(Object.defineProperties(prototype, members[index]), original.prototype);
    Reflect.deleteProperty(prototype, 'constructor');
  });
}
