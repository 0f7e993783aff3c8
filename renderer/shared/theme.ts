import type { Label } from '#core/protocol/labels.ts';

/** Resolves a colour variable of `theme.css` to `#rrggbb`, because canvases cannot use CSS variables. */
export function getThemeColour(name: string): string {
  const context = new OffscreenCanvas(1, 1).getContext('2d')!;
  context.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  return context.fillStyle;
}

const LABEL_TONES: Partial<Record<Label, string>> = {
  baseline: 'calm',
  rest: 'calm',
  control: 'calm',
  stress: 'stress',
  preparation: 'warning',
  recovery: 'good',
  amusement: 'good',
  meditation: 'good',
};

/** Returns the name of the theme colour for `label`. Always show the label's text with it. */
export function getLabelTone(label: Label): string {
  return LABEL_TONES[label] ?? 'neutral';
}
