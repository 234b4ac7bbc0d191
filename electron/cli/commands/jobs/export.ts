import { once } from 'node:events'
import type { Command } from 'commander'
import { readRecords } from '../../../engine/runs/logs.ts'
import { csvOf } from '../../../engine/runs/records-csv.ts'
import { readJob } from '../../../engine/runs/run-folder.ts'
import type { UtteranceRecord } from '../../../engine/schema/run/run.ts'
import { stageIndexOf } from '../../../engine/stages/trained-model.ts'
import { addCommand, type OutputOptions } from '../../options.ts'

interface ExportOptions extends OutputOptions {
  readonly stage?: string
  readonly paths?: boolean
}

/** Utterances that were skipped have no objective, so they are listed apart. */
function* jsonOf(records: Iterable<UtteranceRecord>, withPaths: boolean): Generator<string> {
  const skipped: UtteranceRecord[] = []
  let separator = ''
  yield '{"records":['
  for (const record of records) {
    if (record.status === 'skipped') {
      skipped.push(record)
    } else {
      yield separator + JSON.stringify(withPaths ? record : { ...record, path: undefined })
      separator = ','
    }
  }
  yield `],"skipped":${JSON.stringify(skipped)}}\n`
}

function* recordsOf(folder: string, stage?: string): Generator<UtteranceRecord> {
  for (const record of readRecords(folder)) if (stage === undefined || record.stage === stage) yield record
}

async function exportRecords(folder: string, { stage, json, paths = false }: ExportOptions): Promise<void> {
  const job = readJob(folder)
  if (stage !== undefined) stageIndexOf(job, stage, folder)
  for (const text of (json ? jsonOf : csvOf)(recordsOf(folder, stage), paths)) {
    if (!process.stdout.write(text)) await once(process.stdout, 'drain')
  }
}

export function addExportCommand(program: Command): void {
  addCommand(program, 'export', 'print a run’s per-utterance records, as CSV or JSON')
    .argument('<run>', 'the run folder')
    .option('--stage <name>', 'only this stage')
    .option('--paths', 'with each record’s best path: class, frames, class, frames, ...')
    .action(exportRecords)
}
