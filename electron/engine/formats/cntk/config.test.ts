import { describe, expect, it } from 'vitest'
import { testFolders } from '../testing/files.ts'
import { readCntkConfig } from './config.ts'

const { put } = testFolders()()
const read = (text, ...overrides) => readCntkConfig(put('x.cntk', text), overrides)

describe('a CNTK config', () => {
  it('separates items, ignores case, and takes a bare name as true', () => {
    const config = read('a = 1; B = "x; y", flag\nc = 1#INF\n  # d = 1\ne = 2 # two')
    expect(config.items.map((item) => [item.name, item.text()])).toEqual([
      ['a', '1'],
      ['B', 'x; y'],
      ['flag', 'true'],
      ['c', '1#INF'],
      ['e', '2'],
    ])
    expect([config.own('FLAG').boolean(), config.own('c').number()]).toEqual([true, Infinity])
  })

  it('merges blocks, lets later items win, and looks outwards for what a block lacks', () => {
    const block = read('outer = 1\nb =\n[ x = 1; y = 2 ]\nb = { y = 3 }', 'b=[z=4]', 'outer=5')
      .own('b')
      .block()
    expect(['x', 'y', 'z', 'outer'].map((name) => block.find(name).number())).toEqual([1, 3, 4, 5])
  })

  it('replaces variables by their final values, whole blocks included', () => {
    const config = read(
      'p = "$dir$/x"\ndir = $root$/d\nroot = a\nr = [ k = 1 ]\nb = $r$\nc = [ $r$; m = 2 ]',
      'root=b',
    )
    expect(config.own('p').text()).toBe('b/d/x')
    expect(['b', 'c'].map((name) => config.own(name).block().own('k').number())).toEqual([1, 1])
  })

  it('expands schedules, and honours a separator of the block’s own', () => {
    const config = read('s = 0.8:3.2*2:0.08\nl = (|a:b|c)\nb = [|x=1,2|y=3]')
    expect([config.own('s').schedule(), config.own('l').list()]).toEqual([
      [0.8, 3.2, 3.2, 0.08],
      ['a:b', 'c'],
    ])
    expect(config.own('b').block().own('x').text()).toBe('1,2')
  })

  it('keeps another language as written, and includes files', () => {
    put('more.cntk', 'm = 2')
    const config = read('net = [ f(x) = (W * x)[0]; s = "]" ]\ninclude = $name$.cntk', 'name=more')
    expect([config.own('net').written.text, config.own('m').number()]).toEqual([
      '[ f(x) = (W * x)[0]; s = "]" ]',
      2,
    ])
  })

  const doubling = Array.from({ length: 60 }, (_, n) => `v${n} = $v${n + 1}$$v${n + 1}$`).join('\n')
  it.each([
    ['an unknown variable', '\na = $Dir$', /x.cntk:2: \$Dir\$ is not set. Add Dir=VALUE/],
    ['a variable that names itself', 'a = $a$', /refer to themselves/],
    ['variables that double without end', `a = $v0$\n${doubling}\nv60 = ""`, /past the limit/],
    ['a file that includes itself', 'include = x.cntk', /limit of 256 includes/],
    ['a block that includes itself', 'b = $b$\n$b$', /refer to themselves/],
    ['an unclosed block', 'a = 1\nb = [\nc = 2', /x.cntk:2: no \] closes/],
    ['an endless schedule', 'a = 1*99999999999', /at most 100000/],
  ])('refuses %s', (_, text, message) => expect(() => read(text).own('a').list()).toThrow(message))
})
