// Ticks by VM state over time, with marks and deopts.

import { byId, duration, element, emptyState, grouped, legendEntry } from './dom.js';

/** @typedef {{durationMs: number, states: [string, number[]][], deopts: number[]}} Timeline */
/** @typedef {{label: string, ms: number}} Mark */

/** @type {Record<string, string>} */
const STATE_COLOURS = {
  js: '#5b8fd9',
  gc: '#d77fb4',
  compiler: '#e8a33d',
  bytecode_compiler: '#edca6e',
  parser: '#62b58a',
  external: '#9486d1',
  idle: 'var(--rule)',
};
const stateColour = (/** @type {string} */ state) => STATE_COLOURS[state] ?? '#9aa3b0';

/**
 * @param {{timeline: Timeline | null, states: {vm_state: string, pct: number}[], whyNoTicks: string}} part
 * @param {Mark[]} marks
 * @param {boolean} hasMoreMarks
 */
export function drawTimeline({ timeline, states, whyNoTicks }, marks, hasMoreMarks) {
  const legend = states.map((row) => legendEntry(stateColour(row.vm_state), `${row.vm_state} ${row.pct.toFixed(1)}%`));
  const mostDeopts = Math.max(0, ...(timeline?.deopts ?? []));
  if (mostDeopts) legend.push(legendEntry('#d6452c', states.length ? 'deopts, below the ticks' : 'deopts'));
  if (hasMoreMarks) legend.push(element('span', {}, ['Only the first marks are drawn.']));
  byId('states').replaceChildren(...legend);
  if (!timeline || !(states.length || mostDeopts || marks.length)) {
    byId('timeline').replaceChildren(emptyState(states.length ? 'This log has no times.' : whyNoTicks));
    return;
  }

  const { durationMs, deopts } = timeline;
  const tallest = Math.max(1, ...deopts.map((_, bin) => timeline.states.reduce((sum, [, ticks]) => sum + ticks[bin], 0)));
  const bins = deopts.map((_, bin) => {
    const present = timeline.states.filter(([, ticks]) => ticks[bin]);
    const lines = [duration((bin * durationMs) / deopts.length), ...present.map(([state, ticks]) => `${state}: ${grouped(ticks[bin])}`)];
    const bars = present.map(([state, ticks]) =>
      element('div', { style: `height: ${(100 * ticks[bin]) / tallest}%; background: ${stateColour(state)}` }),
    );
    return element('div', { className: 'bin', title: lines.join('\n') }, bars);
  });
  const flags = marks.map((mark, index) => {
    const width = (100 * ((marks[index + 1]?.ms ?? durationMs) - mark.ms)) / durationMs;
    // Crowded marks stay short, so that they do not hide the ticks.
    const style = `left: ${(100 * mark.ms) / durationMs}%; width: ${width}%; ${width < 3 ? 'height: 12px; padding: 0' : ''}`;
    return element('div', { className: 'mark', style }, [width >= 3 && mark.label]);
  });
  const strip = deopts.map((count) => element('div', { title: `${count} deopts`, style: `opacity: ${count && 0.3 + (0.7 * count) / mostDeopts}` }));
  byId('timeline').replaceChildren(
    element('div', { className: states.length ? 'bins' : 'bins no-ticks', role: 'img', ariaLabel: 'Ticks by VM state over time' }, [...bins, ...flags]),
    element('div', { className: 'deopts' }, strip),
    element('div', { className: 'axis' }, [0, 1, 2, 3, 4].map((step) => element('span', {}, [duration((step * durationMs) / 4)]))),
  );
}
