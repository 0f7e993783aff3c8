/** Above this cell count, cached ranks would use too much memory, so each call sorts by value. */
const MAX_RANKED_CELLS = 16e6;
const MIN_RADIX_SORT_LENGTH = 40;

interface RankedColumn {
  rankOfRow: Int32Array;
  rowOfRank: Int32Array;
  valueOfRank: Float32Array;
}

/** Sorts any subset of a table's rows by one column, in time proportional to the subset's size. */
export class ColumnSorter {
  /** The results of `sort`. */
  readonly values: Float32Array;
  readonly order: Int32Array;
  private readonly bits: Int32Array;
  private readonly scratchBits: Int32Array;
  private readonly scratchOrder: Int32Array;
  private readonly buckets = new Int32Array(256);
  private readonly ranked: (RankedColumn | undefined)[] | undefined;
  /** Two-level bitset: one bit per rank, and one bit per non-zero word of `marks`. Both are zero between calls. */
  private readonly marks: Int32Array;
  private readonly markedWords: Int32Array;

  constructor(private readonly rows: readonly Float32Array[]) {
    const count = rows.length;
    const columnCount = rows[0]!.length;
    this.values = new Float32Array(count);
    this.bits = new Int32Array(this.values.buffer);
    this.order = new Int32Array(count);
    this.scratchBits = new Int32Array(count);
    this.scratchOrder = new Int32Array(count);
    this.ranked =
      count * columnCount <= MAX_RANKED_CELLS ? new Array<undefined>(columnCount).fill(undefined) : undefined;
    this.marks = new Int32Array((count >> 5) + 1);
    this.markedWords = new Int32Array((count >> 10) + 1);
  }

  /** Sorts `rowIndices[start..end)` by `column` into `values` and `order`. */
  sort(column: number, rowIndices: Int32Array, start: number, end: number): void {
    if (!this.ranked) return this.sortByValue(column, rowIndices, start, end);
    this.ranked[column] ??= this.rankColumn(column);
    const { rankOfRow, rowOfRank, valueOfRank } = this.ranked[column];
    const { marks, markedWords, values, order } = this;
    for (let index = start; index < end; index++) {
      const rank = rankOfRow[rowIndices[index]!]!;
      marks[rank >> 5]! |= 1 << rank;
      markedWords[rank >> 10]! |= 1 << (rank >> 5);
    }
    let count = 0;
    for (let group = 0; group < markedWords.length; group++) {
      for (let remainingWords = markedWords[group]!; remainingWords !== 0; remainingWords &= remainingWords - 1) {
        const word = (group << 5) + 31 - Math.clz32(remainingWords & -remainingWords);
        for (let remainingBits = marks[word]!; remainingBits !== 0; remainingBits &= remainingBits - 1) {
          const rank = (word << 5) + 31 - Math.clz32(remainingBits & -remainingBits);
          values[count] = valueOfRank[rank]!;
          order[count++] = rowOfRank[rank]!;
        }
        marks[word] = 0;
      }
      markedWords[group] = 0;
    }
  }

  private rankColumn(column: number): RankedColumn {
    const rankOfRow = this.order.map((_, row) => row);
    this.sortByValue(column, rankOfRow, 0, rankOfRow.length);
    this.order.forEach((row, rank) => {
      rankOfRow[row] = rank;
    });
    return { rankOfRow, rowOfRank: this.order.slice(), valueOfRank: this.values.slice() };
  }

  private sortByValue(column: number, rowIndices: Int32Array, start: number, end: number): void {
    const { values, order, rows } = this;
    const count = end - start;
    for (let index = 0; index < count; index++) {
      const row = rowIndices[start + index]!;
      order[index] = row;
      values[index] = rows[row]![column]!;
    }
    if (count >= MIN_RADIX_SORT_LENGTH) {
      for (let shift = 0; shift < 32; shift += 16) {
        this.runRadixPass(this.bits, order, this.scratchBits, this.scratchOrder, count, shift);
        this.runRadixPass(this.scratchBits, this.scratchOrder, this.bits, order, count, shift + 8);
      }
      return;
    }
    for (let next = 1; next < count; next++) {
      const value = values[next]!;
      const row = order[next]!;
      let index = next;
      for (; index > 0 && values[index - 1]! > value; index--) {
        values[index] = values[index - 1]!;
        order[index] = order[index - 1]!;
      }
      values[index] = value;
      order[index] = row;
    }
  }

  /** One pass of a radix sort. */
  private runRadixPass(
    bits: Int32Array,
    order: Int32Array,
    nextBits: Int32Array,
    nextOrder: Int32Array,
    count: number,
    shift: number,
  ): void {
    const buckets = this.buckets.fill(0);
    for (let index = 0; index < count; index++) buckets[getRadixDigit(bits[index]!, shift)]!++;
    for (let digit = 0, offset = 0; digit < 256; digit++) {
      const size = buckets[digit]!;
      buckets[digit] = offset;
      offset += size;
    }
    for (let index = 0; index < count; index++) {
      const targetIndex = buckets[getRadixDigit(bits[index]!, shift)]!++;
      nextBits[targetIndex] = bits[index]!;
      nextOrder[targetIndex] = order[index]!;
    }
  }
}

/** A float's bits sort like its value once the sign is flipped, and every other bit too if it is negative. */
function getRadixDigit(bits: number, shift: number): number {
  return ((bits ^ ((bits >> 31) | (1 << 31))) >> shift) & 255;
}
