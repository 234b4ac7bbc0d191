// A run keeps its own copy of the corrections that it trains with, so that nothing done elsewhere can change them.
import path from 'node:path'
import { isFile } from '../../formats/io/paths.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'

export function trainedCorrectionsFile(folder: string): string {
  return path.resolve(folder, 'trained-corrections.json')
}

/** A run of version 1 has no copy until it is resumed or corrected. */
export function withOwnCorrections<Holder extends { readonly corpus: CorpusConfig }>(
  folder: string,
  holder: Holder,
): Holder {
  const corrections = trainedCorrectionsFile(folder)
  return holder.corpus.corrections && isFile(corrections)
    ? { ...holder, corpus: { ...holder.corpus, corrections } }
    : holder
}
