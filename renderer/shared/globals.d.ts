interface Window {
  /** Present only in the desktop application. */
  desktop?: import('#core/api/desktop.ts').DesktopApi;
}

declare module '*.vue' {
  const component: import('vue').DefineComponent<Record<string, unknown>>;
  export default component;
}
