import fs from 'node:fs'

/** A hard link takes no room, but cannot cross from one disk to another. `target` must not exist. */
export function linkOrCopy(source: string, target: string): void {
  try {
    fs.linkSync(fs.realpathSync(source), target)
  } catch {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL)
  }
}
