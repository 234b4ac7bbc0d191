// What a user can say about how text files are written.

/** Whether the WHATWG Encoding Standard has this label, as it has `latin1`, `windows-1251` and `shift_jis`. */
export function isEncoding(label: string): boolean {
  try {
    return new TextDecoder(label).encoding !== ''
  } catch {
    return false
  }
}

/** What the times of a label file count. */
export const timeUnits = ['100ns', 'frames', 'seconds', 'ms', 'samples'] as const
export type TimeUnit = (typeof timeUnits)[number]
