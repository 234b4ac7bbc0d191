// A real file system that can be filled: a tmpfs in a mount namespace of its own, which needs no privileges.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

const inNamespace = (script, mountPoint) => ['-Urm', 'sh', '-c', script, 'sh', mountPoint]
const mount = 'mount -t tmpfs -o size=16m none "$1"'

/** Only Linux can, and not in every container. */
export const canMountSmallDisk =
  process.platform === 'linux' && spawnSync('unshare', inNamespace(mount, os.tmpdir())).status === 0

/** The disk lasts until `remove`, or this process's end. Its `folder` is open to all the user's processes. */
export async function mountSmallDisk(mountPoint) {
  const holder = spawn('unshare', inNamespace(`${mount} && echo mounted && exec cat`, mountPoint))
  await once(holder.stdout, 'data')
  const folder = `/proc/${holder.pid}/root${mountPoint}`
  const ballast = path.join(folder, 'ballast')
  return {
    folder,
    /** Fills all but so many bytes. */
    leave(bytes) {
      fs.rmSync(ballast, { force: true })
      const { bavail, bsize } = fs.statfsSync(folder)
      try {
        fs.writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - bytes)))
      } catch (error) {
        // A running job took some of the room meanwhile.
        if (error.code !== 'ENOSPC') throw error
      }
    },
    remove: () => holder.stdin.end(),
  }
}
