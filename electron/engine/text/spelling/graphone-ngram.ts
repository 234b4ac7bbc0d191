// An n-gram of graphones with modified Kneser-Ney smoothing, as a trie in flat arrays. Node 0 is the empty history.
// Nodes are ordered by length, then by parent, then by token, so a node's children stand together.

export interface GraphoneNgram {
  readonly token: Int32Array
  /** The children of a node are `firstChild[node]` up to `firstChild[node + 1]`. */
  readonly firstChild: Int32Array
  /** The node less its first token. */
  readonly suffix: Int32Array
  /** Of the node's last token after the others, with all shorter histories mixed in. */
  readonly probability: Float32Array
  /** What a token that is not a child of the node gets, as a share of what it gets after `suffix`. */
  readonly backOff: Float32Array
}

/** `items` in the order of their keys, which are below `keyCount`; equal ones keep their order. A key of -1 drops one. */
function sortedBy(items: Int32Array, keys: Int32Array, keyCount: number): Int32Array {
  const starts = new Int32Array(keyCount + 1)
  for (const item of items) if (keys[item] >= 0) starts[keys[item] + 1]++
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key]
  const sorted = new Int32Array(starts[keyCount])
  for (const item of items) if (keys[item] >= 0) sorted[starts[keys[item]]++] = item
  return sorted
}

interface Counted {
  readonly token: Int32Array
  readonly parent: Int32Array
  readonly suffix: Int32Array
  /** Kneser-Ney's: how many different tokens precede the n-gram or, where none can, how often it occurs. */
  readonly count: Int32Array
  /** The first node of each length from 1, and last of all the number of nodes. */
  readonly starts: readonly number[]
}

function countNgrams(text: Int32Array, tokenCount: number, order: number): Counted {
  // Pages that are never touched take no memory.
  const [token, parent, suffix, count] = [0, 0, 0, 0].map(() => new Int32Array(1 + order * text.length))
  const byToken = sortedBy(text.map((_, at) => at).subarray(1), text, tokenCount)
  /** The longest n-gram so far that ends at each place. */
  const ending = new Int32Array(text.length)
  const history = new Int32Array(text.length)
  const starts = [1]
  let last = 0
  for (let length = 1; length <= order; length++) {
    for (const at of sortedBy(byToken, history, last + 1)) {
      if (last === 0 || parent[last] !== history[at] || token[last] !== text[at]) {
        token[++last] = text[at]
        parent[last] = history[at]
        count[(suffix[last] = ending[at])]++
      }
      ending[at] = last
    }
    starts.push(last + 1)
    // A history reaches back to the word's start and no further. Node 1 is the boundary.
    for (let at = text.length - 1; at > 0; at--) {
      if (text[at - 1] === 0) history[at] = length === 1 ? 1 : -1
      else history[at] = history[at - 1] < 0 ? -1 : ending[at - 1]
    }
  }
  for (const node of ending.subarray(1)) count[node]++
  return { token: token.slice(0, last + 1), parent, suffix: suffix.slice(0, last + 1), count, starts }
}

/** For counts of 0, 1, 2, and 3 or more, by Chen and Goodman's estimate. */
function discountsOf(counts: Int32Array): number[] {
  // Starting from 1 keeps a tiny lexicon from dividing by 0.
  const seen = [0, 1, 1, 1, 1]
  for (const count of counts) if (count <= 4) seen[count]++
  const y = seen[1] / (seen[1] + 2 * seen[2])
  return [
    0,
    ...[1, 2, 3].map((count) => Math.max(0.1, count - ((count + 1) * y * seen[count + 1]) / seen[count])),
  ]
}

/** `text` holds tokens below `tokenCount`, with the boundary, 0, before, between and after the words. */
export function estimateNgram(text: Int32Array, tokenCount: number, order: number): GraphoneNgram {
  const { token, parent, suffix, count, starts } = countNgrams(text, tokenCount, order)
  const nodes = token.length
  const [probability, backOff, total] = [0, 0, 0].map(() => new Float32Array(nodes))
  const firstChild = new Int32Array(nodes + 1)
  probability[0] = 1 / tokenCount
  for (let length = 0; length < order; length++) {
    const [start, end] = [starts[length], starts[length + 1]]
    const discounts = discountsOf(count.subarray(start, end))
    for (let node = start; node < end; node++) {
      firstChild[parent[node] + 1]++
      total[parent[node]] += count[node]
      backOff[parent[node]] += discounts[Math.min(3, count[node])]
    }
    for (let node = start; node < end; node++) {
      const kept = count[node] - discounts[Math.min(3, count[node])]
      probability[node] = (kept + backOff[parent[node]] * probability[suffix[node]]) / total[parent[node]]
    }
  }
  firstChild[0] = 1
  for (let node = 0; node < nodes; node++) {
    firstChild[node + 1] += firstChild[node]
    backOff[node] = total[node] > 0 ? backOff[node] / total[node] : 1
  }
  return { token, firstChild, suffix, probability, backOff }
}
