import type { Label } from '#core/protocol/labels.ts';
import type { Random } from '#core/base/random.ts';

/** The target arousal for each label, from 0 to 1. */
const AROUSAL: Partial<Record<Label, number>> = {
  stress: 1,
  preparation: 0.65,
  control: 0.25,
  transition: 0.2,
  amusement: 0.15,
};
const TICK_HZ = 50;
/** Ten minutes of state, so that one device can lag far behind another. */
const HISTORY_TICKS = 600 * TICK_HZ;

/** The physiological state that all simulated sensors share. */
export interface PhysiologyState {
  arousal: number;
  /** Cumulative cycle counts. Integer values mark heartbeats and breath onsets. */
  beats: number;
  breaths: number;
  skinMicrosiemens: number;
  skinCelsius: number;
}

export class PhysiologyModel {
  label: Label = 'none';
  private readonly states: PhysiologyState[] = [];
  private tickCount = 0;
  private latest: PhysiologyState = { arousal: 0, beats: 0, breaths: 0, skinMicrosiemens: 2, skinCelsius: 33.4 };
  private tonicMicrosiemens = 2;
  private sweatDrive = 0;
  private phasicMicrosiemens = 0;
  private driftBpm = 0;

  constructor(private readonly random: Random) {}

  getState(timeS: number): PhysiologyState {
    const position = timeS * TICK_HZ;
    const tick = Math.floor(position);
    while (this.tickCount <= tick + 1) {
      this.latest = this.computeNextState(this.latest);
      this.states[this.tickCount % HISTORY_TICKS] = this.latest;
      this.tickCount++;
    }
    const before = this.states[tick % HISTORY_TICKS]!;
    const after = this.states[(tick + 1) % HISTORY_TICKS]!;
    return { ...before, beats: before.beats + (position - tick) * (after.beats - before.beats) };
  }

  private computeNextState({ arousal, beats, breaths, skinCelsius }: PhysiologyState): PhysiologyState {
    const approach = (value: number, target: number, timeConstantS: number): number =>
      value + (target - value) / (timeConstantS * TICK_HZ);
    const target = AROUSAL[this.label] ?? 0;
    const responsesPerS = (1.5 + 11 * arousal) / 60;
    if (this.random.nextUniform() < responsesPerS / TICK_HZ)
      this.sweatDrive += (0.15 + 0.5 * arousal) * (0.5 + this.random.nextUniform());
    this.sweatDrive = approach(this.sweatDrive, 0, 2);
    this.phasicMicrosiemens = approach(this.phasicMicrosiemens, this.sweatDrive, 0.7);
    this.tonicMicrosiemens = approach(this.tonicMicrosiemens, 2 + 2.5 * arousal, 30);
    this.driftBpm = approach(this.driftBpm, 0, 8) + 0.12 * this.random.nextNormal();
    const sinusArrhythmiaBpm = (4 - 2.5 * arousal) * Math.sin(2 * Math.PI * breaths);
    return {
      arousal: approach(arousal, target, target > arousal ? 5 : 15),
      beats: beats + (68 + 24 * arousal + sinusArrhythmiaBpm + this.driftBpm) / 60 / TICK_HZ,
      breaths: breaths + (13 + 7 * arousal) / 60 / TICK_HZ,
      skinMicrosiemens: this.tonicMicrosiemens + this.phasicMicrosiemens,
      skinCelsius: approach(skinCelsius, 33.4 - 0.8 * arousal, 90),
    };
  }
}
