import path from 'node:path'
import type { Device } from '../backend/device.ts'
import type { Checkpoint } from '../runs/checkpoints.ts'
import { type Rewound, rewindToCheckpoint } from '../runs/resuming/rewind.ts'
import { withOwnCorrections } from '../runs/corrections/own-copy.ts'
import { keepTrainedCorrections } from '../runs/corrections/run-corrections.ts'
import { explained } from '../runs/failure.ts'
import { requireSameInputs } from '../runs/inputs/input-ledger.ts'
import { isRunFolder, listCheckpoints, readJob, readManifest } from '../runs/run-folder.ts'
import { emptyLogs, RunWriter, silentSink, type StatusListener } from '../runs/run-writer.ts'
import { type RunSummary, summarizeRun } from '../runs/summary.ts'
import type { DeviceChoice } from '../schema/device.ts'
import { InputError, messageOf } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import { JobControl, JobStopped } from '../runs/session/control.ts'
import { type Group, soloGroup } from '../runs/session/group.ts'
import { openDeviceInGroup } from '../runs/session/group-device.ts'
import { onFirstRank, type Session } from '../runs/session/session.ts'
import { stateAtStartOfStage } from '../training/stage-trainer.ts'
import { trainStage } from '../training/train-stage.ts'
import { settleResult } from '../training/stage-result.ts'
import { requireStartable } from '../stages/startable.ts'
import { requireLaterStagesCanOpen } from '../training/later-stages.ts'

/** Plain data, so that it can be sent to a thread. */
export interface JobRequest {
  /** As `loadJob` gives it. A run that is resumed keeps the job stored in it. */
  readonly job?: Job
  readonly folder: string
  /** Go on with the run in `folder`, if there is one. */
  readonly resume?: boolean
  /** In place of the job's, for this sitting only. */
  readonly device?: DeviceChoice
  readonly threads?: number
  /** The path of a `module` model's code, to say that it may run. */
  readonly trustModule?: string
}

export interface JobOptions {
  readonly control?: JobControl
  /** Called up to five times a second. */
  readonly onStatus?: StatusListener
  /** @internal */
  readonly group?: Group
}

interface OpenedRun {
  readonly writer?: RunWriter
  readonly checkpoint?: Checkpoint
}

function reopenRun(folder: string, onStatus?: StatusListener): OpenedRun {
  if (readManifest(folder).kind !== 'training')
    throw new InputError('holds stored scores, so there is no training to resume.', { file: folder })
  keepTrainedCorrections(folder, readJob(folder))
  let found: Rewound = { logs: emptyLogs, notes: [] }
  const writer = RunWriter.reopen(folder, () => (found = rewindToCheckpoint(folder)).logs, onStatus)
  for (const note of found.notes) writer.note(note)
  return { writer, checkpoint: found.checkpoint }
}

async function runStages(session: Session, checkpoint?: Checkpoint): Promise<void> {
  if (!checkpoint) await onFirstRank(session, () => requireLaterStagesCanOpen(session))
  let state = checkpoint?.state ?? stateAtStartOfStage([], 0)
  for (let saved = checkpoint?.tensors; state.stage < session.job.stages.length; saved = undefined) {
    const { stage, progress } = state
    const hasTrainingLeft = !progress.finished || stage + 1 < session.job.stages.length
    if (hasTrainingLeft)
      await onFirstRank(session, () => requireSameInputs(session, stage, saved !== undefined))
    if (!progress.finished) await trainStage(session, state, saved)
    const result = await onFirstRank(session, () => settleResult(session, state))
    state = stateAtStartOfStage([...state.results, result], state.step)
  }
  session.sink.update({ step: state.step })
}

/** The first rank decides for all, since only it is sure to see the folder as it is. */
function jobToRun(request: JobRequest, folder: string): { job: Job; isResumed: boolean } {
  const isResumed = Boolean(request.resume) && (isRunFolder(folder) || !request.job)
  const job = isResumed ? readJob(folder) : request.job
  if (!job) throw new InputError('There is no job to train. Name one, or resume a run.')
  return { job, isResumed }
}

/**
 * Trains a job into a run folder, on the calling thread. It resolves when the job has finished or been stopped, and
 * rejects if it fails; either way the folder says so, and can be resumed.
 */
export function runJob(request: JobRequest, options?: JobOptions): Promise<RunSummary>
// The line above keeps the internal `group` out of the published types.
export async function runJob(
  request: JobRequest,
  { control = new JobControl(), onStatus, group = soloGroup }: JobOptions = {},
): Promise<RunSummary> {
  const folder = path.resolve(request.folder)
  let writer: RunWriter | undefined
  let device: Device | undefined
  try {
    try {
      const { job, isResumed } = await onFirstRank({ group }, () => jobToRun(request, folder))
      await onFirstRank({ group }, async () => {
        // A run that has waited in the window's queue is resumed before it has begun.
        if (!isResumed || listCheckpoints(folder).length === 0) await requireStartable(job)
      })
      const seat = openDeviceInGroup(group, {
        device: request.device ?? job.device,
        threads: request.threads ?? job.threads,
      })
      device = seat.device
      device.allowBfloat16(job.products === 'bfloat16')
      const opened: OpenedRun =
        group.rank > 0
          ? {}
          : isResumed
            ? reopenRun(folder, onStatus)
            : { writer: RunWriter.create(folder, job, 'training', onStatus) }
      writer = opened.writer
      const sink = writer ?? silentSink
      for (const note of seat.notes) sink.note(note)
      sink.update({ device: group.ranks > 1 ? `${group.ranks} x ${device.description}` : device.description })
      const syncLogs = writer?.sync.bind(writer)
      const [[checkpoint, ownJob]] = group.allGather([
        opened.checkpoint,
        withOwnCorrections(folder, job),
      ] as const)
      await runStages(
        { job: ownJob, folder, device, group, control, sink, syncLogs, trustModule: request.trustModule },
        checkpoint,
      )
      writer?.close({ state: 'finished', activity: 'Finished', activityProgress: 1, progress: 1 })
    } catch (error) {
      const agreed = group.agreeOn(explained(error, folder))
      if (!(agreed instanceof JobStopped)) throw agreed
      writer?.close({ state: 'stopped', activity: 'Stopped' })
    }
    return await onFirstRank({ group }, () => summarizeRun(folder))
  } catch (thrown) {
    const error = explained(thrown, folder)
    writer?.fail(messageOf(error))
    throw error
  } finally {
    device?.close()
  }
}
