#!/usr/bin/env node
import { existsSync } from 'node:fs'

const built = new URL('../../dist/bundle/cli.js', import.meta.url)
if (existsSync(built)) {
  await import(built.href)
} else {
  console.error('Latticework is not built yet. Run "npm run build" in its folder.')
  process.exitCode = 1
}
