import '#renderer/shared/zod-setup.ts';
import '#renderer/shared/theme.css';
import { mountApp } from '#renderer/shared/mount-app.ts';
import ParticipantApp from './ParticipantApp.vue';

mountApp(ParticipantApp);
