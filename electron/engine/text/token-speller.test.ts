import { expect, test } from 'vitest'
import { sentencePieceBytes } from '../formats/testing/sentencepiece.ts'
import { parseSentencePiece } from '../formats/tokens/sentencepiece.ts'
import { TokenSpeller } from './token-speller.ts'
import { inventoryOf, namedBlank, namesOfClasses, spellingUnitOf, wordsOfLabels } from './tokens.ts'

/** The blank is put in as class 0. */
function spellerOf(names, sentencePiece?) {
  return new TokenSpeller(
    inventoryOf({ file: 'tokens', names, sentencePiece }, names.length + 1, 0, spellingUnitOf(names)),
  )
}
function modelSpeller(scores, algorithm?) {
  const model = parseSentencePiece(sentencePieceBytes(scores, algorithm), 'model')
  return spellerOf(
    model.pieces.map(({ text }) => text),
    model,
  )
}
function spelt(speller, text) {
  const target = speller.targetOf(text.split(' '))
  return target.reason ?? Array.from(target.labels, (label) => speller.tokens.classNames[label]).join(' ')
}

test('characters take the tokens’ case, and punctuation only if there are tokens for it', () => {
  expect(spelt(spellerOf([..."|AB'"]), '“Ab,” — b’a-a [cough]')).toBe("A B | B ' A | A")
  expect(spelt(spellerOf([...'|ab,']), 'Ab, b!')).toBe('a b , | b')
  expect(spelt(spellerOf([...'|ab']), 'abc')).toBe('has "c", which is not among the tokens')
})

const scores = { '<unk>': 0, '▁': -1, bc: -2, '▁a': -3, '▁ab': -3.5, c: -3.6, a: -9, b: -9.5, '▁abc': -20 }

test('a unigram model takes the likeliest cut, and byte pair encoding its merges', () => {
  expect(spelt(modelSpeller(scores), 'ABC ab')).toBe('▁a bc ▁ab')
  expect(spelt(modelSpeller(scores, 'bpe'), 'abc')).toBe('▁abc')
})

test('a character that a model lacks is <unk>, or its bytes if the model has them', () => {
  expect(spelt(modelSpeller(scores), 'aééc')).toBe('▁a <unk> c')
  const speller = modelSpeller({ ...scores, '<0xC3>': -30, '<0xA9>': -31 })
  expect(spelt(speller, 'aé')).toBe('▁a <0xC3> <0xA9>')
  expect(wordsOfLabels([...speller.targetOf(['aé', 'ab']).labels], speller.tokens)).toEqual(['aé', 'ab'])
})

test('with only a list of pieces, a word has several spellings, and pieces that are given stay as they are', () => {
  const speller = spellerOf(['▁ab', '▁a', 'b', '▁', 'a'])
  expect(speller.spellingsOf('ab')).toEqual([[1], [2, 3], [4, 5, 3]])
  expect(speller.targetOf(['▁', 'a', 'b', '▁a'])).toEqual({
    words: ['ab', 'a'],
    labels: Int32Array.of(4, 5, 3, 2),
    wordOfLabel: Int32Array.of(0, 0, 0, 1),
  })
})

test('a list may name the blank, and end with symbols that have no class', () => {
  expect(namedBlank({ names: ['<eps>', '<pad>', '<blk>'] })).toBe(2)
  expect(namedBlank({ names: ['a', '[PAD]'] })).toBe(1)
  expect(namedBlank({ names: ['a', 'b'] })).toBeUndefined()
  const list = { file: 'tokens', names: ['<blk>', 'a', '#0', '#1'] }
  expect(namesOfClasses(list, 2)).toEqual(['<blk>', 'a'])
  expect(() => namesOfClasses(list, 9)).toThrow('tokens: has 4 tokens, but the scores have 9 classes')
})
