<script setup lang="ts">
import { ref } from 'vue';
import type { SessionSummary } from '#core/session/session-record.ts';
import type { TapProposal } from '#core/quality/tap-proposals.ts';
import { formatDuration } from '#core/time/clock.ts';
import ErrorNotice from '#renderer/shared/components/ErrorNotice.vue';
import { connection } from '#renderer/shared/station.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';
import MiniPlot, { type Line } from './MiniPlot.vue';

const TICKS = [-1, -0.5, 0, 0.5, 1].map((x) => ({ x, caption: `${x} s` }));

const props = defineProps<{ session: SessionSummary; alignedDevices: string[] }>();
const emit = defineEmits<{ changed: [] }>();
const action = useAsyncAction();
const maxShiftS = ref(10);
const proposals = ref<TapProposal[]>();

const findTaps = (): Promise<boolean> =>
  action.run(async () => {
    proposals.value = await connection.call('recording.findTaps', {
      session: props.session.id,
      largestShiftS: maxShiftS.value,
    });
    for (const anchor of proposals.value.flatMap(({ anchors }) => anchors))
      anchor.shiftS = Number(anchor.shiftS.toFixed(3));
  });

const saveAlignment = (
  { device, reference, uncertaintyS }: TapProposal,
  anchors: TapProposal['anchors'],
): Promise<boolean> =>
  action.run(async () => {
    await connection.call('recording.align', { session: props.session.id, device, reference, uncertaintyS, anchors });
    emit('changed');
  });

function buildPlotLines({ plots, anchors }: TapProposal, index: number): Line[] {
  const { reference, moving } = plots[index]!;
  return [
    { xs: reference.timesS, ys: reference.sizes, colour: 'var(--accent)' },
    {
      xs: moving.timesS.map((timeS) => timeS + anchors[index]!.shiftS),
      ys: moving.sizes,
      colour: 'var(--stress)',
      isDashed: true,
    },
  ];
}
</script>

<template>
  <section class="stack" aria-label="Alignment by taps">
    <form class="row wrap" @submit.prevent="findTaps">
      <h3>Alignment by taps</h3>
      <span class="grow muted small"
        >For a device on a clock of its own: a double tap that both accelerometers felt, at the start and at the
        end.</span
      >
      <label class="row small"
        >Out by at most <input v-model="maxShiftS" class="compact seconds" type="number" min="1" required /> s</label
      >
      <button :disabled="action.busy">Find taps</button>
    </form>
    <ErrorNotice :message="action.error" />
    <p v-if="proposals?.length === 0" class="empty">
      This needs two devices with accelerometers, and the recording has fewer.
    </p>
    <div v-for="proposal in proposals" :key="proposal.device" class="stack">
      <p v-if="proposal.anchors.length === 0" class="empty">
        {{ proposal.device }} and {{ proposal.reference }} share no double tap. It needs a second of stillness before
        and after it.
      </p>
      <div v-else class="plots">
        <div v-for="(anchor, index) in proposal.anchors" :key="index" class="stack">
          <div class="row small">
            <span class="grow"
              ><strong>Taps at {{ formatDuration(anchor.timeS - session.startS) }}.</strong> Solid:
              {{ proposal.reference }}. Dashed: {{ proposal.device }}, moved.</span
            >
            <label class="row"
              >Move by <input v-model="anchor.shiftS" class="compact seconds" type="number" step="0.001" /> s</label
            >
          </div>
          <MiniPlot
            class="taps"
            :label="`The taps of ${proposal.device} over those of ${proposal.reference}`"
            :lines="buildPlotLines(proposal, index)"
            :x-range="[-1.5, 1.5]"
            :ticks="TICKS"
          />
        </div>
      </div>
      <div class="row">
        <button
          v-if="proposal.anchors.length > 0"
          class="primary"
          :disabled="action.busy"
          @click="saveAlignment(proposal, proposal.anchors)"
        >
          The peaks coincide: align {{ proposal.device }}
        </button>
        <template v-if="alignedDevices.includes(proposal.device)">
          <span class="chip good" role="status">✓ Aligned</span>
          <button :disabled="action.busy" @click="saveAlignment(proposal, [])">Undo</button>
        </template>
        <span v-if="proposal.anchors.length === 1" class="muted small"
          >One double tap corrects the offset, but not the drift.</span
        >
      </div>
    </div>
  </section>
</template>

<style scoped>
.plots {
  display: grid;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  gap: 1.4rem;
}

.taps {
  height: 8rem;
}

.seconds {
  width: 5.5rem;
}
</style>
