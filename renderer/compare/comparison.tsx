import { GitCompareArrows } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { UtteranceAddress } from '../../electron/protocol/index.ts'
import { EmptyState } from '../controls/empty-state.tsx'
import { Select } from '../controls/select.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { axisStyle, Chart, chartGrid, type ChartOption, Legend } from '../drawing/chart.tsx'
import { formatFigure } from '../drawing/format.ts'
import { metrics, metricsOf } from '../run-state/metrics.ts'
import type { Run } from '../run-state/run-feed.ts'
import { epochSpan } from '../run-state/stage-data.ts'
import { type Stage, type StageConfig, useStage } from '../run-state/use-stage.ts'
import { useCommand } from '../platform/commands.ts'
import { usePalette } from '../platform/theme.ts'
import { BothAlignments } from './both-alignments.tsx'
import { useCompared } from './compare-store.ts'
import { type Change, changedMost, differingStages } from './differences.ts'

export interface Side {
  readonly run: Run
  readonly config: StageConfig
}

function Curves({ a, b }: { a: Stage; b: Stage }): ReactNode {
  const palette = usePalette()
  const option = useMemo<ChartOption>(
    () => ({
      grid: chartGrid,
      xAxis: {
        ...axisStyle(palette, (epoch) => (epoch === 1 ? 'epoch 1' : String(epoch))),
        min: Math.min(1, ...[a, b].map(({ means }) => means[0]?.[0] ?? 1)),
        max: Math.max(2, ...[a, b].map(({ means }) => means.at(-1)?.[0] ?? 0)),
        minInterval: 1,
      },
      yAxis: { ...axisStyle(palette), scale: true, splitNumber: 4 },
      series: [a, b].map(({ means }, side) => ({
        type: 'line',
        data: [...means],
        symbol: side === 0 ? 'circle' : 'diamond',
        symbolSize: 6 + side,
        color: side === 0 ? palette.accent : palette.warning,
      })),
    }),
    [a, b, palette],
  )
  return (
    <div
      className="chart-frame"
      data-testid="compared-curves"
      data-epochs={`${a.means.length} ${b.means.length}`}
    >
      <Chart option={option} label="Each epoch’s mean, for A and B" />
    </div>
  )
}

function Settings({ a, b }: { a: Side; b: Side }): ReactNode {
  // Settings that only one side has follow from a differing kind, which says more.
  const differences = differingStages(
    { job: a.run.job, stage: a.config.name },
    { job: b.run.job, stage: b.config.name },
  ).toSorted((first, second) => Number(!first.a || !first.b) - Number(!second.a || !second.b))
  return (
    <section className="pane settings" aria-label="Settings that differ">
      <div className="toolbar">
        <h2>Settings that differ</h2>
        {differences.length === 0 && <span className="muted">None</span>}
      </div>
      <div tabIndex={0}>
        <table className="table" hidden={differences.length === 0}>
          <thead>
            <tr>
              <th>Setting</th>
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {differences.map(({ key, a, b }) => (
              <tr key={key}>
                <th>{key}</th>
                <td>{a || '–'}</td>
                <td>{b || '–'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  )
}

export function Comparison({ a, b }: { a: Side; b: Side }): ReactNode {
  const palette = usePalette()
  const { metric: wanted, key: pickedKey } = useCompared()
  const setPicked = (change: Change | undefined): void => useCompared.setState({ key: change?.key })
  const shared = metricsOf(a.config.criterion).filter((name) => metricsOf(b.config.criterion).includes(name))
  const isSameCriterion = a.config.criterion.kind === b.config.criterion.kind
  const metric = wanted && shared.includes(wanted) ? wanted : isSameCriterion ? 'objective' : 'errors'
  const [stageA, stageB] = [useStage(a.run, a.config, metric), useStage(b.run, b.config, metric)]
  const changes = useMemo(() => changedMost(stageA, stageB), [stageA, stageB])
  const chosen = changes.find(({ key }) => key === pickedKey) ?? changes.at(0)
  const epochsOf = ({ run }: Side, side: number): string =>
    epochSpan(changes.map(({ records }) => run.records.epoch[records[side]]))
  useCommand('next-utterance', () => setPicked(rowAfter(changes, chosen?.key, 1)))
  useCommand('previous-utterance', () => setPicked(rowAfter(changes, chosen?.key, -1)))

  const addressOf = ({ run, config }: Side, key: string, record: number): UtteranceAddress => ({
    folder: run.folder,
    stage: config.name,
    key,
    record,
  })
  const renderChange = (change: Change): ReactNode => (
    <div className="change-columns">
      <span className="clipped" title={change.key}>
        {change.key}
      </span>
      <span className="number muted">{formatFigure(change.a, 3)}</span>
      <span className="number muted">{formatFigure(change.b, 3)}</span>
      <span
        className={change.b > change.a === metrics[metric].higherIsBetter ? 'number better' : 'number worse'}
      >
        {change.b > change.a && '+'}
        {formatFigure(change.b - change.a, 3)}
      </span>
    </div>
  )

  return (
    <Split id="compare" orientation="horizontal" size="28%">
      <section
        className={isSameCriterion ? 'pane comparable' : 'pane'}
        aria-label="Utterances that changed most"
      >
        <div className="toolbar">
          <h2>Changed most</h2>
          <span className="clipped muted">{metrics[metric].title}</span>
        </div>
        {chosen && (
          <p className="caveat">
            A in {epochsOf(a, 0)}, B in {epochsOf(b, 1)}
          </p>
        )}
        <div className="change-columns headings">
          <span>Utterance</span>
          <span className="number">A</span>
          <span className="number">B</span>
          <span className="number">B − A</span>
        </div>
        {chosen && (
          <VirtualList
            label="Changes"
            rows={changes}
            rowHeight={28}
            rowTestId="changed-row"
            chosenKey={chosen.key}
            onChoose={setPicked}
          >
            {renderChange}
          </VirtualList>
        )}
      </section>
      <Split id="compare-curves" orientation="vertical" size="30%">
        <div className="curves-and-settings">
          <section className="pane" aria-label="Curves">
            <div className="toolbar">
              <h2>Epoch means</h2>
              <Select
                aria-label="What to compare"
                options={shared.map((id) => ({ id, label: metrics[id].title }))}
                value={metric}
                onChange={(metric) => useCompared.setState({ metric })}
              />
              <Legend
                entries={[
                  { label: 'A', mark: 'line', colour: palette.accent },
                  { label: 'B', mark: 'line', colour: palette.warning },
                ]}
              />
            </div>
            {!isSameCriterion && (
              <p className="caveat">The criteria differ, and each measures in its own way.</p>
            )}
            <Curves a={stageA} b={stageB} />
          </section>
          <Settings a={a} b={b} />
        </div>
        {chosen ? (
          <BothAlignments
            addresses={[
              addressOf(a, chosen.key, chosen.records[0]),
              addressOf(b, chosen.key, chosen.records[1]),
            ]}
          />
        ) : (
          <EmptyState icon={GitCompareArrows} title="No utterance has been scored on both sides" />
        )}
      </Split>
    </Split>
  )
}
