import { type DragEvent, useEffect, useRef, useState } from 'react'
import {
  type Bridge,
  type Channel,
  messageOf,
  type Payload,
  type Responses,
} from '../../electron/protocol/index.ts'

declare global {
  interface Window {
    readonly latticework: Bridge
  }
}

export async function request<Name extends Channel>(
  channel: Name,
  payload: Payload<Name>,
): Promise<Responses[Name]> {
  const reply = await window.latticework.request(channel, payload)
  if (!reply.ok) throw new Error(reply.message)
  return reply.value
}

export function droppedPaths(event: DragEvent): string[] {
  return [...event.dataTransfer.files].map((file) => window.latticework.pathOfFile(file)).filter(Boolean)
}

export interface Answer<Name extends Channel> {
  /** The newest answer, which while `pending` belongs to an earlier payload. */
  readonly value?: Responses[Name]
  readonly payload?: Payload<Name>
  readonly error?: string
  readonly pending: boolean
}

/**
 * Asks again whenever the payload or `revision` changes. Only one request is under way at a time, and of those that
 * wait only the newest is sent, so dragging a slider never builds a queue.
 */
export function useRequest<Name extends Channel>(
  channel: Name,
  payload: Payload<Name> | undefined,
  revision: string | number = 0,
): Answer<Name> {
  const question = payload && JSON.stringify([payload, revision])
  const [answer, setAnswer] = useState<Omit<Answer<Name>, 'pending'> & { question?: string }>({})
  const queue = useRef(Promise.resolve())

  useEffect(() => {
    if (question === undefined) return
    const [payload] = JSON.parse(question) as [Payload<Name>]
    let superseded = false
    queue.current = queue.current.then(async () => {
      if (superseded) return
      try {
        setAnswer({ question, payload, value: await request(channel, payload) })
      } catch (error) {
        setAnswer({ question, payload, error: messageOf(error) })
      }
    })
    return () => void (superseded = true)
  }, [channel, question])

  return { ...answer, pending: question !== undefined && answer.question !== question }
}

/** A number that rises every `milliseconds`, as the revision of a request that should be repeated. */
export function useTicks(milliseconds: number): number {
  const [ticks, setTicks] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setTicks((count) => count + 1), milliseconds)
    return () => clearInterval(timer)
  }, [milliseconds])
  return ticks
}
