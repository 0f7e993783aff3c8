export interface Axis {
  title: string;
  format: (value: number) => string;
  /** Defaults to the minimum and maximum of the points. */
  range?: [number, number];
  isLogarithmic?: boolean;
}

export interface Point {
  x: number;
  y: number;
  name?: string;
  isSelected?: boolean;
}
