import { expect, test } from 'vitest'
import { sentencePieceBytes } from '../testing/sentencepiece.ts'
import { readTokenList } from './token-list.ts'
import { testFolders } from '../testing/files.ts'

const newFolder = testFolders()
function read(content, beside = {}) {
  const { put } = newFolder()
  for (const [name, text] of Object.entries(beside)) put(name, text)
  return readTokenList(put('tokens', content))
}

test.each([
  ['a token a line', '\ufeff<blk>\r\n▁a \r\n\r\n7'],
  ['numbered, in any order', '7\t2\n<blk> 0\n▁a   1\n'],
  ['with scores', '<blk>\t0\n▁a\t-2.5\n7\t-3e-1\n'],
  ['a JSON array', '["<blk>", "▁a", "7"]'],
  ['a JSON object', '{"7": 2, "\\u2581a": 1, "<blk>": 0}'],
  ['the only language of a JSON object', '{"eng": {"7": 2, "▁a": 1, "<blk>": 0}}'],
  ['a SentencePiece model', sentencePieceBytes({ '<blk>': 0, '▁a': -1, '7': -2 })],
])('reads %s', (_, content) => expect(read(content).names).toEqual(['<blk>', '▁a', '7']))

test('a space can be a numbered token, and __proto__ any', () => {
  expect(read('  0\na 1\n').names).toEqual([' ', 'a'])
  expect(read('{"__proto__": 0}').names).toEqual(['__proto__'])
})

test('the files beside a vocab.json name its language, its roles and its added tokens', () => {
  const config = { target_lang: 'fra', pad_token: { content: 'P' }, word_delimiter_token: '_' }
  const beside = {
    'tokenizer_config.json': JSON.stringify(config),
    'added_tokens.json': '{"</s>": 3, "<s>": 2}',
  }
  expect(read('{"eng": {"a": 0}, "fra": {"P": 0, "_": 1}}', beside)).toMatchObject({
    names: ['P', '_', '<s>', '</s>'],
    blankName: 'P',
    separatorName: '_',
  })
})

test.each([
  ['a 0\nb 2\n', /no token has the number 1/],
  ['{"a": 0, "b": 0}', /"b" repeats the number 0/],
  ['a\nb\na\n', /tokens:3/],
  ['{"eng": {"a": 0}, "fra": {"a": 0}}', /2 languages.*target_lang/],
  ['{"a": 0', /cannot be read/],
  [sentencePieceBytes({ a: 0, b: -1 }).subarray(0, 15), /cut short/],
])('refuses %j', (content, message) => expect(() => read(content)).toThrow(message))
