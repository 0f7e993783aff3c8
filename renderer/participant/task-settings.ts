import type { ParticipantView } from '#core/session/screen-types.ts';

/** The settings of the task named `Name`, which its component receives as the `screen` prop. */
export type TaskSettings<Name> = ParticipantView['screen'] & { task: Name };
