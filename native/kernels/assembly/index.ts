// The SIMD loops. They allocate nothing: every pointer is a byte address in memory that the caller owns.
export * from './learning';
export * from './signal';
