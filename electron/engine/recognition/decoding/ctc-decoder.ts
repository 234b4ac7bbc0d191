// The decoder for programs that have CTC scores of their own.
import { loadLanguageModel } from '../../automata/language-model.ts'
import type { Matrix } from '../../formats/matrix.ts'
import { InputError } from '../../schema/errors.ts'
import { DecodingConfig } from '../../schema/job/search.ts'
import { parseSettings } from '../../schema/parse-settings.ts'
import { readLexicon } from '../../text/lexicon.ts'
import { ctcSpeller } from '../../text/speller.ts'
import { inventoryOf, namedBlank, spellingUnitOf } from '../../text/tokens.ts'
import { Decoder, type Hypothesis } from './decoder.ts'

export interface CtcDecoderOptions {
  /** One for each class, the blank among them: letters, word pieces or, with a lexicon, phones. */
  readonly tokens: readonly string[]
  /** Default: the token whose name says so, such as `<blank>`. */
  readonly blank?: number
  /** An ARPA file. */
  readonly lm: string
  /** A pronunciation dictionary. */
  readonly lexicon?: string
}

/** As a job's `decoding` has them. By default lmWeight is 1, wordPenalty 0, and there is one thread. */
export type CtcSearchOptions = Partial<
  Record<'lmWeight' | 'wordPenalty' | 'beam' | 'maxActive' | 'threads', number>
>

export interface CtcDecoder {
  /** The language model's words that the tokens cannot spell, and that are never recognised. */
  readonly unspelt: readonly string[]
  /** Each matrix is [frames, classes]: logits or natural-log probabilities. */
  decode(utterances: readonly Matrix[], options?: CtcSearchOptions): Hypothesis[]
}

export function openCtcDecoder({
  tokens,
  lm,
  lexicon,
  blank = namedBlank({ names: tokens }),
}: CtcDecoderOptions): CtcDecoder {
  if (blank === undefined) throw new InputError('No token is named as a blank. Give its class as "blank".')
  const unit = lexicon ? 'phones' : spellingUnitOf(tokens)
  const inventory = inventoryOf({ names: tokens, file: 'tokens' }, tokens.length, blank, unit)
  const decoder = new Decoder(
    ctcSpeller(inventory, lexicon ? readLexicon(lexicon) : undefined),
    loadLanguageModel(lm),
  )
  return {
    unspelt: decoder.unspelt,
    decode(utterances, { threads = 1, ...asked } = {}) {
      const misfit = utterances.find(({ cols }) => cols !== tokens.length)
      if (misfit)
        throw new InputError(
          `The scores have ${misfit.cols} classes, but there are ${tokens.length} tokens. List one for each.`,
        )
      const {
        lmWeight = 1,
        wordPenalty = 0,
        beam,
        maxActive,
      } = parseSettings('decoding', DecodingConfig, asked)
      const scores = utterances.map(({ rows, cols, data }) => ({ rows, cols, data: new Float32Array(data) }))
      return decoder.decode(scores, { lmWeight, wordPenalty, beam, maxActive, threads })
    },
  }
}
