import { setFlagsFromString } from 'node:v8';

/**
 * For long-running streaming processes. V8 doubles its young generation whenever the cumulative size of surviving
 * objects exceeds it, so even a steady load would add tens of megabytes over the first hours.
 */
export function limitYoungGenerationGrowth(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
