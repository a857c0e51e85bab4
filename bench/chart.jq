# Draws the ratios to the peers as SVG: a bar to each median, and a line over the middle half of the pairs.
include "figures";

def x: 220 + ([., 2] | min) * 210 | round;
def colour: if . == "null" then "#d9822b" else "#2a6fb0" end;
def row_height: 40;
def panel_height: 5 * row_height + 40;

def bar($y):
  "<rect x='220' y='\($y)' width='\((.ours.ratios | median | x) - 220)' height='15' fill='\(.backend | colour)'/>",
  "<path d='M\(.ours.ratios | quantile(0.25) | x) \($y + 8)H\(.ours.ratios | quantile(0.75) | x)' stroke='black'/>",
  "<text x='226' y='\($y + 12)' fill='white'>\(.backend)</text>",
  "<text x='690' y='\($y + 12)' text-anchor='end'>\(.ours.ratios | median | hundredths)</text>";

def panel($top):
  "<text x='10' y='\($top + 22)' font-weight='bold'>\(.title): IOPS as a ratio to \(.peer)</text>",
  (.workloads | to_entries[] | ($top + 34 + .key * row_height) as $y | .value
    | "<text x='212' y='\($y + 20)' text-anchor='end'>\(first.title)</text>",
      (to_entries[] | ($y + .key * 17) as $at | .value | bar($at))),
  "<path d='M\(1 | x) \($top + 30)V\($top + panel_height - 8)' stroke='#444' stroke-dasharray='4 3'/>";

[races]
| "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 \(length * panel_height)' font-family='sans-serif' font-size='13'>",
  "<rect width='100%' height='100%' fill='white'/>",
  (to_entries[] | (.key * panel_height) as $top | .value | panel($top)),
  "</svg>"
