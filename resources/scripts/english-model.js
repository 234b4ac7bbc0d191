// Remakes the bundled aligner: node resources/scripts/english-model.js LIBRISPEECH_TRAIN RUN [key=value ...]
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { dictionary } from 'cmu-pronouncing-dictionary'

const [train, run, ...settings] = process.argv.slice(2)
if (!run) throw new Error('Give LibriSpeech’s train-clean-5 folder, and a folder for the run.')

const root = path.resolve(import.meta.dirname, '../..')
/** @param {string[]} args */
const latticework = (...args) =>
  execFileSync(process.execPath, [path.join(root, 'electron/cli/latticework.js'), ...args], {
    stdio: 'inherit',
  })

const lexicon = `${path.resolve(run)}.dict`
fs.mkdirSync(path.dirname(lexicon), { recursive: true })
fs.writeFileSync(
  lexicon,
  Object.entries(dictionary)
    .map(([word, phones]) => `${word} ${phones}\n`)
    .join(''),
)
const own = [`train=${train}`, `lexicon=${lexicon}`, 'products=bfloat16']
latticework('train', 'aligner', '--out', run, '--set', ...own, ...settings)
latticework('pack', run, '--out', path.join(root, 'resources/models/english.lwm'), '--force')
