import { ChartScatter, Scan, ZoomIn, ZoomOut } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { factsOf } from '../../../electron/protocol/index.ts'
import { Button, IconButton } from '../../controls/buttons.tsx'
import { EmptyState } from '../../controls/empty-state.tsx'
import { Select } from '../../controls/select.tsx'
import { Legend, type LegendEntry } from '../../drawing/chart.tsx'
import { countOf, formatFigure } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { type Viewport, zoomed } from '../../drawing/viewport.ts'
import { usePreferences } from '../../platform/preferences.ts'
import { usePalette } from '../../platform/theme.ts'
import { metrics, metricsOf } from '../../run-state/metrics.ts'
import type { PlotContent } from './plot-option.ts'
import { PlotSurface } from './plot-surface.tsx'
import { isAlive, type Run } from '../../run-state/run-feed.ts'
import { select, useSelection } from '../../run-state/selection-store.ts'
import { epochPositions, type Points } from '../../run-state/stage-data.ts'
import { extentOf } from './thinning.ts'
import type { Stage } from '../../run-state/use-stage.ts'
import { logHeight } from './value-axis.ts'

interface Props {
  readonly run: Run
  readonly stage: Stage
  /** The records that the list picks out, when it does not show everything. */
  readonly highlighted?: readonly number[]
}

const everything: Viewport = { start: 0, end: Infinity }

function lastEpochOf(points: Points | undefined): number {
  return Math.ceil(points?.x.findLast(Number.isFinite) ?? 1)
}

function usePlotContent({ run, stage, highlighted }: Props, isLog: boolean): PlotContent {
  const { records, steps, status } = run
  const { config, nameIndex, values, means, metric, utterances } = stage
  const opened = useSelection((state) => state.opened)
  const tracedKey = useSelection((state) => state.hoveredKey) ?? opened?.key

  const shufflesFrames = config.minibatch.mode === 'frames'
  const isInFirstEpoch = isAlive(status.state) && status.stage === config.name && status.epoch === 1
  const progress = isInFirstEpoch ? status.activityProgress : 1
  // Other programs' loops may count from 0.
  const firstEpoch = means[0]?.[0] === 0 ? 0 : 1
  const recordProgress = shufflesFrames ? 1 : progress

  const points = useMemo(
    () => ({
      x: epochPositions(records, nameIndex, recordProgress, firstEpoch),
      y: isLog ? values.map(logHeight) : values,
    }),
    [records, nameIndex, recordProgress, firstEpoch, values, isLog],
  )
  const minibatches = useMemo(
    () =>
      shufflesFrames && metric === 'objective'
        ? {
            x: epochPositions(steps, nameIndex, progress),
            y: isLog ? steps.objective.map(logHeight) : steps.objective,
          }
        : undefined,
    [shufflesFrames, metric, steps, nameIndex, progress, isLog],
  )
  return useMemo(
    () => ({
      utterances: points,
      minibatches,
      means: means.map(([epoch, mean]) => [epoch - firstEpoch + 0.5, isLog ? logHeight(mean) : mean]),
      firstEpoch,
      isLog,
      highlighted,
      traced: utterances.find((row) => row.key === tracedKey)?.history ?? [],
      opened: opened?.record,
    }),
    [points, minibatches, means, firstEpoch, isLog, highlighted, utterances, tracedKey, opened],
  )
}

export function ObjectivePlot(props: Props): ReactNode {
  const { run, stage } = props
  const { criterion, name } = stage.config
  const palette = usePalette()
  // Log probabilities crowd against 0 as training goes on.
  const canBeLog = stage.metric === 'objective' && factsOf(criterion).objective === 'log-probability'
  const isLog = usePreferences((state) => state.logScale) && canBeLog
  const content = usePlotContent(props, isLog)
  const points = useMemo(() => extentOf(content.utterances, everything).count, [content.utterances])
  const hasMinibatches = content.minibatches?.x.some(Number.isFinite) ?? false

  const length = Math.max(lastEpochOf(content.utterances), lastEpochOf(content.minibatches))
  const limits = { length, narrowest: Math.min(1, (10 * length) / points) }
  const whole = useMemo(() => ({ start: 0, end: length }), [length])
  const [zoom, setZoom] = useState<Viewport>()
  const changeView = (update: (view: Viewport) => Viewport): void =>
    setZoom((zoom) => {
      const view = update(zoom ?? whole)
      return view.end - view.start < length ? view : undefined
    })

  const keyOf = (record: number): string => run.names[run.records.key[record]]
  const { title } = metrics[stage.metric]
  const describe = (record: number): ReadoutLines => [
    keyOf(record),
    `${title}: ${formatFigure(stage.values[record])}`,
    `Epoch ${run.records.epoch[record]}, ${countOf(run.records.frames[record], 'frame')}`,
  ]
  const mean = stage.means.at(-1)
  const legend: (LegendEntry | false)[] = [
    { label: 'Utterance', mark: 'dot', colour: palette.point },
    hasMinibatches && { label: 'Minibatch', mark: 'dot', colour: palette.muted },
    {
      label: mean ? `Epoch mean, now ${formatFigure(mean[1])}` : 'Epoch mean',
      mark: 'line',
      colour: palette.text,
    },
    content.traced.length > 0 && { label: keyOf(content.traced[0]), mark: 'line', colour: palette.warning },
  ]

  return (
    <section className="pane" aria-label="Plot">
      <div className="toolbar">
        <h2>{factsOf(criterion).title}</h2>
        <Select
          aria-label="What to plot"
          options={metricsOf(criterion).map((id) => ({ id, label: metrics[id].title }))}
          value={stage.metric}
          onChange={(metric) => select({ metric })}
        />
        <Legend entries={legend.filter((entry) => entry !== false)} />
        <span className="spacer" />
        {canBeLog && (
          <Button
            look="quiet"
            aria-pressed={isLog}
            onPress={() => usePreferences.setState({ logScale: !isLog })}
          >
            Log scale
          </Button>
        )}
        <span className="button-row">
          <IconButton
            icon={ZoomOut}
            label="Zoom the plot out"
            isDisabled={!zoom}
            onPress={() => changeView((view) => zoomed(view, 0.5, 0.5, limits))}
          />
          <IconButton
            icon={ZoomIn}
            label="Zoom the plot in"
            onPress={() => changeView((view) => zoomed(view, 2, 1, limits))}
          />
          <IconButton
            icon={Scan}
            label="Show all epochs"
            isDisabled={!zoom}
            onPress={() => setZoom(undefined)}
          />
        </span>
      </div>
      <div
        className="chart-frame"
        data-testid="objective-plot"
        data-points={points}
        data-opened={content.opened}
      >
        {points > 0 || hasMinibatches ? (
          <PlotSurface
            content={content}
            label={`${title} of ${countOf(points, 'record')}, by epoch`}
            view={zoom ?? whole}
            limits={limits}
            onViewChange={changeView}
            describe={describe}
            onOpen={(record) => select({ stage: name, opened: { stage: name, key: keyOf(record), record } })}
            onBrush={(records) =>
              select(records.length > 0 ? { stage: name, brushed: new Set(records) } : { brushed: undefined })
            }
          />
        ) : run.status.state === 'running' && (run.status.stage ?? name) === name ? (
          <EmptyState
            title={run.status.activity}
            text="Every utterance gets a point here as soon as it is scored."
          />
        ) : (
          <EmptyState icon={ChartScatter} title="This stage has nothing to plot yet" />
        )}
      </div>
    </section>
  )
}
