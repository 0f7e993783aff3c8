/** Allows `maxCount` occurrences of each key in each window of `windowMs`. Memory is released when a window ends. */
export class RateLimiter<Key> {
  private readonly counts = new Map<Key, number>();
  private windowStartMs = -Infinity;

  constructor(
    private readonly maxCount: number,
    private readonly windowMs: number,
    private readonly onSuppressed: (key: Key, suppressedCount: number) => void,
  ) {}

  tryAcquire(key: Key, nowMs = performance.now()): boolean {
    if (nowMs - this.windowStartMs >= this.windowMs) {
      this.windowStartMs = nowMs;
      this.flush();
    }
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    return count <= this.maxCount;
  }

  /** Reports what was suppressed, and resets the counts. */
  flush(): void {
    const counts = [...this.counts];
    this.counts.clear();
    for (const [key, count] of counts) if (count > this.maxCount) this.onSuppressed(key, count - this.maxCount);
  }
}
