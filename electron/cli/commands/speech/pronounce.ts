import { readLines } from '../../../engine/formats/io/text.ts'
import { readLexicon } from '../../../engine/text/lexicon.ts'
import { type AddCommand, addComputeCommand, type ComputeOptions } from '../../options.ts'
import { printResult, warn } from '../../output.ts'

interface Options extends ComputeOptions {
  readonly lexicon: string
  readonly words: string
  readonly guessAll?: boolean
}

export const addPronounceCommand: AddCommand = (program) => {
  addComputeCommand(program, 'pronounce', 'guess how words are said, from the spelling of a lexicon')
    .requiredOption('--lexicon <file>', 'the lexicon to learn from')
    .requiredOption('--words <file>', 'the words, one a line')
    .option('--guess-all', 'also guess the words that the lexicon has')
    .action((options: Options) => {
      const words = [...new Set(Array.from(readLines(options.words), ({ text }) => text))]
      const lexicon = readLexicon(options.lexicon)
      const rows = words.map((word) => {
        const { source, variants } = lexicon.pronounce(word)
        const guesses = options.guessAll ? lexicon.guess(word) : []
        const said = (guesses.length > 0 ? guesses : variants).map(({ phones }) => phones.join(' '))
        return { word, source, said }
      })
      const noise = rows.filter(({ source }) => source === 'noise').map(({ word }) => word)
      if (noise.length > 0) warn(`These cannot be spelt, and stand as spoken noise: ${noise.join(', ')}`)
      const pronunciations = Object.fromEntries(rows.map(({ word, said }) => [word, said]))
      // The text is itself a lexicon.
      printResult(options, { pronunciations, noise }, () =>
        rows.flatMap(({ word, said }) => said.map((phones) => `${word}\t${phones}`)).join('\n'),
      )
    })
}
