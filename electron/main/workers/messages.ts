/** A service is a module whose exported functions are called from the main thread. */
export interface Services {
  runs: typeof import('./services/runs.ts')
  utterances: typeof import('./services/utterances.ts')
  jobs: typeof import('./services/jobs.ts')
}

export interface Call {
  readonly id: number
  readonly name: string
  readonly args: readonly unknown[]
}

export type Result =
  | { readonly id: number; readonly ok: true; readonly value: unknown }
  | { readonly id: number; readonly ok: false; readonly message: string }
