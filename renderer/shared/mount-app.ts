import { createPinia } from 'pinia';
import { createApp, type Component } from 'vue';

export function mountApp(rootComponent: Component): void {
  const app = createApp(rootComponent).use(createPinia());
  // Vue only prints a component's error. Reported as uncaught, it also reaches the station's log.
  app.config.errorHandler = (error) => reportError(error);
  app.mount('#app');
}
