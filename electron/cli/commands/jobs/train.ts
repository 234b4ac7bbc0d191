import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Command } from 'commander'
import { mpiLaunch } from '../../../engine/backend/mpi.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { runJobInThread } from '../../../engine/jobs/job-thread.ts'
import { loadJob, resolveJob } from '../../../engine/jobs/load-job.ts'
import { isRunFolder, readJob } from '../../../engine/runs/run-folder.ts'
import type { RunSummary } from '../../../engine/runs/summary.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type { Job } from '../../../engine/schema/job.ts'
import { JobControl } from '../../../engine/training/control.ts'
import { addComputeCommand, type ComputeOptions, settingsOption, trustModuleOption } from '../../options.ts'
import { printResult, warn } from '../../output.ts'
import { ProgressDisplay } from './progress.ts'
import { chooseGpuOfRank, threadsOfRank } from './rank-resources.ts'

interface TrainOptions extends ComputeOptions {
  readonly out?: string
  readonly set: string[]
  readonly resume?: boolean
  readonly trustModule?: string
}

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

/** The first Ctrl-C or SIGTERM saves and stops; a second Ctrl-C ends the process at once. */
function stopOnSignals(control: JobControl): void {
  const stop = (): void => {
    if (!mpiLaunch()?.rank) warn('\nSaving a checkpoint, then stopping.')
    control.stop()
  }
  process.once('SIGINT', stop).on('SIGTERM', stop)
}

async function train(source: string | undefined, options: TrainOptions, command: Command): Promise<void> {
  const { out, set, resume, trustModule } = options
  if (resume && out === undefined) command.error('error: --resume needs --out, the run to go on with')
  const resumed =
    resume && out !== undefined && (isRunFolder(out) || source === undefined)
      ? jobOfResumedRun(out, set)
      : undefined
  const job = resumed ?? loadJob(source ?? command.error('error: name a job file or a recipe'), set)
  const launch = mpiLaunch()
  if (launch && out === undefined) command.error('error: under mpirun, name the run folder with --out')
  if (launch) chooseGpuOfRank(launch)
  const folder = out ?? defaultFolder(job)
  const request = {
    job,
    folder,
    resume,
    device: options.device ?? job.device,
    threads: options.threads ?? job.threads ?? (launch && threadsOfRank(launch)),
    trustModule,
  }

  const control = new JobControl()
  const display = new ProgressDisplay(folder)
  stopOnSignals(control)
  try {
    const summary = await runJobInThread(request, {
      control,
      mpi: Boolean(launch),
      onStatus: (status) => display.show(status),
    })
    if (!launch?.rank) printResult(options, summary, describeEnd)
    // A script must not take a stopped job for a finished one.
    if (summary.state !== 'finished') process.exitCode = 1
  } finally {
    display.clear()
  }
}

export function addTrainCommand(program: Command): void {
  addComputeCommand(program, 'train', 'train a job, or a built-in recipe')
    .argument('[job]', 'a YAML file, or a recipe such as demo or htk-mmi')
    .option('--out <run>', 'the run folder (default: a new one under ./runs)')
    .addOption(settingsOption())
    .option('--resume', 'go on with the run in --out, if there is one')
    .addOption(trustModuleOption())
    .action(train)
}
