/**
 * Fourier-transforms `channelCount` real channels (a multiple of 4) of `size` rows (a power of two), after tapering them.
 * `twiddles` holds cos and -sin of 2πk / size for k below size / 2. Rows 0 to size / 2 - 1 of the result are filled.
 * Even and odd rows are packed as one complex signal of half the length, which halves the work.
 */
export function fourierTransform(
  samples: i32,
  size: i32,
  channelCount: i32,
  taper: i32,
  twiddles: i32,
  real: i32,
  imaginary: i32,
): void {
  const rowBytes = channelCount * 4;
  const half = size >> 1;
  const bits = ctz(half);
  for (let row = 0; row < half; row++) {
    let reversed = 0;
    for (let bit = 0; bit < bits; bit++) reversed |= ((row >> bit) & 1) << (bits - 1 - bit);
    const from = samples + 2 * row * rowBytes;
    const evenTaper = v128.load32_splat(taper + row * 8, 0);
    const oddTaper = v128.load32_splat(taper + row * 8, 4);
    for (let byteOffset = 0; byteOffset < rowBytes; byteOffset += 16) {
      v128.store(real + reversed * rowBytes + byteOffset, f32x4.mul(evenTaper, v128.load(from + byteOffset)));
      v128.store(
        imaginary + reversed * rowBytes + byteOffset,
        f32x4.mul(oddTaper, v128.load(from + rowBytes + byteOffset)),
      );
    }
  }

  for (let span = 1; span < half; span <<= 1) {
    for (let offset = 0; offset < span; offset++) {
      const cosine = v128.load32_splat(twiddles + ((offset * half) / span) * 8, 0);
      const sine = v128.load32_splat(twiddles + ((offset * half) / span) * 8, 4);
      for (let row = offset; row < half; row += 2 * span) {
        const end = (row + 1) * rowBytes;
        for (let low = row * rowBytes; low < end; low += 16) {
          const high = low + span * rowBytes;
          const highReal = v128.load(real + high);
          const highImaginary = v128.load(imaginary + high);
          const rotatedReal = f32x4.sub(f32x4.mul(highReal, cosine), f32x4.mul(highImaginary, sine));
          const rotatedImaginary = f32x4.add(f32x4.mul(highReal, sine), f32x4.mul(highImaginary, cosine));
          const lowReal = v128.load(real + low);
          const lowImaginary = v128.load(imaginary + low);
          v128.store(real + low, f32x4.add(lowReal, rotatedReal));
          v128.store(imaginary + low, f32x4.add(lowImaginary, rotatedImaginary));
          v128.store(real + high, f32x4.sub(lowReal, rotatedReal));
          v128.store(imaginary + high, f32x4.sub(lowImaginary, rotatedImaginary));
        }
      }
    }
  }

  const oneHalf = f32x4.splat(0.5);
  for (let bin = 0; bin <= half >> 1; bin++) {
    const cosine = v128.load32_splat(twiddles + bin * 8, 0);
    const sine = v128.load32_splat(twiddles + bin * 8, 4);
    for (let byteOffset = 0; byteOffset < rowBytes; byteOffset += 16) {
      const binOffset = bin * rowBytes + byteOffset;
      const mirror = ((half - bin) & (half - 1)) * rowBytes + byteOffset;
      const evenReal = f32x4.mul(oneHalf, f32x4.add(v128.load(real + binOffset), v128.load(real + mirror)));
      const evenImaginary = f32x4.mul(
        oneHalf,
        f32x4.sub(v128.load(imaginary + binOffset), v128.load(imaginary + mirror)),
      );
      const oddReal = f32x4.mul(oneHalf, f32x4.add(v128.load(imaginary + binOffset), v128.load(imaginary + mirror)));
      const oddImaginary = f32x4.mul(oneHalf, f32x4.sub(v128.load(real + mirror), v128.load(real + binOffset)));
      const rotatedReal = f32x4.sub(f32x4.mul(oddReal, cosine), f32x4.mul(oddImaginary, sine));
      const rotatedImaginary = f32x4.add(f32x4.mul(oddReal, sine), f32x4.mul(oddImaginary, cosine));
      // Store the mirror bin first: bin 0 is its own mirror, and the direct result must overwrite it.
      v128.store(real + mirror, f32x4.sub(evenReal, rotatedReal));
      v128.store(imaginary + mirror, f32x4.sub(rotatedImaginary, evenImaginary));
      v128.store(real + binOffset, f32x4.add(evenReal, rotatedReal));
      v128.store(imaginary + binOffset, f32x4.add(evenImaginary, rotatedImaginary));
    }
  }
}

