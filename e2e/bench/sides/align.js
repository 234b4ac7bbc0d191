// Runs the command line with these arguments, and then prints its time and peak memory as the last line of stderr.
const start = performance.now()
process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage()
  const seconds = (performance.now() - start) / 1000
  console.error(
    JSON.stringify({ seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakBytes: maxRSS * 1024 }),
  )
})
await import('../../../electron/cli/latticework.js')
