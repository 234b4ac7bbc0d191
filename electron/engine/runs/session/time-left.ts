/** A guess from less than this is mostly start-up time. */
const leastSeconds = 2

/** For work that starts now: gives the seconds left at a share done, from 0 to 1, once that can be told. */
export function timeLeftMeter(): (share: number) => number | undefined {
  const start = performance.now()
  return (share) => {
    const seconds = (performance.now() - start) / 1000
    return share > 0 && seconds >= leastSeconds ? (seconds * (1 - share)) / share : undefined
  }
}
