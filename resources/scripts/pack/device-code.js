// Reads which GPUs a program has code for, from nvcc's "fat binaries" inside it. Little-endian:
//   container: magic, version 1 (u16), header size 16 (u16), size of the entries (u64)
//   entry:     kind (u16) at 0, header size (u32) at 4, payload size (u64) at 8, architecture (u32) at 28
const containerStart = Buffer.from([0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0])
const containerHeaderBytes = 16
const shortestEntryHeader = 32
const kindNames = new Map([
  [1, 'compute'],
  [2, 'sm'],
])

/**
 * Such as `compute_75` (PTX, which a driver assembles for that GPU or any later) and `sm_90` (machine code).
 * @param {Buffer} program
 */
export function deviceCodeIn(program) {
  /** @type {Set<string>} */
  const found = new Set()
  for (let at = program.indexOf(containerStart); at >= 0; at = program.indexOf(containerStart, at + 1)) {
    let entry = at + containerHeaderBytes
    if (entry > program.length) break
    const end = entry + Number(program.readBigUInt64LE(at + containerStart.length))
    // The CUDA runtime has the same bytes among its instructions.
    if (end > program.length) continue
    while (entry + shortestEntryHeader <= end) {
      const kind = kindNames.get(program.readUInt16LE(entry))
      const headerBytes = program.readUInt32LE(entry + 4)
      if (!kind || headerBytes < shortestEntryHeader) break
      found.add(`${kind}_${program.readUInt32LE(entry + 28)}`)
      entry += headerBytes + Number(program.readBigUInt64LE(entry + 8))
    }
  }
  return [...found].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
}
