// Keeps account of what an import could not carry over.
import path from 'node:path'
import type { ConfigBlock, ConfigItem } from '../../formats/cntk/config.ts'
import { isFile, isFolder, resolveListedPath } from '../../formats/io/paths.ts'

export interface LeftOut {
  /** Its path in the config, such as `speechTrain.SGD.AutoAdjust`. */
  readonly item: string
  readonly reason: string
}

/** For items that the import never asks for. */
const reasons: readonly (readonly [RegExp, string])[] = [
  [
    /^(traceLevel|verbosity|numMBsToShowResult|stderr|timestamping)$/i,
    'Logging; a run records every utterance.',
  ],
  [/^(modelPath|keepCheckPointFiles|makeMode)$/i, 'Models and checkpoints go in the run folder.'],
  [/^parallelTrain$/i, 'Start the job under mpirun to train in parallel; gradients are not quantised.'],
  [
    /^autoAdjust$/i,
    'Rates and sizes follow their schedules; optimizer.decay: halving is the nearest setting.',
  ],
  [
    /^(useMersenneTwisterRand|initOnCPUOnly|uniformInit|initValueScale)$/i,
    'Shuffling and initial weights come from the job’s seed.',
  ],
  [
    /^global(Mean|InvStd|Prior)Path$/i,
    'Computed from the corpus; set corpus.mean, inverseDeviation or priors to use a file.',
  ],
  [/^numLatTocFile$/i, 'The numerator is the reference alignment.'],
]

export class ImportNotes {
  private readonly notes = new Map<string, LeftOut>()
  readonly missingFiles = new Set<string>()

  constructor(
    private readonly configFile: string,
    private readonly workingFolder: string,
  ) {}

  get leftOut(): LeftOut[] {
    return [...this.notes.values()]
  }

  leave(item: ConfigItem | string, reason: string): void {
    if (typeof item !== 'string') item.used = true
    const name = typeof item === 'string' ? item : item.path
    this.notes.set(`${name} ${reason}`, { item: name, reason })
  }

  /** Lists every item that nothing has read, in this block and in those that were opened from it. */
  leaveUnread(block: ConfigBlock): void {
    // A variable is no setting, even if only items that were left out refer to it.
    const variables = new Set(
      block.items.flatMap(({ written }) => written.text.toLowerCase().match(/\$\w+\$/g) ?? []),
    )
    for (const item of block.items) {
      const reason = reasons.find(([names]) => names.test(item.name))?.[1] ?? 'A job has no such setting.'
      if (!item.used && !variables.has(`$${item.name.toLowerCase()}$`)) this.leave(item, reason)
      for (const inner of item.opened) this.leaveUnread(inner)
    }
  }

  /** An absolute path, since a job's relative paths start from its own folder. */
  resolve(written: string): string {
    const folders = [this.workingFolder, path.dirname(this.configFile)]
    // A Windows drive path is kept as it is, for the machine that has the drive.
    return /^[a-z]:[/\\]/i.test(written) ? written : resolveListedPath(written, this.configFile, { folders })
  }

  /** Notes the file if it is not there. */
  require(file: string): string {
    if (!isFile(file) && !isFolder(file)) this.missingFiles.add(file)
    return file
  }

  pathOf(item: ConfigItem | undefined): string | undefined {
    const written = item?.text()
    return written ? this.require(this.resolve(written)) : undefined
  }
}
