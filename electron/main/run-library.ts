import fs from 'node:fs'
import path from 'node:path'
import { isFolder, safeFileName } from '../engine/formats/io/paths.ts'
import { isRunFolder } from '../engine/runs/run-folder.ts'
import type { Settings } from './settings.ts'

const mostRemembered = 30

/** Where runs are: those under the home folder and any earlier one, and those opened from elsewhere. */
export class RunLibrary {
  constructor(private readonly settings: Settings) {}

  get home(): string {
    return this.settings.values.runsHome ?? path.join(this.settings.folder, 'runs')
  }

  moveHome(folder: string): void {
    this.settings.change({
      runsHome: folder,
      earlierHomes: [...new Set([...this.settings.values.earlierHomes, this.home])],
    })
  }

  /** Not all of these need be runs, or still exist. */
  folders(): string[] {
    const atHome = [this.home, ...this.settings.values.earlierHomes]
      .filter(isFolder)
      .flatMap((home) => fs.readdirSync(home).map((name) => path.join(home, name)))
    return [...new Set([...this.settings.values.recentRuns, ...atHome])]
  }

  remember(folder: string): void {
    this.settings.change({
      recentRuns: [...new Set([folder, ...this.settings.values.recentRuns])].slice(0, mostRemembered),
    })
  }

  /** Has `fill` make a run in a new folder, and returns the folder. If no run comes of it, the folder goes again. */
  async withNewFolder(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
    const folder = this.newFolder(name)
    try {
      await fill(folder)
      return folder
    } catch (error) {
      if (!isRunFolder(folder)) fs.rmSync(folder, { recursive: true, force: true })
      throw error
    }
  }

  /** The name, then the first number that is free. */
  private newFolder(name: string): string {
    fs.mkdirSync(this.home, { recursive: true })
    for (let number = 1; ; number++) {
      const folder = path.join(this.home, `${safeFileName(name)}-${number}`)
      if (fs.mkdirSync(folder, { recursive: true }) !== undefined) return folder
    }
  }
}
