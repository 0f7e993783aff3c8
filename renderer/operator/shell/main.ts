import '#renderer/shared/zod-setup.ts';
import '#renderer/shared/theme.css';
import { mountApp } from '#renderer/shared/mount-app.ts';
import ConsoleApp from './ConsoleApp.vue';

mountApp(ConsoleApp);
