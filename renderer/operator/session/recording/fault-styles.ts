import type { EegFault } from '#core/quality/eeg-check.ts';

/** `letter` is drawn on the scalp map, so that colour is never the only indicator. */
export const FAULT_STYLES: Record<EegFault, { letter: string; name: string; colour: string; suggestedAction: string }> =
  {
    flat: { letter: 'F', name: 'Flat', colour: 'var(--text)', suggestedAction: 'Check its lead and plug.' },
    clipped: {
      letter: 'C',
      name: 'Clipped',
      colour: 'var(--stress)',
      suggestedAction: 'Seat it on the scalp, and wet it.',
    },
    bridged: { letter: 'B', name: 'Bridged', colour: 'var(--violet)', suggestedAction: 'Dry the scalp between them.' },
    noisy: {
      letter: 'N',
      name: 'Noisy',
      colour: 'var(--warning)',
      suggestedAction: 'Part the hair and wet it; relax the jaw.',
    },
    mains: { letter: 'M', name: 'Mains', colour: 'var(--calm)', suggestedAction: 'Wet it, and move power leads away.' },
  };
