// npm run typecheck: TypeScript, and the Python that users are given.
import { ensurePythonProgram, pythonSources } from './setup/python.js'
import { attempt, main, packageFile } from './setup/shell.js'

await main(() => {
  const mypy = ensurePythonProgram('mypy')
  return Math.max(
    attempt(process.execPath, [packageFile('typescript/bin/tsc'), '-p', 'tsconfig.json']),
    mypy ? attempt(mypy, ['--config-file=resources/python/mypy.ini', ...pythonSources]) : 0,
  )
})
