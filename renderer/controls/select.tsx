import { ChevronDown } from 'lucide-react'
import type { ReactNode, SelectHTMLAttributes } from 'react'
import type { Option } from './buttons.tsx'

interface Props<Id extends string> extends Omit<SelectHTMLAttributes<HTMLSelectElement>, 'onChange'> {
  readonly options: readonly Option<Id>[]
  readonly value: Id
  readonly onChange: (value: Id) => void
}

export function Select<Id extends string>({ options, onChange, ...props }: Props<Id>): ReactNode {
  return (
    <span className="select">
      <select className="input" onChange={(event) => onChange(event.target.value as Id)} {...props}>
        {options.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  )
}
