/**
 * Updates the per-channel minima `lows` and maxima `highs` with `rowCount` rows of `channelCount` floats, ignoring NaN.
 * It processes four channels at a time, so all three arrays need up to three values of padding.
 */
export function foldExtremes(values: usize, rowCount: i32, channelCount: i32, lows: usize, highs: usize): void {
  const rowBytes = <usize>channelCount * 4;
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    let low = v128.load(lows + offset);
    let high = v128.load(highs + offset);
    for (let row = 0, address = values + offset; row < rowCount; row++, address += rowBytes) {
      low = f32x4.pmin(low, v128.load(address));
      high = f32x4.pmax(high, v128.load(address));
    }
    v128.store(lows + offset, low);
    v128.store(highs + offset, high);
  }
}
