import { type Device, type DeviceOptions, openDevice } from '../engine/backend/device.ts'
import { warn } from './output.ts'

/** Opens a device for the length of `work`, and passes on what it has to say, such as why the GPU was not taken. */
export async function withDevice<Result>(
  options: DeviceOptions,
  work: (device: Device) => Result | Promise<Result>,
): Promise<Result> {
  const device = openDevice(options)
  try {
    for (const note of device.notes) warn(note)
    return await work(device)
  } finally {
    device.close()
  }
}
