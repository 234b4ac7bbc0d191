// npm run docs: writes the pages that are made from the source.
import fs from 'node:fs'
import path from 'node:path'
import { main, root, say } from './setup/shell.js'
import { steps } from './setup/steps.js'

await main(async () => {
  steps.packages()
  steps.engine()
  // Only now are its packages sure to be there.
  const { generatedPages } = await import('./docs/pages.js')
  for (const [file, text] of await generatedPages()) {
    fs.writeFileSync(path.join(root, file), text)
    say(`Wrote ${file}`)
  }
})
