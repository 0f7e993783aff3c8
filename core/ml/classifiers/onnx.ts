import { z } from 'zod';
import { UserError } from '#core/base/errors.ts';
import { computeSum } from '#core/base/statistics.ts';
import type { StageParameters } from '#core/ml/plan.ts';
import { defineClassifier, toClassScores, toLogScores } from '#core/ml/stage.ts';

/** Loads `graph` and returns a function that runs it on one row and returns the graph's last float32 output. */
export type OnnxRuntime = (graph: Uint8Array) => (row: Float32Array) => Float32Array;

let runtime: OnnxRuntime | undefined;

/** Injects the runtime. It needs a worker thread, which `core` cannot start. */
export function provideOnnxRuntime(provided: OnnxRuntime): void {
  runtime = provided;
}

/** Encodes each byte of `graph` as one float, because model files store only float32 arrays. */
export const encodeGraph = (graph: Uint8Array): StageParameters => ({ graph: Float32Array.from(graph) });

/** A pretrained model supplied by the user. */
export const onnx = defineClassifier({
  id: 'onnx',
  name: 'ONNX model',
  settings: z.strictObject({ output: z.enum(['probabilities', 'log-odds']) }),
  fit() {
    throw new UserError('An ONNX model is trained elsewhere. Bring it in with "stresslab train --onnx FILE".');
  },
  load({ parameters, settings, classCount }) {
    if (!runtime) throw new UserError('This process cannot run ONNX models: no ONNX runtime was provided.');
    const run = runtime(Uint8Array.from(parameters.graph!));
    return (row) => {
      const outputs = [...run(row)];
      if (toClassScores(outputs).length !== classCount) {
        throw new UserError(
          `The ONNX model gives ${outputs.length} values for a row, and the recipe has ${classCount} classes. Give one for each class, with stress last.`,
        );
      }
      if (settings.output === 'log-odds') return toClassScores(outputs);
      const probabilities = outputs.length === 1 ? [1 - outputs[0]!, outputs[0]!] : outputs;
      if (probabilities.some((probability) => probability < -1e-4) || Math.abs(computeSum(probabilities) - 1) > 0.01)
        throw new UserError(
          `The ONNX model's output [${outputs.join(', ')}] is not probabilities. Add it again with its output set to "log-odds".`,
        );
      return toLogScores(probabilities);
    };
  },
});
