import { type ReactNode, useEffect, useEffectEvent, useMemo } from 'react'
import type { ShownErrors, TierTrack, WordPair } from '../../electron/protocol/index.ts'
import { Notice } from '../controls/empty-state.tsx'
import { countOf } from '../drawing/format.ts'
import { useTransport } from '../inspector/timeline/use-transport.ts'
import { TrackPane } from '../inspector/track-pane.tsx'
import { SpectrogramView } from '../inspector/tracks/spectrogram-track.tsx'
import { TierView } from '../inspector/tracks/tier-track.tsx'
import { WaveformView } from '../inspector/tracks/waveform-track.tsx'
import { heardPlaces, isSamePair, stretchOf } from './groups.ts'
import { describePair, PairText } from './pair-text.tsx'

/** Each choice is a new object, so that choosing the same confusion again plays it again. */
export interface Choice {
  readonly utterance: ShownErrors
  /** Played as soon as the utterance opens. */
  readonly pair?: WordPair
}

const failureTexts = {
  search: 'The search reached no end here, so the words that were heard are only a beginning.',
  unreadable: 'The recording could not be read, so its words count as missed.',
}

function heardTier({ alignment, times = [] }: ShownErrors): TierTrack {
  const places = heardPlaces(alignment)
  const segments = alignment.flatMap(([said, heard], at) => {
    const time = heard === '' ? undefined : times.at(places[at])
    return time ? { label: heard ?? said, start: time[0], end: time[1], disputed: heard !== undefined } : []
  })
  return { kind: 'tier', id: 'heard', title: 'Heard', source: 'recognised', level: 'words', segments }
}

export function HeardUtterance({ choice }: { choice: Choice }): ReactNode {
  const { utterance } = choice
  const { key, seconds, audio, alignment, errors, words, failure } = utterance
  const transport = useTransport({ key, seconds, audio })
  const hear = (index: number): void => transport.hear(stretchOf(utterance, index))
  const hearChosen = useEffectEvent(({ pair }: Choice) => {
    if (pair) hear(alignment.findIndex((each) => isSamePair(each, pair)))
  })
  useEffect(() => hearChosen(choice), [choice])
  const tier = useMemo(() => heardTier(utterance), [utterance])

  const sound = audio
    ? [
        {
          id: 'waveform',
          label: 'Waveform',
          content: (
            <WaveformView
              track={{ kind: 'waveform', id: 'waveform', title: 'Waveform', audio }}
              height={56}
            />
          ),
        },
        {
          id: 'spectrogram',
          label: 'Spectrogram',
          content: (
            <SpectrogramView
              track={{ kind: 'spectrogram', id: 'spectrogram', title: 'Spectrogram', audio }}
              height={150}
            />
          ),
        },
      ]
    : []
  const { length } = tier.segments
  const heard =
    length > 0
      ? [{ id: tier.id, label: tier.title, segments: length, content: <TierView track={tier} /> }]
      : []
  const above = (
    <>
      {failure && <Notice kind="warning">{failureTexts[failure]}</Notice>}
      {!audio && !failure && <Notice kind="note">The recording is not where the run found it.</Notice>}
      <p className="aligned-words" role="group" aria-label="What was said and heard">
        {alignment.map((pair, index) => (
          <button
            key={index}
            aria-label={describePair(pair)}
            title={describePair(pair)}
            disabled={!audio}
            onClick={() => hear(index)}
          >
            <PairText pair={pair} />
          </button>
        ))}
      </p>
    </>
  )
  const figures = (
    <span className="muted">
      {countOf(errors, 'error')} in {countOf(words, 'word')}
    </span>
  )
  return (
    <TrackPane
      title={key}
      transport={transport}
      tracks={[...heard, ...sound]}
      figures={figures}
      above={above}
    />
  )
}
