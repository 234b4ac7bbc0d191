// A lexicon with its spelling model, as gzipped JSON, for packed models.
import { z } from 'zod'
import { packJson, unpackJson } from '../formats/io/packed-json.ts'
import { InputError } from '../schema/errors.ts'
import { type Lexicon, lexiconOf } from './lexicon.ts'
import { Graphones } from './spelling/graphones.ts'

const PackedLexicon = z.object({
  /** A word, its phones with spaces between, and their log probability. */
  lines: z.array(z.tuple([z.string(), z.string().min(1), z.number()])),
  graphones: Graphones,
})

export function packLexicon(lexicon: Lexicon): Uint8Array {
  const lines = [...lexicon.entries.keys()].flatMap((word) =>
    lexicon.pronounce(word).variants.map(({ phones, logProb }) => [word, phones.join(' '), logProb]),
  )
  return packJson({ lines, graphones: lexicon.graphones() })
}

/** `file` is where the bytes came from, for a message. */
export function unpackLexicon(bytes: Uint8Array, file: string): Lexicon {
  const packed = unpackJson(bytes, PackedLexicon)
  if (!packed) throw new InputError('its lexicon is damaged. Copy or pack the model again.', { file })
  return lexiconOf(
    packed.lines.map(([word, phones, logProb]) => [word, phones.split(' '), logProb]),
    packed.graphones,
  )
}
