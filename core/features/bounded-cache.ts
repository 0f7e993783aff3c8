/** Caches up to `capacity` values by timestamp, and evicts the oldest entry first. */
export class BoundedCache<Value> {
  private readonly values = new Map<number, Value>();

  constructor(private readonly capacity: number) {}

  /** An undefined result of `create` is not cached. */
  getOrCreate(timeS: number, create: () => Value | undefined): Value | undefined {
    const key = Math.round(timeS * 1e4);
    const value = this.values.get(key) ?? create();
    if (value !== undefined) this.values.set(key, value);
    if (this.values.size > this.capacity) this.values.delete(this.values.keys().next().value!);
    return value;
  }
}
