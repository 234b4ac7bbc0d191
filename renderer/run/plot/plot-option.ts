import type { LineSeriesOption, ScatterSeriesOption } from 'echarts/charts'
import { axisStyle, chartGrid, type ChartOption } from '../../drawing/chart.tsx'
import type { Size } from '../../drawing/pointer.ts'
import { roundStep, ticksIn, type Viewport } from '../../drawing/viewport.ts'
import type { Palette } from '../../platform/theme.ts'
import type { Points } from '../../run-state/stage-data.ts'
import { extentOf, thin } from './thinning.ts'
import { type ValueAxis, valueAxis } from './value-axis.ts'

/** Everything on the plot. Heights are already on the scale of the axis. */
export interface PlotContent {
  readonly utterances: Points
  /** Drawn where a stage's utterance records come only at the end of each epoch. */
  readonly minibatches?: Points
  readonly means: [number, number][]
  /** The number of the epoch that lies between 0 and 1. */
  readonly firstEpoch: number
  readonly isLog: boolean
  /** Records of the utterances that the list shows, when it does not show all. */
  readonly highlighted?: readonly number[]
  /** The records of one utterance, joined by a line. */
  readonly traced: readonly number[]
  readonly opened?: number
}

export interface PlotLayout {
  readonly series: ChartOption['series']
  readonly heights: ValueAxis
  /** The records that have a point of their own. */
  readonly drawn: readonly number[]
}

/** The more points there are, the smaller they get and the coarser the cells in which they stand for each other. */
function pointStyle(count: number): { symbolSize: number; cellPixels: number } {
  if (count < 1500) return { symbolSize: 5.5, cellPixels: 1 }
  return count < 5000
    ? { symbolSize: 4, cellPixels: 1 }
    : { symbolSize: count < 20_000 ? 2.5 : 3.2, cellPixels: count < 20_000 ? 1.5 : 3 }
}

function scatter(
  { x, y }: Points,
  rows: readonly number[],
  symbolSize: number,
  color: string,
): ScatterSeriesOption {
  const data = new Float64Array(2 * rows.length)
  rows.forEach((row, index) => {
    data[2 * index] = x[row]
    data[2 * index + 1] = y[row]
  })
  return {
    type: 'scatter',
    dimensions: ['x', 'y'],
    data,
    large: true,
    largeThreshold: 0,
    progressive: 0,
    silent: true,
    symbolSize,
    itemStyle: { color, opacity: 0.85 },
  }
}

function line(data: number[][], color: string, width: number, symbolSize: number): LineSeriesOption {
  const dots = { symbol: 'circle', symbolSize, showSymbol: data.length <= 100 }
  return {
    type: 'line',
    data,
    silent: true,
    z: 3,
    ...dots,
    itemStyle: { color },
    lineStyle: { color, width },
  }
}

/** Chooses the points to draw for a stretch of epochs, which is `size` pixels large. */
export function layOutPlot(content: PlotContent, view: Viewport, size: Size, palette: Palette): PlotLayout {
  const { utterances, minibatches, highlighted, opened } = content
  const extent = extentOf(utterances, view)
  const other = minibatches ? extentOf(minibatches, view) : extent
  const both = {
    low: Math.min(extent.low, other.low),
    high: Math.max(extent.high, other.high),
    count: extent.count,
  }
  const heights = valueAxis(both, content.isLog, size.height)

  const { symbolSize, cellPixels } = pointStyle(extent.count)
  const cells = {
    x: view,
    y: heights.range,
    columns: Math.ceil(size.width / cellPixels),
    rows: Math.ceil(size.height / cellPixels),
  }
  const drawn = thin(utterances, cells)
  const drawnHighlighted = highlighted ? thin(utterances, cells, highlighted) : []
  const placeOf = (row: number): number[] => [utterances.x[row], utterances.y[row]]
  const isPlotted = (row: number): boolean => Number.isFinite(utterances.x[row] + utterances.y[row])

  const series: (LineSeriesOption | ScatterSeriesOption)[] = [
    scatter(minibatches ?? utterances, minibatches ? thin(minibatches, cells) : [], 2, `${palette.muted}80`),
    scatter(utterances, drawn, symbolSize, highlighted ? `${palette.muted}55` : palette.point),
    scatter(
      utterances,
      drawnHighlighted,
      Math.max(symbolSize, pointStyle(drawnHighlighted.length).symbolSize - 1),
      palette.accent,
    ),
    line(content.means, palette.text, 1.75, 4),
    line(content.traced.filter(isPlotted).map(placeOf), palette.warning, 1.25, 5),
    {
      type: 'scatter',
      data: opened !== undefined && isPlotted(opened) ? [placeOf(opened)] : [],
      silent: true,
      z: 4,
      symbolSize: 14,
      itemStyle: { color: 'transparent', borderColor: palette.warning, borderWidth: 2, opacity: 1 },
    },
  ]

  // ECharts fails on a large series with no data.
  return {
    series: series.filter(({ data }) => data?.length),
    heights,
    drawn: [...drawnHighlighted, ...drawn],
  }
}

export function plotOption(
  { series, heights: { range, ticks, label } }: PlotLayout,
  view: Viewport,
  width: number,
  palette: Palette,
  firstEpoch: number,
): ChartOption {
  // Epoch 3 lies between 2 and 3: grid lines mark the borders, and each label sits in the middle of its epoch.
  const step = Math.max(1, roundStep((70 * (view.end - view.start)) / Math.max(width, 70)))
  const middles = ticksIn({ start: view.start + 0.5, end: view.end + 0.5 }, step).map((epoch) => epoch - 0.5)
  const x = axisStyle(
    palette,
    (position) => `${position === middles[0] ? 'epoch ' : ''}${position - 0.5 + firstEpoch}`,
  )
  const y = axisStyle(palette, label)
  const marked = (axis: typeof x, { start, end }: Viewport, lines: number[], labels: number[]): object => ({
    ...axis,
    min: start,
    max: end,
    axisTick: { show: false, customValues: lines },
    axisLabel: { ...axis.axisLabel, customValues: labels, showMinLabel: true, showMaxLabel: true },
  })
  return {
    grid: chartGrid,
    xAxis: marked(x, view, ticksIn(view, step), middles),
    yAxis: marked(y, range, ticks, ticks),
    series,
  }
}
