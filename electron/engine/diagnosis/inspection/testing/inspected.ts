import { Inspector } from '../inspector.ts'

/** Opens one utterance as the window does. `maps` has each of its heat maps whole. */
export async function inspected(address, record?) {
  const inspector = new Inspector()
  try {
    const inspection = await inspector.open({ address, record })
    const maps = {}
    for (const { id, kind } of inspection.tracks) {
      if (kind === 'map')
        maps[id] = await inspector.tile({ address: inspection.address, record }, id, {
          start: 0,
          end: 1e6,
          pixels: 8192,
        })
    }
    return { ...inspection, maps }
  } finally {
    inspector.close()
  }
}

export function segmentsOf({ tracks }, id) {
  return tracks.find((track) => track?.id === id)?.segments
}
