/** ARPAbet's vowels lose their stress digit. Other digits, such as tones, stay. */
export function withoutStress(phone: string): string {
  return phone.replace(/^(a[aehowxy]|axr|e[hry]|i[hxy]|o[wy]|u[hwx])[012]$/i, '$1')
}
