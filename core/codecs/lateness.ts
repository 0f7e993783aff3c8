/** Reads this close together are parts of one delivery, and not independent observations of its delay. */
const DELIVERY_DURATION_S = 0.01;
/** A minimum that has not fallen for this long, and over this many reads, is not that of a draining backlog. */
const SETTLING_DURATION_S = 1;
const SETTLING_READ_COUNT = 3;
/** The evidence needs a sort, so it is computed again only when the series has grown by this factor. */
const EVIDENCE_GROWTH_FACTOR = 1.1;

/** The lateness of consecutive deliveries on one connection, relative to its baseline delay. */
export class LatenessSeries {
  minLatenessS = Infinity;
  readonly valuesS: number[] = [];
  private deliveryStartS = -Infinity;
  private settlingStartS = 0;
  private settlingReadCount = 0;
  private evidence = { value: 0, deliveryCount: 0 };

  /** A fall of the minimum by more than `toleranceS` restarts settling. */
  constructor(
    private readonly toleranceS: number,
    private readonly maxDeliveryCount = Infinity,
  ) {}

  addRead(latenessS: number, arrivalS: number): void {
    const { valuesS } = this;
    if (arrivalS - this.deliveryStartS < DELIVERY_DURATION_S) {
      valuesS.push(Math.min(valuesS.pop()!, latenessS));
    } else {
      valuesS.push(latenessS);
      this.deliveryStartS = arrivalS;
    }
    if (valuesS.length > this.maxDeliveryCount) valuesS.shift();
    if (latenessS < this.minLatenessS - this.toleranceS) {
      this.settlingStartS = arrivalS;
      this.settlingReadCount = 0;
    }
    this.settlingReadCount++;
    this.minLatenessS = Math.min(this.minLatenessS, latenessS);
  }

  isSettled(nowS: number): boolean {
    return this.settlingReadCount >= SETTLING_READ_COUNT && nowS - this.settlingStartS >= SETTLING_DURATION_S;
  }

  /** The later half of the values, which excludes any from just before a loss. */
  getRecentValuesS(): number[] {
    return this.valuesS.slice(this.valuesS.length >> 1);
  }

  getLossEvidence(): number {
    const { valuesS } = this;
    if (valuesS.length >= EVIDENCE_GROWTH_FACTOR * this.evidence.deliveryCount) {
      const value = Math.max(computeLossEvidence(valuesS), computeLossEvidence(this.getRecentValuesS()));
      this.evidence = { value, deliveryCount: valuesS.length };
    }
    return this.evidence.value;
  }
}

/**
 * −ln p for the hypothesis that jitter alone gave these positive values. Jitter reaches down to 0, whereas a loss
 * raises the lower bound. If the distribution function of delay grows as x² from 0, the minimum exceeds r times the
 * k-th smallest value with probability (1 − r²)^(k − 1).
 */
function computeLossEvidence(latenessesS: readonly number[]): number {
  const sortedS = Float64Array.from(latenessesS).sort();
  let evidence = 0;
  for (let rank = 1; rank < sortedS.length; rank++)
    evidence = Math.max(evidence, -rank * Math.log(1 - (sortedS[0]! / sortedS[rank]!) ** 2));
  return evidence;
}
