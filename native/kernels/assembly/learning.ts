export * from './dual';
export * from './matrix';
