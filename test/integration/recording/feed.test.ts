import { PassThrough, Writable } from 'node:stream';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FeedSender, receiveFeed } from '#main/ipc/sample-pipe.ts';

test.for([false, true])('the feed delivers chunks whose array is reused (stalled pipe: %s)', async (isStalled) => {
  const output = new PassThrough();
  const received: number[][] = [];
  receiveFeed(output, (chunks) => received.push(chunks.flatMap(({ values }) => [...values])));
  const pipe = new Writable({
    write(bytes: Buffer, _, done) {
      output.write(Buffer.from(bytes));
      done();
    },
  });
  const sender = new FeedSender(pipe);
  const values = new Float32Array(64);
  const expected = [1, 1, 9, 2].map((chunkCount, frameIndex) =>
    Array.from({ length: chunkCount }, (_, chunkIndex) => 100 * frameIndex + chunkIndex),
  );
  if (isStalled) pipe.cork();
  for (const frame of expected) {
    for (const value of frame) sender.addChunk({ streamId: 1, timesS: Float64Array.of(0), values: values.fill(value) });
    sender.sendFrame();
  }
  pipe.uncork();
  await yieldToEventLoop();
  expect(received).toEqual(expected.map((frame) => frame.flatMap((value) => Array(64).fill(value))));
});
