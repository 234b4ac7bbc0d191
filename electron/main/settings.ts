import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFileAtomically } from '../engine/formats/io/write.ts'
import { messageOf } from '../engine/schema/errors.ts'
import { themeChoices } from '../protocol/requests.ts'

/** Each value falls back by itself, so that a file from another release, or a damaged one, never stops the app. */
const Values = z.looseObject({
  version: z.int().catch(1),
  theme: z.enum(themeChoices).catch('system'),
  size: z.object({ width: z.int().positive(), height: z.int().positive() }).optional().catch(undefined),
  /** Where new runs go. */
  runsHome: z.string().optional().catch(undefined),
  /** Where they went before, and still are. */
  earlierHomes: z.array(z.string()).catch([]),
  /** Run folders that have been opened, newest first. */
  recentRuns: z.array(z.string()).catch([]),
})
type Values = z.output<typeof Values>

/** What the main process remembers between launches. */
export class Settings {
  values: Readonly<Values>
  private readonly file: string

  constructor(readonly folder: string) {
    this.file = path.join(folder, 'settings.json')
    try {
      this.values = Values.parse(JSON.parse(fs.readFileSync(this.file, 'utf8')))
    } catch {
      this.values = Values.parse({})
    }
  }

  change(change: Partial<Values>): void {
    const values = { ...this.values, ...change }
    if (JSON.stringify(values) === JSON.stringify(this.values)) return
    this.values = values
    try {
      writeFileAtomically(this.file, `${JSON.stringify(values, null, 2)}\n`)
    } catch (error) {
      console.error(`The settings hold until the app closes, but were not saved: ${messageOf(error)}`)
    }
  }
}
