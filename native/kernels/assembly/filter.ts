/**
 * Runs second-order sections in place over `rowCount` rows of `channelCount` float64 channels (a multiple of 2).
 * A section is b0, b1, b2, a1, a2. `state` holds two rows for each section.
 * Float64, because float32 is too coarse for poles near 0 Hz.
 */
export function filterBiquads(
  samples: i32,
  rowCount: i32,
  channelCount: i32,
  sections: i32,
  sectionCount: i32,
  state: i32,
): void {
  const rowBytes = channelCount * 8;
  for (let section = 0; section < sectionCount; section++) {
    const coefficients = sections + section * 40;
    const b0 = v128.load64_splat(coefficients, 0);
    const b1 = v128.load64_splat(coefficients, 8);
    const b2 = v128.load64_splat(coefficients, 16);
    const a1 = v128.load64_splat(coefficients, 24);
    const a2 = v128.load64_splat(coefficients, 32);
    const first = state + section * 2 * rowBytes;
    const second = first + rowBytes;
    // Channels are the inner loop: they are independent, so the processor overlaps their recurrences.
    for (let row = 0; row < rowCount; row++) {
      const start = samples + row * rowBytes;
      for (let offset = 0; offset < rowBytes; offset += 16) {
        const input = v128.load(start + offset);
        const output = f64x2.add(f64x2.mul(b0, input), v128.load(first + offset));
        v128.store(
          first + offset,
          f64x2.add(f64x2.sub(f64x2.mul(b1, input), f64x2.mul(a1, output)), v128.load(second + offset)),
        );
        v128.store(second + offset, f64x2.sub(f64x2.mul(b2, input), f64x2.mul(a2, output)));
        v128.store(start + offset, output);
      }
    }
  }
}

/** Writes `rowCount` rows of `channelCount` float32 values (a multiple of 4), interpolated at source rows `first + i * step`. */
export function interpolateRows(
  source: i32,
  channelCount: i32,
  first: f64,
  step: f64,
  target: i32,
  rowCount: i32,
): void {
  const rowBytes = channelCount * 4;
  for (let row = 0; row < rowCount; row++) {
    const position = first + step * row;
    const before = source + <i32>position * rowBytes;
    const weight = <f32>(position - floor(position));
    // At an integer position, do not read the next row, which may be out of bounds.
    const after = weight == 0 ? before : before + rowBytes;
    const weights = f32x4.splat(weight);
    for (let offset = 0; offset < rowBytes; offset += 16) {
      const low = v128.load(before + offset);
      v128.store(
        target + row * rowBytes + offset,
        f32x4.add(low, f32x4.mul(weights, f32x4.sub(v128.load(after + offset), low))),
      );
    }
  }
}

/**
 * Runs second-order sections in place over one float64 channel, visiting `count` samples `step` apart from `first`, so a
 * step of -1 runs backwards. Each section starts as if the first sample had always been its input.
 * Sections run two at a time, so that the processor overlaps their recurrences: `sectionCount` is even.
 */
export function filterSettled(first: i32, count: i32, step: i32, sections: i32, sectionCount: i32): void {
  for (let section = sections; section < sections + sectionCount * 40; section += 80) {
    const b0 = loadCoefficientPair(section, 0);
    const b1 = loadCoefficientPair(section, 1);
    const b2 = loadCoefficientPair(section, 2);
    const a1 = loadCoefficientPair(section, 3);
    const a2 = loadCoefficientPair(section, 4);
    const gains = f64x2.div(f64x2.add(f64x2.add(b0, b1), b2), f64x2.add(f64x2.add(f64x2.splat(1), a1), a2));
    const level = load<f64>(first);
    let previous = f64x2(level, level * f64x2.extract_lane(gains, 0));
    let earlier = previous;
    let previousOutput = f64x2.mul(previous, gains);
    let earlierOutput = previousOutput;
    // The second lane reads the first lane's output from two samples earlier, which avoids a dependency stall.
    for (let index = 0, address = first; index < count + 2; index++, address += step * 8) {
      const input = f64x2(index < count ? load<f64>(address) : 0, f64x2.extract_lane(earlierOutput, 0));
      const feedForward = f64x2.add(f64x2.add(f64x2.mul(b0, input), f64x2.mul(b1, previous)), f64x2.mul(b2, earlier));
      const output = f64x2.sub(f64x2.sub(feedForward, f64x2.mul(a2, earlierOutput)), f64x2.mul(a1, previousOutput));
      if (index >= 2) v128.store64_lane(address - step * 16, output, 1);
      earlier = previous;
      previous = input;
      earlierOutput = previousOutput;
      previousOutput = output;
    }
  }
}

/** Loads one coefficient from `section` and from the next section. */
function loadCoefficientPair(section: i32, coefficient: i32): v128 {
  return f64x2(load<f64>(section + coefficient * 8, 0), load<f64>(section + coefficient * 8, 40));
}
