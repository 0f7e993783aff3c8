export type EstimationEvent = { timeS: number } & (
  | { type: 'refit'; device: string }
  | { type: 'calibrated'; signals: string; cleanS: number }
  | { type: 'reveal'; reason: string }
  | { type: 'conceal' }
);
