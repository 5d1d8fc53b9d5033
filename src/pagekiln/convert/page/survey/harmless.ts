/** The declarations that cannot take text off the paper. Any other may, including those that CSS gains later. */

const HARMLESS_NAMES = new RegExp(
  `^(${[
    "scroll.*|appearance|resize|isolation|z-index|color|color-scheme|opacity|visibility|content|quotes|counter-.*|cursor|pointer-events|user-select",
    "font-.*|line-height|letter-spacing|word-.*|white-space-collapse|text-(?!indent).*|overflow-wrap|hyphen.*|tab-size",
    "vertical-align|list-style-.*|background-.*|border-.*|outline-.*|box-shadow|box-sizing|padding-.*|(row|column)-gap",
    "(min-|max-)?(width|inline-size)|table-layout|caption-side|empty-cells|clear|break-.*|orphans|widows|object-.*",
    "flex-(grow|shrink|basis)|align-.*|fill.*|stroke.*|transition-.*|.*print-color-adjust|-webkit-(text|font|tap|border)-.*",
  ].join("|")})$`,
);

// A variable is judged where it is set. The parts of a shorthand that holds one read as empty.
const NOT_NEGATIVE = /^(?!.*(?:(?:^|[ (])-[\d.]| - )).+$/s;

/** Each of these is harmless with some values. */
const HARMLESS_VALUES: [RegExp, RegExp][] = [
  [/^(margin-.*|text-indent)$/, NOT_NEGATIVE],
  [/^--/, /^(?!.*(?:^|[ (])-[\d.])/s],
  [/^min-(height|block-size)$/, /^(auto|[\d.]+(px|mm|cm|in|pt|r?em))$/],
  [/^display$/, /^(none|block|inline(-block|-flex)?|flex|flow-root|list-item|contents|table.*)$/],
  [/^(float|justify-content)$/, /^(none|left|normal|(flex-)?start|space-between)$/],
  [/^flex-(direction|wrap)$/, /^(row|nowrap|wrap)$/],
  [/^(position|overflow-.|direction)$/, /^(static|visible|ltr)$/],
  [/^(max-)?height$/, /^(auto|none)$/],
];

export function isHarmless(name: string, value: string): boolean {
  return HARMLESS_NAMES.test(name) || HARMLESS_VALUES.some(([names, values]) => names.test(name) && values.test(value));
}
