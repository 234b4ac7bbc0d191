import { isDeepStrictEqual } from 'node:util'
import { LRUCache } from 'lru-cache'
import { openDevice } from '../../backend/device.ts'
import { correctionFinder } from '../../corpus/corrections/file.ts'
import type { Alignment } from '../../formats/alignments.ts'
import { quoted } from '../../formats/io/text.ts'
import { latestCorrections, trainedCorrections } from '../../runs/corrections/run-corrections.ts'
import { readEpochs } from '../../runs/logs.ts'
import { locatorOf } from '../../runs/moved-corpus.ts'
import { listCheckpoints, readJob, readManifest } from '../../runs/run-folder.ts'
import { InputError } from '../../schema/errors.ts'
import type { Correction } from '../../schema/run/corrections.ts'
import type { UtteranceRecord } from '../../schema/run/run.ts'
import type { Inspection, Moment, UtteranceAddress } from '../../schema/view/inspection.ts'
import type { MapTile, TimeWindow } from '../../schema/view/tracks.ts'
import { stageIndexOf } from '../../stages/trained-model.ts'
import { alignmentOf } from './export.ts'
import { inspect, type OpenInspection } from './inspect.ts'
import type { InspectedStage } from './inspected-stage.ts'
import { openStoredStage } from './stored-stage.ts'
import { openTrainedStage } from './trained-stage.ts'

export interface UtteranceRequest {
  readonly address: UtteranceAddress
  /** The one that the address names. */
  readonly record?: UtteranceRecord
  /** The run's model code, if it may run. */
  readonly trustModule?: string
}

type Opened = OpenInspection & Pick<Inspection, 'address' | 'moment'>

/**
 * A record is shown with the first checkpoint after it in its own epoch. If there is none, the record alone is shown,
 * unless `needsWeights`: weights of another epoch would put a different model beside the point that was clicked.
 */
function momentOf({ address, record }: UtteranceRequest, needsWeights: boolean): Moment {
  const { folder, stage, step, asRecorded } = address
  if (readManifest(folder).kind !== 'training') return { kind: 'stored' }
  const canShowRecord = record?.status === 'scored' && !needsWeights
  if (asRecorded && canShowRecord) return { kind: 'recorded' }
  if (step !== undefined) return { kind: 'checkpoint', step }
  const index = stageIndexOf(readJob(folder), stage, folder)
  const steps = listCheckpoints(folder).flatMap((checkpoint) =>
    checkpoint.stage === index ? checkpoint.step : [],
  )
  const next = record && steps.find((step) => step >= record.step)
  if (canShowRecord) {
    const epochEnd = readEpochs(folder).find(
      (each) => each.stage === stage && each.epoch === record.epoch,
    )?.step
    if (next === undefined || next > (epochEnd ?? Infinity)) return { kind: 'recorded' }
  }
  const chosen = next ?? steps.at(-1)
  if (chosen === undefined)
    throw new InputError(`Stage ${quoted(stage)} has not begun, so there is nothing to show yet.`)
  return { kind: 'checkpoint', step: chosen }
}

/** The parts of a correction that change an utterance's targets. */
function targetsIn(correction: Correction | undefined): unknown {
  return [correction?.words, correction?.boundaries]
}

/** The same for equal addresses, whatever the order of their fields. */
function nameOf({ folder, stage, key, record, step, asRecorded, dials, revision }: UtteranceAddress): string {
  return JSON.stringify([folder, stage, key, record, step, asRecorded, dials, revision])
}

/** Answers questions about the utterances of runs, keeping the last few stages and utterances open. */
export class Inspector {
  // One utterance is little work, and training may want the GPU and the other cores.
  private readonly device = openDevice({ device: 'cpu', threads: 1 })
  private readonly stages = new LRUCache<string, InspectedStage, UtteranceRequest>({
    max: 3,
    dispose: (stage) => stage.close(),
    ignoreFetchAbort: true,
    fetchMethod: (
      _name,
      _stale,
      {
        context: {
          address: { folder, stage },
          trustModule,
        },
      },
    ) =>
      readManifest(folder).kind === 'training'
        ? openTrainedStage(folder, stage, this.device, trustModule)
        : openStoredStage(folder),
  })
  private readonly utterances = new LRUCache<string, Opened>({ max: 4 })

  /** Always computes afresh, since the files may have changed. */
  async open(request: UtteranceRequest): Promise<Inspection> {
    const opened = await this.compute(request)
    const { record } = request
    return {
      ...opened,
      tracks: opened.tracks.map((track) => ({ ...track, tileOf: undefined })),
      recorded: record && { epoch: record.epoch, step: record.step, outcome: record },
    }
  }

  async tile(request: UtteranceRequest, track: string, window: TimeWindow): Promise<MapTile> {
    const tileOf = (await this.recall(request)).tracks.find(({ id }) => id === track)?.tileOf
    if (!tileOf) throw new InputError(`${quoted(request.address.key)} has no map ${quoted(track)}.`)
    return tileOf(window)
  }

  async alignment(request: UtteranceRequest): Promise<Alignment> {
    return alignmentOf(request.address.key, await this.recall(request))
  }

  /** Closes all that is open, so that the next request reads the files anew. */
  forget(): void {
    this.utterances.clear()
    this.stages.clear()
  }

  close(): void {
    this.forget()
    this.device.close()
  }

  private async recall(request: UtteranceRequest): Promise<Opened> {
    return this.utterances.get(nameOf(request.address)) ?? this.compute(request)
  }

  private async compute(request: UtteranceRequest): Promise<Opened> {
    const { folder, key, dials } = request.address
    const name = JSON.stringify([readManifest(folder).createdAt, folder, request.address.stage])
    const stage = await this.stages.forceFetch(name, { context: request })
    const [correction, trainedWith] = [latestCorrections(folder).utterances, trainedCorrections(folder)].map(
      (all) => correctionFinder(all)(stage.idOf(key)),
    )
    const isChanged = !isDeepStrictEqual(targetsIn(correction), targetsIn(trainedWith))
    const moment = momentOf(request, isChanged || dials !== undefined)
    const isRecorded = moment.kind === 'recorded'
    const step = moment.kind === 'checkpoint' ? moment.step : undefined
    const { record } = request
    // Stored scores are found by the record's step.
    const weights = isRecorded ? null : (step ?? record?.step)
    const inspection = inspect(stage, this.device, {
      key,
      correction,
      isChanged,
      dials,
      record,
      step: weights,
      locate: locatorOf(folder),
    })
    const address = { ...request.address, step, asRecorded: isRecorded || undefined }
    const opened = { ...inspection, address, moment }
    this.utterances.set(nameOf(address), opened)
    return opened
  }
}
