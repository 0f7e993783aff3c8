/** As in EGI's SDK. A connector that is being seated gives other codes for a moment. */
const CONFIRMATION_PACKET_COUNT = 1000;

/** Accepts a net code only after `CONFIRMATION_PACKET_COUNT` consecutive packets carry it. */
export class NetCodeDebouncer {
  confirmedCode: number | undefined;
  private candidateCode: number | undefined;
  private runLength = 0;

  addCode(netCode: number): void {
    this.runLength = netCode === this.candidateCode ? this.runLength + 1 : 1;
    this.candidateCode = netCode;
    if (this.runLength >= CONFIRMATION_PACKET_COUNT) this.confirmedCode = netCode;
  }
}
