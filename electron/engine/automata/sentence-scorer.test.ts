import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { loadLanguageModel } from './language-model.ts'
import { SentenceScorer } from './sentence-scorer.ts'

const scratch = scratchFolders()
const arpa = String.raw`\data\ 
ngram 1=4
ngram 2=2

\1-grams:
-99 <s> -0.1
-1 </s>
-0.5 A -0.2
-0.7 B -0.3

\2-grams:
-0.25 <s> A
-0.125 A B

\end\ 
`

test('a sentence takes its n-grams, and backs off where it has none', () => {
  const file = path.join(scratch(), 'lm.arpa')
  fs.writeFileSync(file, arpa)
  const scorer = new SentenceScorer(loadLanguageModel(file))
  expect(scorer.ofWord('b') / Math.LN10).toBeCloseTo(-0.7)
  expect(scorer.ofSentence(['a', 'b']) / Math.LN10).toBeCloseTo(-0.25 - 0.125 - 0.3 - 1)
  expect(scorer.ofSentence(['b', 'a']) / Math.LN10).toBeCloseTo(-0.1 - 0.7 - 0.3 - 0.5 - 0.2 - 1)
  expect(scorer.ofSentence(['unknown'])).toBeCloseTo(scorer.ofWord('unknown') - Math.LN10)
})
