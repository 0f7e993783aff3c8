<script setup lang="ts">
import { ref } from 'vue';
import { getErrorMessage } from '#core/base/errors.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';
import ErrorNotice from './ErrorNotice.vue';
import ModalDialog from './ModalDialog.vue';

const props = defineProps<{ title: string; pdfName: string; widthRem?: number }>();
defineEmits<{ close: [] }>();
const { desktop } = window;
const action = useAsyncAction();
const status = ref('');

function printPage(): void {
  if (!desktop) return window.print();
  // Not awaited for the status: on Linux the call can last until the viewer closes.
  status.value = 'Opening it in your PDF viewer. Print it from there, or use Save PDF if no viewer appears.';
  desktop.openPrintPreview(`${props.pdfName}.pdf`).catch((error: unknown) => {
    status.value = '';
    action.error = getErrorMessage(error);
  });
}

function savePdf(): void {
  status.value = '';
  void action.run(async () => {
    const savedPath = await desktop?.savePdf(`${props.pdfName}.pdf`);
    if (savedPath) status.value = `✓ Saved as ${savedPath}`;
  });
}
</script>

<template>
  <Teleport to="body">
    <ModalDialog :title="title" :width-rem="widthRem" class="print-dialog" @close="$emit('close')">
      <template #actions>
        <button class="primary compact" :disabled="action.busy" @click="printPage">Print</button>
        <button v-if="desktop" class="compact" :disabled="action.busy" @click="savePdf">Save PDF…</button>
        <button class="compact" @click="$emit('close')">Close</button>
      </template>
      <ErrorNotice :message="action.error" />
      <p v-if="status" class="notice good" role="status">{{ status }}</p>
      <slot />
    </ModalDialog>
  </Teleport>
</template>

<style>
@media print {
  body:has(.print-dialog) > :not(.print-dialog),
  .print-dialog::backdrop,
  .print-dialog :is(button, .notice) {
    display: none;
  }

  :root:has(.print-dialog) {
    --page: #ffffff;
    --surface: #ffffff;
    --text: #000000;
    --muted: #333333;
    --line: #bbbbbb;

    color-scheme: light;
    font-size: 8.5pt;
  }

  dialog.print-dialog {
    position: absolute;
    width: 100% !important;
    max-width: none;
    max-height: none;
    margin: 0;
    border: 0;
  }
}
</style>
