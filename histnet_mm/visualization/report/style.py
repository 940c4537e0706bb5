"""The report's style sheet, and the colours that its charts and pictures share with it."""

INK, MUTED, RULE = '#1b2430', '#5d6877', '#e3e7ed'
ACCENT, BETTER, WORSE = '#2a63c9', '#12805c', '#c9431f'
SERIES = (ACCENT, '#d98a12', BETTER, '#8a4fbf', WORSE)

STYLE = (
    f':root {{ --ink: {INK}; --muted: {MUTED}; --rule: {RULE}; '
    f'--accent: {ACCENT}; --better: {BETTER}; --worse: {WORSE} }}'
    """
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: #f3f5f8; color: var(--ink); font-variant-numeric: tabular-nums;
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif }
main { max-width: 1140px; margin: auto; padding: 36px 20px }
h1 { margin: 0; font-size: 28px; line-height: 1.25; overflow-wrap: anywhere }
h2 { margin: 0; font-size: 19px }
h3 { margin: 22px 0 6px; font-size: 14px }
header p { margin: 4px 0 18px; color: var(--muted) }
section { margin-top: 18px; padding: 22px 26px; background: white; border-radius: 10px;
  border: 1px solid var(--rule) }
.note { max-width: 88ch; margin: 4px 0 16px; color: var(--muted); font-size: 14px }
header .warning { padding: 10px 16px; border-left: 4px solid #d98a12; border-radius: 4px;
  background: #fff4df; color: var(--ink) }
.cards { display: flex; flex-wrap: wrap; gap: 12px }
.card { flex: 1 1 170px; padding: 12px 18px; background: white; border-radius: 10px;
  border: 1px solid var(--rule); color: var(--muted); font-size: 13px }
.card b { display: block; color: var(--ink); font-size: 30px; line-height: 1.25 }
header .card:first-child { background: var(--accent); border-color: var(--accent); color: white }
header .card:first-child b { color: white }
.card b.better, .better { color: var(--better) }
.card b.worse, .worse { color: var(--worse) }
.columns { display: flex; flex-wrap: wrap; gap: 16px 36px; align-items: flex-start }
.columns > * { flex: 1 1 auto; min-width: 0 }
.chart { flex: 1 1 400px; width: 100%; max-width: 560px }
.scroll { overflow-x: auto }
.columns h3 { margin-top: 0 }
table { border-collapse: collapse; font-size: 13.5px }
.list { width: 100% }
.list th, .list td { padding: 3px 10px; border-bottom: 1px solid var(--rule); text-align: right;
  white-space: nowrap }
.list th { color: var(--muted); font-weight: 600; white-space: normal; vertical-align: bottom }
.list .left { text-align: left }
.list tbody tr:hover { background: #f3f5f8 }
.name { display: inline-block; max-width: 17em; overflow: hidden; text-overflow: ellipsis;
  white-space: nowrap; vertical-align: bottom }
.swatch { display: inline-block; width: 11px; height: 11px; margin-right: 7px; border-radius: 3px;
  box-shadow: inset 0 0 0 1px #0003 }
.bar { display: inline-block; width: clamp(40px, 20vw, 250px); height: 9px;
  border-radius: 5px;
  background: linear-gradient(90deg, var(--accent) var(--share), var(--rule) 0) }
.bar + b { display: inline-block; width: 3.8em }
.matrix { font-size: clamp(10px, var(--cell) * 0.42, 14px); line-height: 1 }
.matrix td { width: var(--cell); min-width: var(--cell); height: var(--cell); padding: 0;
  border: 1px solid #eef1f5; text-align: center }
.matrix td.dark { color: white }
.matrix th { padding: 0 7px 0 0; font-weight: 400; text-align: right }
.matrix thead th { padding: 0 0 7px; text-align: center; vertical-align: bottom }
.matrix .name { max-width: 12em; line-height: 1.25 }
.matrix thead .name { max-height: 12em; writing-mode: vertical-rl; rotate: 180deg }
.matrix tbody tr:hover th { font-weight: 700 }
.gallery { display: grid; gap: 22px 28px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, var(--width)), 1fr)) }
figure { margin: 0; min-width: 0; break-inside: avoid; font-size: 13px; overflow-wrap: anywhere }
figcaption { margin-bottom: 5px; color: var(--muted) }
figcaption b { margin-right: 8px; color: var(--ink) }
.views { display: flex; gap: 6px; color: var(--muted); font-size: 12px }
.views > div { flex: 1; min-width: 0; max-width: 300px }
.views img, .views svg { display: block; width: 100%; border-radius: 4px }
.views text { font-weight: 600; paint-order: stroke; stroke: black; fill: white;
  stroke-width: 2.2px; stroke-linejoin: round }
.mask, .void { background: repeating-linear-gradient(45deg, white 0 3px, #c9ced6 3px 5px) }
.key { display: flex; flex-wrap: wrap; gap: 0 14px; margin-top: 3px; font-size: 12px }
.captioned { display: grid; grid-template-columns: 2fr 3fr; gap: 14px; align-items: start }
.captioned img { width: 100%; max-height: 220px; object-fit: contain; object-position: top }
.captioned p { margin: 0 0 6px; font-size: 14px; font-weight: 600 }
.captioned ul { margin: 0; padding-left: 16px; color: var(--muted); font-size: 12px }
dl { display: grid; grid-template-columns: auto 1fr; gap: 2px 22px; margin: 0; font-size: 13.5px }
dt { color: var(--muted) }
dd { margin: 0; overflow-wrap: anywhere }
@media (max-width: 640px) { main { padding: 18px 8px } section { padding: 16px 12px } }
"""
)
