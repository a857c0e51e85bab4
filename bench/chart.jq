# Draws the ratios to nvmet as SVG: a bar to each median, and a line over the middle half of the pairs.
include "figures";

comparisons as $rows
| ([$rows[].sides[1:][].ratios | quantile(0.75)] + [1.2] | max) as $widest
| ($rows | length * 52 + 44) as $bottom
| def x: 220 + . / $widest * 400 | round;
  def colour: {device: "#2a6fb0", null: "#d9822b"}[.];
  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 \($bottom + 26)' font-family='sans-serif' font-size='13'>",
  "<rect width='100%' height='100%' fill='white'/>",
  "<text x='10' y='22' font-weight='bold'>IOPS as a ratio to nvmet</text>",
  ({side: "device", at: 220}, {side: "null", at: 370}
    | "<rect x='\(.at)' y='11' width='12' height='12' fill='\(.side | colour)'/><text x='\(.at + 17)' y='22'>\(.side) backend</text>"),
  ($rows | to_entries[] | (.key * 52 + 44) as $top | .value
    | "<text x='212' y='\($top + 24)' text-anchor='end'>\(.title)</text>",
      (.sides[1:] | to_entries[] | ($top + .key * 21) as $y | .value | (.ratios | quantile(0.75) | x) as $right
        | "<rect x='220' y='\($y)' width='\((.ratios | median | x) - 220)' height='18' fill='\(.side | colour)'/>",
          "<path d='M\(.ratios | quantile(0.25) | x) \($y + 9)H\($right)' stroke='black'/>",
          "<text x='680' y='\($y + 14)' text-anchor='end'>\(.ratios | median | hundredths)</text>")),
  "<path d='M\(1 | x) 36V\($bottom)' stroke='#444' stroke-dasharray='4 3'/>",
  "<text x='\(1 | x)' y='\($bottom + 16)' text-anchor='middle'>nvmet = 1.00</text>",
  "</svg>"
