/** The machine learning functions that `native/kernels` exports. */
export type LearningKernel =
  | 'multiplyMatrices'
  | 'squaredDistances'
  | 'dotProducts'
  | 'addWeightedRows'
  | 'repeatRow'
  | 'decay'
  | 'pickFalling'
  | 'stepResiduals'
  | 'leakyRelu'
  | 'leakyReluBackward'
  | 'adamStep';
