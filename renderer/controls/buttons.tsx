import { LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Button as AriaButton,
  type ButtonProps,
  ToggleButton,
  ToggleButtonGroup,
  Tooltip,
  TooltipTrigger,
} from 'react-aria-components'

type BaseProps = Omit<ButtonProps, 'children' | 'className'>

interface Props extends BaseProps {
  readonly icon?: LucideIcon
  readonly look?: 'plain' | 'primary' | 'quiet'
  readonly children: ReactNode
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" aria-hidden />
}

export function Button({ icon: Icon, look = 'plain', isPending, children, ...props }: Props): ReactNode {
  // The library's own pending state leaves an announcement behind that names the button after it has gone.
  const inert = isPending && ({ onPress: undefined, type: 'button', 'aria-disabled': true } as const)
  return (
    <AriaButton className={`button ${look}`} {...props} {...inert}>
      {isPending ? <Spinner /> : Icon && <Icon />}
      {children}
    </AriaButton>
  )
}

interface IconProps extends BaseProps {
  readonly icon: LucideIcon
  readonly label: string
  readonly keys?: string
  readonly tooltipSide?: 'bottom' | 'right'
}

export function IconButton({
  icon: Icon,
  label,
  keys,
  tooltipSide = 'bottom',
  ...props
}: IconProps): ReactNode {
  return (
    <TooltipTrigger delay={500} closeDelay={0}>
      <AriaButton className="icon-button" aria-label={label} {...props}>
        <Icon />
      </AriaButton>
      <Tooltip className="tooltip" placement={tooltipSide} offset={6}>
        {label} {keys && <kbd>{keys}</kbd>}
      </Tooltip>
    </TooltipTrigger>
  )
}

export interface Option<Id extends string> {
  readonly id: Id
  readonly label: ReactNode
}

interface SegmentedProps<Id extends string> {
  readonly label: string
  readonly options: readonly Option<Id>[]
  readonly value: Id
  readonly onChange: (value: Id) => void
}

/** One choice among a few, all in sight. */
export function Segmented<Id extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedProps<Id>): ReactNode {
  return (
    <ToggleButtonGroup
      className="segmented"
      aria-label={label}
      disallowEmptySelection
      selectedKeys={[value]}
      onSelectionChange={([id]) => onChange(id as Id)}
    >
      {options.map(({ id, label }) => (
        <ToggleButton key={id} id={id}>
          {label}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  )
}
