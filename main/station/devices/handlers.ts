import type { RpcHandlers } from '#core/api/rpc-method.ts';
import type { deviceCalls } from '#core/api/devices.ts';
import type { DeviceService } from './device-service.ts';

export function createDeviceHandlers(devices: DeviceService): RpcHandlers<typeof deviceCalls> {
  return {
    'devices.discover': () => devices.discoverDevices(),
    'devices.add': (binding) => devices.addDevice(binding),
    'devices.remove': ({ id }) => devices.removeDevice(id),
    'devices.assign': ({ id, assignments }) => devices.assignChannels(id, assignments),
    'devices.measureImpedances': ({ id, afterSession }) => devices.measureImpedances(id, afterSession),
    'devices.interrupt': ({ id, kind, forS }) => devices.interruptEmulator(id, kind, forS),
    'devices.setNetwork': (network) => devices.setNetwork(network),
  };
}
