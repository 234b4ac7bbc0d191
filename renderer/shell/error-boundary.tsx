import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { messageOf } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'

/** Keeps a fault in one screen from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {}

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) }
  }

  override render(): ReactNode {
    if (this.state.message === undefined) return this.props.children
    return (
      <EmptyState
        icon={CircleAlert}
        title="This view failed; running jobs are not affected"
        text={this.state.message}
      >
        <Button onPress={() => this.setState({ message: undefined })}>Try again</Button>
      </EmptyState>
    )
  }
}
