import os from 'node:os'
import { loadAddon } from '../../backend/addon.ts'
import { type Device, type DeviceOptions, openDevice } from '../../backend/device.ts'
import type { Group } from './group.ts'

interface Seat {
  readonly host: string
  /** Tells the GPUs of all machines apart. Absent on the CPU. */
  readonly gpu?: string
  readonly notes: readonly string[]
}

function seatOf({ kind, notes }: Device): Seat {
  const host = os.hostname()
  const gpu = kind === 'cuda' ? loadAddon().findGpu() : undefined
  const visible = process.env.CUDA_VISIBLE_DEVICES?.split(',')
  return { host, notes, gpu: gpu?.found ? `${host} ${visible?.[gpu.ordinal] ?? gpu.ordinal}` : undefined }
}

/**
 * Opens this process's device, with notes for the user. Under `auto`, parallel processes take GPUs only if all can: one
 * on the CPU would hold the others up, and its weights would drift from theirs by rounding.
 */
export function openDeviceInGroup(
  group: Group,
  options: DeviceOptions,
): { device: Device; notes: readonly string[] } {
  const device = openDevice(options)
  if (group.ranks === 1) return { device, notes: device.notes }
  let seats: Seat[]
  try {
    seats = group.allGather(seatOf(device))
  } catch (error) {
    device.close()
    throw error
  }
  const notes = seats.flatMap((seat) => seat.notes)
  const gpus = new Set(seats.flatMap(({ gpu }) => gpu ?? [])).size
  const without = seats.findIndex(({ gpu }) => gpu === undefined)
  if (gpus === 0) return { device, notes }
  if (without < 0) {
    const sharing = `${group.ranks} ranks share ${gpus === 1 ? 'one GPU' : `${gpus} GPUs`}. One rank to a GPU is faster.`
    return { device, notes: gpus < group.ranks ? [...notes, sharing] : notes }
  }
  notes.push(
    `Rank ${without}, on ${seats[without].host}, has no GPU to use, so no rank takes one unasked. With the device "cuda" that is an error.`,
  )
  if (options.device === 'cuda' || device.kind !== 'cuda') return { device, notes }
  device.close()
  return { device: openDevice({ ...options, device: 'cpu' }), notes }
}
