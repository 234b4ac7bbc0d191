import { LineChart, type LineSeriesOption, ScatterChart, type ScatterSeriesOption } from 'echarts/charts'
import { GridComponent, type GridComponentOption } from 'echarts/components'
import { type ComposeOption, type ECharts, init, use as register } from 'echarts/core'
import { CanvasRenderer } from 'echarts/renderers'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { Palette } from '../platform/theme.ts'
import './chart.css'
import { formatTick } from './format.ts'
import { useSize } from './pointer.ts'

register([LineChart, ScatterChart, GridComponent, CanvasRenderer])

export type ChartOption = ComposeOption<LineSeriesOption | ScatterSeriesOption | GridComponentOption>

/** Pixels between a chart's edges and its plotting area. They are fixed, so that overlays can be laid on that area. */
export const chartMargins = { left: 60, right: 20, top: 8, bottom: 26 } as const

export const chartGrid: GridComponentOption = { ...chartMargins, outerBoundsMode: 'none' }

type AxisStyle = { readonly type: 'value' } & Readonly<
  Record<'axisLine' | 'axisTick' | 'axisLabel' | 'splitLine', object>
>

export function axisStyle(palette: Palette, label: (value: number) => string = formatTick): AxisStyle {
  return {
    type: 'value',
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: palette.muted, fontFamily: palette.font, fontSize: 11, formatter: label },
    splitLine: { lineStyle: { color: palette.line } },
  }
}

export function Chart({ option, label }: { option: ChartOption; label: string }): ReactNode {
  const [element, setElement] = useState<HTMLDivElement | null>(null)
  const chart = useRef<ECharts>(undefined)
  const size = useSize(element)
  const hasArea = size.width > 0 && size.height > 0

  useEffect(() => {
    if (!element || !hasArea) return
    const made = (chart.current = init(element))
    return () => {
      chart.current = undefined
      made.dispose()
    }
  }, [element, hasArea])
  useEffect(() => chart.current?.resize(), [size])
  useEffect(() => {
    chart.current?.setOption({ ...option, animation: false }, { replaceMerge: ['series'] })
  }, [option, hasArea])

  return <div ref={setElement} className="chart" role="img" aria-label={label} />
}

export interface LegendEntry {
  readonly label: string
  readonly mark: 'dot' | 'line'
  readonly colour: string
}

export function Legend({ entries }: { entries: readonly LegendEntry[] }): ReactNode {
  return (
    <ul className="legend">
      {entries.map(({ label, mark, colour }) => (
        <li key={`${label}${colour}`}>
          <i className={mark} style={{ background: colour }} />
          {label}
        </li>
      ))}
    </ul>
  )
}
