import { useResizeObserver } from '@vueuse/core';
import { ref, type Ref } from 'vue';

/** An element's size in CSS pixels; zero until it is laid out. */
export function useSize(element: Readonly<Ref<HTMLElement | null>>): Ref<{ width: number; height: number }> {
  const size = ref({ width: 0, height: 0 });
  useResizeObserver(element, ([entry]) => {
    size.value = { width: entry!.contentRect.width, height: entry!.contentRect.height };
  });
  return size;
}
