// Puts the page together, for the chosen segment.

import { showDetail } from './detail.js';
import { byId, duration, element, grouped, inputById } from './dom.js';
import { drawFlame } from './flame.js';
import { drawTables } from './tables.js';
import { drawTimeline } from './timeline.js';

/** @typedef {{label: string, v8_version: string | null, duration_ms: number | null, tick_ms: number | null}} Summary */
/**
 * @typedef {Parameters<typeof drawFlame>[0] & Parameters<typeof drawTimeline>[0] & Parameters<typeof showDetail>[0]
 *   & {segment: string | null, summary: Summary, tables: Parameters<typeof drawTables>[0]}} Part
 */
/**
 * @type {{parts: Part[], notes: string[], kinds: Parameters<typeof drawFlame>[1],
 *   marks: Parameters<typeof drawTimeline>[1], hasMoreMarks: boolean}}
 */
const page = JSON.parse(byId('data').textContent ?? '');

/** @param {Part} part */
function show(part) {
  const { label, v8_version, duration_ms, ticks, tick_ms } = part.summary;
  document.title = `${label} · v8prof`;
  byId('title').textContent = label;
  const sampled = `${grouped(ticks)} ticks${ticks && tick_ms ? ` of ${duration(tick_ms)}` : ''}${part.segment === null ? '' : ` in ${part.segment}`}`;
  byId('facts').textContent = [v8_version && `V8 ${v8_version}`, duration_ms && duration(duration_ms), sampled].filter(Boolean).join(' · ');
  const openFunction = (/** @type {number} */ id, /** @type {string} */ name) => showDetail(part, id, name);
  drawTimeline(part, page.marks, page.hasMoreMarks);
  drawFlame(part, page.kinds, openFunction);
  drawTables(part.tables, openFunction);
}

byId('notes').hidden = !page.notes.length;
byId('notes').children[0].textContent = `Notes on this log (${page.notes.length})`;
byId('notes').children[1].append(...page.notes.map((note) => element('li', {}, [note])));
byId('segment-choice').hidden = page.parts.length < 2;
byId('segment').append(...page.parts.map((part, index) => element('option', { value: String(index) }, [part.segment ?? 'Whole run'])));
byId('segment').onchange = () => show(page.parts[Number(inputById('segment').value)]);
show(page.parts[0]);
