// A run keeps the lexicon that it trained with, since its classes are that lexicon's phones.
import { isFile } from '../../formats/io/paths.ts'
import { readText } from '../../formats/io/text.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { isUserError } from '../../schema/errors.ts'
import { runFile } from '../run-folder.ts'

export function keepLexicon(folder: string, lexicon: string): void {
  writeFileAtomically(runFile(folder, 'lexicon'), readText(lexicon))
}

function holdsSameText(file: string, copy: string): boolean {
  try {
    return readText(file) === readText(copy)
  } catch (error) {
    if (isUserError(error)) return false
    throw error
  }
}

/** The job's lexicon while that is as it was, and otherwise the run's copy, with a note. */
export function trainedLexicon(folder: string, lexicon: string): { file: string; note?: string } {
  const copy = runFile(folder, 'lexicon')
  if (!isFile(copy) || holdsSameText(lexicon, copy)) return { file: lexicon }
  const note = `The lexicon ${lexicon} has changed since training, so the run’s own copy is used. --lexicon names another.`
  return { file: copy, note: isFile(lexicon) ? note : undefined }
}
