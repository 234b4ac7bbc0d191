export const silencePhone = 'sil'
/** Spoken noise: stands for a word of a transcript that has no pronunciation. */
export const noisePhone = 'spn'

/** ARPAbet's vowels lose their stress digit, since their variants share one model. Other digits, such as tones, stay. */
export function withoutStress(phone: string): string {
  return phone.replace(/^(a[aehowxy]|axr|e[hry]|i[hxy]|o[wy]|u[hwx])[012]$/i, '$1')
}

/** The name of the model that a lexicon's phone uses. */
export function modelledPhone(phone: string): string {
  const lowered = phone.toLowerCase()
  return lowered === silencePhone || lowered === noisePhone ? lowered : withoutStress(phone)
}

/** The phones to model for a lexicon's: silence, spoken noise, then the rest in order. */
export function phoneSetOf(lexiconPhones: Iterable<string>): string[] {
  return [...new Set([silencePhone, noisePhone, ...Array.from(lexiconPhones, modelledPhone).sort()])]
}
