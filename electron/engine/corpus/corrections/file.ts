import { readText } from '../../formats/io/text.ts'
import { InputError, messageOf } from '../../schema/errors.ts'
import { type Correction, CorrectionsFile } from '../../schema/run/corrections.ts'
import type { UtteranceId } from '../../schema/utterance-id.ts'

export function readCorrectionsFile(file: string): CorrectionsFile {
  const text = readText(file)
  const refuse = (why: string): InputError =>
    new InputError(`these are not corrections (${why}). Save them again from the inspector.`, { file })
  let document: unknown
  try {
    document = JSON.parse(text)
  } catch (error) {
    throw refuse(messageOf(error))
  }
  const { data, error } = CorrectionsFile.safeParse(document)
  if (error) throw refuse([...error.issues[0].path, error.issues[0].message].map(String).join(': '))
  return data
}

export function readCorrections(file: string | undefined): readonly Correction[] {
  return file ? readCorrectionsFile(file).utterances : []
}

type Named = Pick<UtteranceId, 'set' | 'key'>

const nameOf = ({ set, key }: Named): string => `${set} ${key.normalize('NFC')}`

/** Finds an utterance's correction by its set and its whole key. */
export function correctionFinder(corrections: readonly Correction[]): (id: Named) => Correction | undefined {
  const byName = new Map(corrections.map((correction) => [nameOf(correction), correction]))
  return (id) => byName.get(nameOf(id))
}
