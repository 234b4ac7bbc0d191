import type { Viewport } from '../../drawing/viewport.ts'
import type { Points } from '../../run-state/stage-data.ts'

export interface Extent {
  readonly low: number
  readonly high: number
  readonly count: number
}

/** The range and number of the finite values in view. */
export function extentOf({ x, y }: Points, view: Viewport): Extent {
  let [low, high, count] = [Infinity, -Infinity, 0]
  for (let row = 0; row < x.length; row++) {
    if (!(x[row] >= view.start && x[row] <= view.end && Number.isFinite(y[row]))) continue
    if (y[row] < low) low = y[row]
    if (y[row] > high) high = y[row]
    count++
  }
  return { low, high, count }
}

/** The plotting area, cut into cells about as large as a drawn point. */
export interface Cells {
  readonly x: Viewport
  readonly y: Viewport
  readonly columns: number
  readonly rows: number
}

/**
 * The rows to draw: one for each cell that holds any. A point is left out only when another already covers it, so an
 * outlier is never lost, as it would be to sampling. `among` limits the choice.
 */
export function thin({ x, y }: Points, cells: Cells, among?: readonly number[]): number[] {
  const { columns, rows } = cells
  const [left, right, bottom, top] = [cells.x.start, cells.x.end, cells.y.start, cells.y.end]
  const [columnsPerUnit, rowsPerUnit] = [columns / (right - left), rows / (top - bottom)]
  const taken = new Uint8Array((columns + 1) * (rows + 1))
  const kept: number[] = []
  const candidates = among?.length ?? x.length
  for (let candidate = 0; candidate < candidates; candidate++) {
    const row = among ? among[candidate] : candidate
    if (!(x[row] >= left && x[row] <= right && y[row] >= bottom && y[row] <= top)) continue
    const cell =
      Math.floor((x[row] - left) * columnsPerUnit) * (rows + 1) + Math.floor((y[row] - bottom) * rowsPerUnit)
    if (taken[cell]) continue
    taken[cell] = 1
    kept.push(row)
  }
  return kept
}
