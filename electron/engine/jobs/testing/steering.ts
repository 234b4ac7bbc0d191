import { JobControl } from '../../runs/session/control.ts'

/** A control for a job on this thread, which calls `act` inside the sitting's training step of that number. */
export function atStep(step, act) {
  const control = new JobControl()
  control.takeCheckpointRequest = () => {
    if (--step === 0) act(control)
    return false
  }
  return control
}
