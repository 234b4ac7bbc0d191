import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFileAtomically } from '../../engine/formats/io/write.ts'
import { messageOf } from '../../engine/schema/errors.ts'
import { AnnotationDocument, DocumentListing } from '../../engine/schema/view/annotation.ts'

const Label = DocumentListing.extend({ shelvedAt: z.number() })
type Label = z.output<typeof Label>

/**
 * The documents that the user is working on, written at every change so that a crash loses nothing. Each has a small
 * label beside it, from which the list is made. Those that have been saved are cleared away at the next launch.
 */
export class Shelf {
  private readonly labels = new Map<string, Label>()

  constructor(private readonly folder: string) {
    const names = fs.existsSync(folder)
      ? fs.readdirSync(folder).filter((name) => name.endsWith('.label'))
      : []
    for (const name of names) {
      try {
        const label = Label.parse(JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')))
        if (label.isSaved) this.remove(label.id)
        else this.labels.set(label.id, label)
      } catch (error) {
        console.error(`${path.join(folder, name)} cannot be read, and is left as it is: ${messageOf(error)}`)
      }
    }
  }

  /** Oldest first. */
  list(): DocumentListing[] {
    return [...this.labels.values()].sort((a, b) => a.shelvedAt - b.shelvedAt)
  }

  isUnsaved(id: string): boolean {
    return this.labels.get(id)?.isSaved === false
  }

  get(id: string): AnnotationDocument {
    return AnnotationDocument.parse(JSON.parse(fs.readFileSync(this.fileOf(id, 'json'), 'utf8')))
  }

  put(document: AnnotationDocument): void {
    const { id, annotation, isSaved } = document
    const { key, end: seconds, doubtful } = annotation
    const shelvedAt = this.labels.get(id)?.shelvedAt ?? performance.timeOrigin + performance.now()
    const label = { id, key, seconds, doubts: doubtful.length, isSaved, shelvedAt }
    fs.mkdirSync(this.folder, { recursive: true })
    writeFileAtomically(this.fileOf(id, 'json'), JSON.stringify(document))
    writeFileAtomically(this.fileOf(id, 'label'), JSON.stringify(label))
    this.labels.set(id, label)
  }

  remove(id: string): void {
    for (const extension of ['label', 'json']) fs.rmSync(this.fileOf(id, extension), { force: true })
    this.labels.delete(id)
  }

  private fileOf(id: string, extension: string): string {
    return path.join(
      this.folder,
      `${createHash('sha256').update(id).digest('hex').slice(0, 32)}.${extension}`,
    )
  }
}
