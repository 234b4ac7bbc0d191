// A stage's HMMs on disk: hmm.json, and the same HMMs as CNTK's three files, which the corpus reader takes.
import fs from 'node:fs'
import path from 'node:path'
import { type HmmFiles, type HmmSet, writeHmmSet } from '../formats/cntk/hmm-set.ts'
import { unlessDamaged } from '../formats/io/stored.ts'
import { readText } from '../formats/io/text.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import { readLabelList } from '../formats/label-list.ts'
import { HmmData } from '../schema/run/hmm.ts'
import { HmmModel } from './model.ts'
import { wordInternalHmms } from './word-internal.ts'

const modelFileIn = (folder: string): string => path.join(folder, 'hmm.json')

export function hmmFilesIn(folder: string): HmmFiles {
  return {
    states: path.join(folder, 'state.list'),
    tying: path.join(folder, 'model.overalltying'),
    transitions: path.join(folder, 'model.transprob'),
  }
}

export const holdsHmmModel = (folder: string): boolean => fs.existsSync(modelFileIn(folder))

function hmmSetOf({ classNames, phones, states, units, phoneOfUnit, data }: HmmModel): HmmSet {
  return {
    senones: classNames,
    topologies: phones.map((name, phone) => ({
      name,
      states,
      probabilities: Float64Array.from(data.transitions[phone]),
    })),
    units: units.map(({ name, classes }, unit) => ({ name, topology: phoneOfUnit[unit], senones: classes })),
    unitIds: new Map(units.map(({ name }, unit) => [name, unit])),
  }
}

/** hmm.json is written last, so that it marks the files as complete. */
export function writeHmmModel(folder: string, hmm: HmmModel): void {
  writeHmmSet(hmmFilesIn(folder), hmmSetOf(hmm))
  writeFileAtomically(modelFileIn(folder), JSON.stringify(hmm.data))
}

/** `file` is where the JSON came from, for the message if it is damaged. */
export function parseHmmModel(json: string, file: string): HmmModel {
  return unlessDamaged(file, 'the HMMs are', () => new HmmModel(HmmData.parse(JSON.parse(json))))
}

/** The HMMs that a job made, given their list of states. Version 1 stored no hmm.json: its states' names say it all. */
export function readHmmModel(statesFile: string): HmmModel {
  const folder = path.dirname(statesFile)
  if (!holdsHmmModel(folder)) return wordInternalHmms(readLabelList(statesFile).names, statesFile)
  return parseHmmModel(readText(modelFileIn(folder)), modelFileIn(folder))
}
