import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { LOOPBACK_NETWORK, prepareLslEnvironment } from '#main/station/devices/lsl-environment.ts';
import { openRecording } from '#main/storage/recording-files.ts';
import { CLI_PATH } from './cli.ts';
import { ROOT, findProgram } from './data.ts';
import { findUnshareCommand } from './processes.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';

const SENDER_COMMAND = [process.execPath, '--import', 'tsx', 'test/support/clock-sender.ts'];
const CLOCK_OFFSET_S = 86_400;
export const getSenderOptions = () => ({
  cwd: ROOT,
  env: { ...process.env, ...prepareLslEnvironment(LOOPBACK_NETWORK) },
});

/** See `clock-sender.ts` for the arguments. */
export function startSender(name: string, ...numericArgs: number[]) {
  const sender = spawn(SENDER_COMMAND[0]!, [...SENDER_COMMAND.slice(1), name, ...numericArgs.map(String)], {
    ...getSenderOptions(),
    stdio: 'inherit',
  });
  return { [Symbol.dispose]: () => void sender.kill('SIGKILL'), sender };
}

export const canCreateNetworkNamespaces = () =>
  Boolean(findProgram('ip') && findUnshareCommand('--net', '--pid', '--time'));

// The script creates two network namespaces, connected only to each other. Both are removed when it exits.
const SCRIPT = `
set -e
node=$1; cli=$2; study=$3; seconds=$4; shift 4
ip link set lo up
ip link add name near type veth peer name far
ip address add 10.0.0.1/24 dev near
ip link set near up
unshare --net --time --monotonic ${CLOCK_OFFSET_S} --fork sh -c '
  until ip address add 10.0.0.2/24 dev far 2>/dev/null; do sleep 0.05; done
  ip link set far up; ip link set lo up; exec "$@"' sh "$@" >&2 &
while [ "$(readlink /proc/$!/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
ip link set far netns $!
unset LSLAPICFG
"$node" "$cli" record --json --study "$study" --participant P1 --lsl Far --peer 10.0.0.2 --seconds "$seconds"
`;

/** Records a sender in another network namespace, whose clock is a day ahead, and measures the timestamp error. */
export async function recordFromAnotherComputer(durationS: number) {
  const [program, ...flags] = findUnshareCommand('--net', '--pid', '--mount-proc')!;
  const args = [
    process.execPath,
    CLI_PATH,
    createTemporaryDirectory(),
    String(durationS),
    ...SENDER_COMMAND,
    'Far',
    '1',
    '500',
    String(CLOCK_OFFSET_S),
  ];
  const { stdout } = await promisify(execFile)(
    program!,
    [...flags, 'sh', '-c', SCRIPT, 'sh', ...args],
    getSenderOptions(),
  );
  const reader = openRecording({ file: JSON.parse(stdout).file, events: [] });
  const stream = reader.streams.find(({ name }) => name === 'Far')!;
  const errorsS = [...reader.readChunks([stream])].flatMap(({ timesS, values }) =>
    [...timesS].map((timeS, sample) => Math.abs(((timeS - Number(values[sample]) + 500) % 1000) - 500)),
  );
  return { offsetS: stream.clock[0]!.intercept, samples: errorsS.length, maxErrorS: Math.max(...errorsS) };
}
