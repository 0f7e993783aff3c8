import pLimit from 'p-limit';
import { UserError } from '#core/base/errors.ts';

/** Prevents operations on the study or the devices from overlapping with each other or with a recording. */
export class SessionGuard {
  /** The ID of the session that is recording or being saved. Only `SessionService` writes it. */
  activeSessionId: number | undefined;
  private readonly mutex = pLimit(1);

  get isRecording(): boolean {
    return this.activeSessionId !== undefined;
  }

  /** Serialises changes of study, devices or session, so that a double click cannot start two. It is not re-entrant. */
  runExclusive<T>(task: () => Promise<T> | T): Promise<T> {
    return this.mutex(task);
  }

  /** @param messagePrefix names the rejected operation, such as "The study cannot be changed" */
  assertNotRecording(messagePrefix: string): void {
    if (this.isRecording)
      throw new UserError(`${messagePrefix} while a session is recording. Finish the session first.`);
  }
}
