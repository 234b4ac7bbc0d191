import { withoutStress } from '../text/stress.ts'

export const silencePhone = 'sil'
/** Spoken noise: stands for a word of a transcript that has no pronunciation. */
export const noisePhone = 'spn'

/** The name of the model that a lexicon's phone uses. Stress variants share one. */
export function modelledPhone(phone: string): string {
  const lowered = phone.toLowerCase()
  return lowered === silencePhone || lowered === noisePhone ? lowered : withoutStress(phone)
}

/** The phones to model for a lexicon's: silence, spoken noise, then the rest in order. */
export function phoneSetOf(lexiconPhones: Iterable<string>): string[] {
  return [...new Set([silencePhone, noisePhone, ...Array.from(lexiconPhones, modelledPhone).sort()])]
}
