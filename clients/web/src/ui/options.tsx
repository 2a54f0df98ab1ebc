import "../styles/options.css";

interface OptionsProps {
  label: string;
  name: string;
  /** By value: a name, and what it means. */
  choices: Record<string, string[]>;
  value?: string;
}

/** Radio buttons for a form to read. */
export function Options({ label, name, choices, value }: OptionsProps) {
  return (
    <div class="radio-list" role="radiogroup" aria-label={label}>
      {Object.entries(choices).map(([choice, [title, meaning]]) => (
        <label key={choice}>
          <input type="radio" name={name} value={choice} defaultChecked={choice === value} required />
          <span class="grow">
            {title}
            <span class="dim small"> {meaning}</span>
          </span>
        </label>
      ))}
    </div>
  );
}
