import os from 'node:os'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { type Command, CommanderError } from 'commander'
import { mpiLaunch } from '../../../engine/backend/mpi.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { runJobInThread } from '../../../engine/jobs/job-thread.ts'
import { loadJob, resolveJob } from '../../../engine/jobs/load-job.ts'
import type { JobRequest } from '../../../engine/jobs/run-job.ts'
import { isSharedFailure } from '../../../engine/runs/failure.ts'
import { isRunFolder, readJob } from '../../../engine/runs/run-folder.ts'
import type { RunSummary } from '../../../engine/runs/summary.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type { Job } from '../../../engine/schema/job/job.ts'
import { JobControl } from '../../../engine/runs/session/control.ts'
import { addComputeCommand, type ComputeOptions, settingsOption, trustModuleOption } from '../../options.ts'
import { printResult, warn } from '../../output.ts'
import { ProgressDisplay } from './progress.ts'

interface TrainOptions extends ComputeOptions {
  readonly out?: string
  readonly set: string[]
  readonly resume?: boolean
  readonly trustModule?: string
}

const lingerMs = 1500
const launch = mpiLaunch()
/** The other ranks print nothing and exit with 0, as mpirun would kill the first before it had spoken otherwise. */
const speaksForAll = !launch?.rank

function defaultFolder({ name }: Job): string {
  return path.join(
    'runs',
    `${safeFileName(name)}-${new Date().toISOString().slice(0, 19).replace(/\D/g, '')}`,
  )
}

/** A run keeps its own job. Only where it computes may change. */
function jobOfResumedRun(folder: string, settings: readonly string[]): Job {
  const stored = readJob(folder)
  const asked = resolveJob(stored, settings)
  const essence = (job: Job): unknown =>
    JSON.parse(JSON.stringify({ ...job, device: undefined, threads: undefined }))
  if (isDeepStrictEqual(essence(asked), essence(stored))) return asked
  throw new InputError(
    'these settings differ from the run’s. Resume without them, or start a new run from its weights with --set startFrom.run=FOLDER.',
    { file: folder },
  )
}

function describeEnd({ folder, state }: RunSummary): string {
  return state === 'finished'
    ? `Finished. The run is in ${folder}`
    : `Stopped and saved. To go on: latticework train --out ${folder} --resume`
}

/**
 * Ctrl-C, SIGTERM and SIGUSR2 save and stop; a second Ctrl-C ends the process at once. Of these, mpirun passes on only
 * SIGUSR2 without killing the ranks soon after.
 */
function stopOnSignals(control: JobControl): void {
  const stop = (): void => {
    if (speaksForAll && !control.isStopped) warn('\nSaving a checkpoint, then stopping.')
    control.stop()
  }
  process.once('SIGINT', stop).on('SIGTERM', stop)
  if (process.platform !== 'win32') process.on('SIGUSR2', stop)
}

/** The ranks of a machine share its cores. */
function threadsOfRank(localRanks: number): number {
  return Math.max(1, Math.min(os.availableParallelism(), Math.floor(os.cpus().length / localRanks)))
}

function requestOf(source: string | undefined, options: TrainOptions): JobRequest {
  const { out, set, resume, trustModule } = options
  const job =
    resume && out !== undefined && (isRunFolder(out) || source === undefined)
      ? jobOfResumedRun(out, set)
      : loadJob(source ?? '', set)
  return {
    job,
    folder: out ?? defaultFolder(job),
    resume,
    device: options.device ?? job.device,
    threads: options.threads ?? job.threads ?? (launch && threadsOfRank(launch.localRanks)),
    trustModule,
  }
}

async function trainAsAsked(source: string | undefined, options: TrainOptions): Promise<RunSummary> {
  const control = new JobControl()
  stopOnSignals(control)
  let request: JobRequest
  try {
    request = requestOf(source, options)
  } catch (error) {
    if (!launch) throw error
    // The other ranks may have failed alike, or be waiting for this one.
    const { withMpiGroup } = await import('../../../engine/runs/session/mpi-group.ts')
    return withMpiGroup(() => Promise.reject(error as Error))
  }
  const display = new ProgressDisplay(request.folder)
  try {
    const onStatus = display.show.bind(display)
    return await runJobInThread(request, { control, mpi: Boolean(launch), onStatus })
  } finally {
    display.clear()
  }
}

async function train(source: string | undefined, options: TrainOptions, command: Command): Promise<void> {
  const { out, resume } = options
  if (resume && out === undefined) command.error('error: --resume needs --out, the run to go on with')
  if (!resume && source === undefined) command.error('error: name a job file or a recipe')
  if (launch && out === undefined) command.error('error: under mpirun, name the run folder with --out')
  try {
    const summary = await trainAsAsked(source, options)
    if (!speaksForAll) return
    printResult(options, summary, describeEnd)
    // A script must not take a stopped job for a finished one.
    if (summary.state === 'finished') return
    process.exitCode = 1
    // Node cannot exit while a thread that was given up on is still inside a native call.
    if (!launch) setTimeout(() => process.kill(process.pid, 'SIGKILL'), lingerMs).unref()
  } catch (error) {
    if (speaksForAll || !isSharedFailure(error)) throw error
  }
}

function leaveUsageToFirstRank(command: Command): void {
  const ignore = (): void => {}
  command.configureOutput({ writeOut: ignore, writeErr: ignore }).exitOverride(({ code, message }) => {
    throw new CommanderError(0, code, message)
  })
}

export function addTrainCommand(program: Command): void {
  const command = addComputeCommand(program, 'train', 'train a job, or a built-in recipe')
    .argument('[job]', 'a YAML file, or a recipe such as demo or htk-mmi')
    .option('--out <run>', 'the run folder (default: a new one under ./runs)')
    .addOption(settingsOption())
    .option('--resume', 'go on with the run in --out, if there is one')
    .addOption(trustModuleOption())
    .action(train)
  if (!speaksForAll) leaveUsageToFirstRank(command)
}
