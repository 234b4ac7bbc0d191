// Counts and durations in words, alike in messages, the terminal and the window.

/** Made on first use, since that loads the locale's data. */
let counts: Intl.NumberFormat | undefined

export function formatCount(count: number): string {
  return (counts ??= new Intl.NumberFormat('en')).format(Math.round(count))
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds)
  if (whole < 60) return `${whole} s`
  const minutes = Math.floor(whole / 60)
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

/** The first few, as in "a, b, c and 7 more". */
export function someOf(names: readonly string[], most = 5): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')
}
