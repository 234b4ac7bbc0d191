import { InputError } from '../engine/schema/errors.ts'
import type { Job } from '../engine/schema/job/job.ts'
import { confirm } from './dialogs.ts'

/** A `module` model is a program. Opening a job or a run never runs it; the user is asked, once a launch. */
export class ModuleTrust {
  private readonly answers = new Map<string, Promise<boolean>>()

  /** The job's module, if it has one, once the user has allowed it. Throws if they do not. */
  async ask(job: Job): Promise<string | undefined> {
    const module = [job.model, ...job.stages.map((stage) => stage.model)].find(
      (model) => model?.kind === 'module',
    )
    if (!module) return undefined
    const file = module.path
    const answer =
      this.answers.get(file) ??
      confirm(
        'Run this model’s code?',
        `${file} is a program, and can do anything that you can.`,
        'Trust and Run',
      )
    this.answers.set(file, answer)
    if (await answer) return file
    this.answers.delete(file)
    throw new InputError('was not trusted, so the model was not built.', { file })
  }
}
