// The one reading of a transcript as people type it, for training, aligning, inspecting and counting errors.

/** The words that are known: a lexicon's, or those that a model's tokens can spell. */
export interface Vocabulary {
  /** The word as the vocabulary writes it; undefined if it lacks the word. */
  spellingOf(word: string): string | undefined
  /** Its entries are classes that the user listed, so that even `sil` is meant if it is among them. */
  readonly listsClasses?: boolean
}

const silenceMark =
  /^(<\/?s>|[<[!]?sil(ence(?=[>\]]))?[>\]]?|!silence|<eps>|sp|!?sent[-_](start|end)|!enter|!exit)$/i
const noiseMark = /^(\[[^[\]]+\]|<[^<>]+>|\{[^{}]+\}|\+\+[^+]+\+\+)$/
/** A bracketed mark, which may hold spaces, or else a run of anything but spaces up to the next such mark. */
const bracketed = String.raw`\[[^[\]]+\]|<[^<>\s][^<>]*>|\{[^{}]+\}|\+\+[^+\s]+\+\+`
const marksAndRest = new RegExp(`(${bracketed})`, 'u')

const hasLetter = /[\p{L}\p{N}]/u
/** Signs that are read aloud, such as `&` and `$`, are part of a word. */
const letter = String.raw`[\p{L}\p{N}\p{Sc}&%@+°][\p{M}\u200c\u200d]*`
/** Letters, joined by apostrophes, or by the marks inside a number or a time. */
const plainWord = new RegExp(String.raw`(?:${letter})+(?:(?:'|(?<=\d)[.,:](?=\d))(?:${letter})+)*`, 'gu')
/** Plain words joined by hyphens or dots, with the apostrophe or dot that may belong to either end. */
const compound = new RegExp(`'?${plainWord.source}(?:[-._]${plainWord.source})*['.]?`, 'gu')

function withPlainCharacters(text: string): string {
  return (
    text
      .replace(/[\u200b\p{Cc}]/gu, ' ')
      // Joiners are spelling in Arabic and Indic scripts, and noise elsewhere.
      .replace(/(?![\u200c\u200d])\p{DI}|(?<![\u0600-\u0dff])[\u200c\u200d]/gu, '')
      .replace(/[’‘‛ʼ`´′＇]/g, "'")
      .replace(/[‐‑]/g, '-')
      .normalize('NFC')
  )
}

/** The longest forms that the vocabulary has: `Mr.` before `Mr`, and `well-known` before its parts. */
function wordsOfCompound(text: string, vocabulary: Vocabulary | undefined): string[] {
  const [opened, closed] = [text.startsWith("'"), /['.]$/.test(text)]
  const bare = text.slice(Number(opened), closed ? -1 : undefined)
  const forms = [text, text.slice(Number(opened)), text.slice(0, closed ? -1 : undefined), bare]
  // A full stop or a pair of quotes is likelier the sentence's than the word's.
  if (text.endsWith('.') ? !bare.includes('.') : opened && closed) forms.reverse()
  const known = forms.map((form) => vocabulary?.spellingOf(form)).find((word) => word !== undefined)
  if (known !== undefined) return [known]
  return (bare.match(plainWord) ?? []).map((word) => vocabulary?.spellingOf(word) ?? word)
}

function wordsOfField(field: string, vocabulary: Vocabulary | undefined): string[] {
  if (silenceMark.test(field)) return []
  if (noiseMark.test(field)) return [vocabulary?.spellingOf(field) ?? field]
  // An entry with marks of its own, such as `a:` or `(UH)`.
  const mayBeEntry = vocabulary?.listsClasses ?? (hasLetter.test(field) && !field.endsWith('.'))
  if (mayBeEntry && vocabulary?.spellingOf(field) === field) return [field]
  return (field.match(compound) ?? []).flatMap((text) => wordsOfCompound(text, vocabulary))
}

/**
 * The words that were said. Punctuation, invisible characters and marks of silence go, and a mark of noise such as
 * `[door slams]` is one word. A word that `vocabulary` has comes in its spelling; any other keeps its case.
 */
export function readWords(typed: string | readonly string[], vocabulary?: Vocabulary): string[] {
  const text = typeof typed === 'string' ? typed : typed.join(' ')
  if (vocabulary?.listsClasses) {
    const listed = (text.match(/\S+/g) ?? []).map((field) => vocabulary.spellingOf(field))
    if (listed.every((word) => word !== undefined)) return listed
  }
  return withPlainCharacters(text)
    .split(marksAndRest)
    .flatMap((part, at) => (at % 2 === 1 ? [part.replace(/\s+/g, '_')] : (part.match(/\S+/g) ?? [])))
    .flatMap((field) => wordsOfField(field, vocabulary))
}

/** Whether it has no word, nor even a mark that says that nothing was said. */
export function isEmptyTranscript(typed: readonly string[]): boolean {
  return !typed.some((field) => hasLetter.test(field))
}

/** The words of `readWords`, in the case in which they were typed: for showing them to the one who typed them. */
export function readWordsAsTyped(typed: string | readonly string[], vocabulary?: Vocabulary): string[] {
  return readWords(typed, {
    spellingOf: (word) => (vocabulary?.spellingOf(word) === undefined ? undefined : word),
  })
}

/** Whether a word of `readWords` stands for a sound that has no spelling, as `[laughter]` and `<unk>` do. */
export function isNoiseMark(word: string): boolean {
  return noiseMark.test(word)
}

/**
 * A reference or a hypothesis as errors are counted: no noise, no case, and `well-known` as two words. Give `classes`
 * where the words are a model's tokens, such as phones, whose case and marks tell them apart.
 */
export function wordsToCompare(typed: string | readonly string[], classes?: Vocabulary): string[] {
  if (classes) return readWords(typed, classes)
  return readWords(typed)
    .filter((word) => !isNoiseMark(word))
    .map((word) => word.toUpperCase().toLowerCase().normalize('NFC'))
}