/** Transposes a `rowCount` × `columnCount` float32 matrix from `source` into `target`. */
export function transpose(source: i32, rowCount: i32, columnCount: i32, target: i32): void {
  for (let column = 0; column < columnCount; column++) {
    for (let row = 0; row < rowCount; row++) {
      store<f32>(target + (column * rowCount + row) * 4, load<f32>(source + (row * columnCount + column) * 4));
    }
  }
}

/**
 * For each pair of channels, writes the weighted sum over `count` spectra of x times the conjugate of y.
 * `spectra` holds the int32 address of each one's real part, which its imaginary part follows after `partBytes`.
 * Parts and sums are rows of `binCount` values (a multiple of 8), one for each channel or pair.
 * `pairs` holds two int32 channel numbers for each pair.
 */
export function sumCrossSpectra(
  spectra: i32,
  weights: i32,
  count: i32,
  partBytes: i32,
  binCount: i32,
  pairs: i32,
  pairCount: i32,
  realSums: i32,
  imaginarySums: i32,
): void {
  const rowBytes = binCount * 4;
  memory.fill(realSums, 0, pairCount * rowBytes);
  memory.fill(imaginarySums, 0, pairCount * rowBytes);
  // A few spectra at a time stay in the fastest cache while every pair reads them.
  for (let first = 0; first < count; first += 4) {
    const end = min(first + 4, count) * 4;
    for (let pair = 0; pair < pairCount; pair++) {
      const x = load<i32>(pairs + pair * 8, 0) * rowBytes;
      const y = load<i32>(pairs + pair * 8, 4) * rowBytes;
      for (let byteOffset = 0; byteOffset < rowBytes; byteOffset += 32) {
        const realSum = realSums + pair * rowBytes + byteOffset;
        const imaginarySum = imaginarySums + pair * rowBytes + byteOffset;
        let real0 = v128.load(realSum, 0);
        let real1 = v128.load(realSum, 16);
        let imaginary0 = v128.load(imaginarySum, 0);
        let imaginary1 = v128.load(imaginarySum, 16);
        for (let entry = first * 4; entry < end; entry += 4) {
          const start = load<i32>(spectra + entry) + byteOffset;
          const weight = v128.load32_splat(weights + entry);
          let xReal = f32x4.mul(weight, v128.load(start + x, 0));
          let xImaginary = f32x4.mul(weight, v128.load(start + x + partBytes, 0));
          let yReal = v128.load(start + y, 0);
          let yImaginary = v128.load(start + y + partBytes, 0);
          real0 = f32x4.add(real0, f32x4.add(f32x4.mul(xReal, yReal), f32x4.mul(xImaginary, yImaginary)));
          imaginary0 = f32x4.add(imaginary0, f32x4.sub(f32x4.mul(xImaginary, yReal), f32x4.mul(xReal, yImaginary)));
          xReal = f32x4.mul(weight, v128.load(start + x, 16));
          xImaginary = f32x4.mul(weight, v128.load(start + x + partBytes, 16));
          yReal = v128.load(start + y, 16);
          yImaginary = v128.load(start + y + partBytes, 16);
          real1 = f32x4.add(real1, f32x4.add(f32x4.mul(xReal, yReal), f32x4.mul(xImaginary, yImaginary)));
          imaginary1 = f32x4.add(imaginary1, f32x4.sub(f32x4.mul(xImaginary, yReal), f32x4.mul(xReal, yImaginary)));
        }
        v128.store(realSum, real0, 0);
        v128.store(realSum, real1, 16);
        v128.store(imaginarySum, imaginary0, 0);
        v128.store(imaginarySum, imaginary1, 16);
      }
    }
  }
}
