import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '#core/base/random.ts';
import { Network } from '#core/ml/numerics/neural-network.ts';
import { computeDotProduct } from '#core/ml/numerics/row-matrix.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import reference from '#test/fixtures/reference.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

const kernels = compileKernels();

test.for(['mean', 'log-power', 'none'] as const)('gradients with %s pooling equal finite differences', (pooling) => {
  const layers = [
    { filters: 5, taps: 3, stride: 2 },
    { filters: 3, taps: 2, stride: 1 },
  ];
  const network = new Network(kernels, { layers, pooling, leak: 1 }, [12, 2, 3]);
  const random = createSeededRandom(1);
  network.randomise(random);
  network.input.set(network.input.map(() => random.nextNormal()));
  const outputGradients = network.forward().map(() => random.nextNormal());
  network.backward(outputGradients);
  const computeLoss = (index: number, value: number) => {
    network.parameters[index] = value;
    return computeDotProduct(network.forward(), outputGradients);
  };
  const differences = network.parameters.slice().map((value, index) => {
    const difference = (computeLoss(index, value + 2e-3) - computeLoss(index, value - 2e-3)) / 4e-3;
    network.parameters[index] = value;
    return difference;
  });
  expectClose(network.gradients, differences, 5e-3);
});

describe('compared with PyTorch', () => {
  const { weights, waveform, score, gradients } = reference.network;

  function loadNetwork() {
    const network = new Network(
      kernels,
      { layers: [8, 4].map((taps) => ({ filters: 16, taps, stride: 2 })), pooling: 'mean', leak: 0.1 },
      [32, 2, 1],
    );
    network.parameters.set(weights);
    network.input.set(waveform.flat());
    return network;
  }

  test('the output is equal', () => {
    const network = loadNetwork();
    expect(network.forward()[0]).toBeCloseTo(score, 5);
  });

  test('the gradients are equal', () => {
    const network = loadNetwork();
    network.forward();
    network.backward([1]);
    expectClose(network.gradients, gradients, 1e-5);
  });
});
