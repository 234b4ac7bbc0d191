import path from 'node:path'
import { pathToFileURL } from 'node:url'
import type * as graph from '../graph/library.ts'
import { InputError, messageOf } from '../schema/errors.ts'
import type { Layers } from './layers.ts'

/** What a model's module is given. */
export interface ModelContext {
  /** The graph library, so that the module needs no import. */
  readonly graph: typeof graph
  readonly layers: Layers
  /** All inputs, normalised and joined. */
  readonly features: graph.Operand
  /** Each normalised input, by name. */
  readonly inputs: Readonly<Record<string, graph.Operand>>
  readonly outputs: readonly { readonly name: string; readonly classes: number }[]
  /** The job's `model.options`. */
  readonly options: Readonly<Record<string, unknown>>
}

export type ModelLogits = Readonly<Record<string, graph.Operand>>

/** A module's default export. It gives the logits of each output, by name. */
export type ModelModule = (context: ModelContext) => ModelLogits | Promise<ModelLogits>

/** The only place where a job's code is run. */
export async function runModule(
  file: string,
  trusted: string | undefined,
  context: ModelContext,
): Promise<ModelLogits> {
  if (trusted === undefined || path.resolve(trusted) !== path.resolve(file)) {
    throw new InputError(
      'This model is a program, and can do anything that you can. If you trust it, say so with --trust-module and its path.',
      { file },
    )
  }
  try {
    const { default: build } = (await import(pathToFileURL(file).href)) as { default?: unknown }
    if (typeof build !== 'function') throw new InputError('Its default export must be a function.')
    return await (build as ModelModule)(context)
  } catch (error) {
    throw new InputError(`The model could not be built: ${messageOf(error)}`, {
      file,
      line: lineIn(error, file),
    })
  }
}

/** The innermost line of the module in an error's stack. */
function lineIn(error: unknown, file: string): number | undefined {
  const stack = error instanceof Error ? (error.stack ?? '') : ''
  const after = stack.split(`${pathToFileURL(file).href}:`)[1] ?? stack.split(`${path.resolve(file)}:`)[1]
  return Number.parseInt(after) || undefined
}
