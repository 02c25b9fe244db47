// One function, as `v8prof explain` shows it.

import { byId, duration, element, grouped, link, locationCell, locationOf } from './dom.js';

/** @typedef {{name: string | null, script: string | null, line: number | null, col: number | null}} Place */
/** @typedef {Place & {function_id: number, ticks: number}} Related */
/**
 * @typedef {object} Attempt
 * @property {number} attempt
 * @property {string} tier
 * @property {number | null} created_ms
 * @property {number} ticks
 * @property {string | null} inlined
 * @property {number | null} deopt_ms
 * @property {string | null} deopt_kind
 * @property {string | null} deopt_reason
 * @property {Place[]} frames
 */
/**
 * @typedef {object} Detail
 * @property {Place & Record<`${'own' | 'self' | 'total'}_${'ticks' | 'pct'}`, number> & {bailout_reason: string | null}} function
 * @property {{tier: string | null, own_ticks: number}[]} tiers
 * @property {Related[]} callers
 * @property {Related[]} callees
 * @property {Related[]} spent_in
 * @property {{line: number, text: string | null, ticks: number, remarks: string[]}[]} source
 * @property {Attempt[]} attempts
 * @property {boolean} deopt_loop
 * @property {Record<string, string>} advice
 */

const paragraph = (/** @type {string} */ text, className = '') => element('p', { className }, [text]);

/** @param {string} title @param {HTMLElement[]} items @param {'table' | 'ol' | 'div'} tag */
const titled = (title, items, tag, className = '') => (items.length ? [element('h3', {}, [title]), element(tag, { className }, items)] : []);

/** @param {Detail['source']} source */
function sourceRows(source) {
  const hottest = Math.max(1, ...source.map((line) => line.ticks));
  const indent = Math.min(...source.filter((line) => line.text?.trim()).map((line) => String(line.text).search(/\S/)));
  return source.map((line, index) => {
    const gap = index > 0 && source[index - 1].line + 1 < line.line ? 'border-top: 1px dashed var(--rule)' : '';
    const remarks = line.remarks.map((remark) => element('div', { className: 'warning' }, [`▲ ${remark}`]));
    return element('tr', { style: `background: rgb(240 130 50 / ${(35 * line.ticks) / hottest}%); ${gap}` }, [
      element('td', { className: 'number' }, [line.ticks > 0 && grouped(line.ticks)]),
      element('td', { className: 'number faint' }, [String(line.line)]),
      element('td', {}, [line.text?.slice(indent), ...remarks]),
    ]);
  });
}

/** @param {Attempt} attempt */
function attemptItem(attempt) {
  const made = `${attempt.tier}${attempt.created_ms === null ? '' : ` at ${duration(attempt.created_ms)}`}, ${grouped(attempt.ticks)} ticks`;
  return element('li', { value: attempt.attempt }, [
    made,
    attempt.inlined && element('span', { className: 'faint' }, [`, inlines ${attempt.inlined}`]),
    attempt.deopt_ms !== null && paragraph(`Ended at ${duration(attempt.deopt_ms)}, ${attempt.deopt_kind}: ${attempt.deopt_reason}`, 'warning'),
    ...attempt.frames.map((frame, depth) => paragraph(`${depth ? 'inlined in' : 'in'} ${frame.name ?? '(unknown)'} ${locationOf(frame)}`, 'faint')),
  ]);
}

/** @param {Detail} detail @param {(id: number, name: string) => void} openFunction */
function detailSections(detail, openFunction) {
  const facts = detail.function;
  const shares = /** @type {const} */ (['own', 'self', 'total']).map(
    (kind) => `${kind} ${facts[`${kind}_pct`].toFixed(1)}% (${grouped(facts[`${kind}_ticks`])} ticks)`,
  );
  const tiers = detail.tiers.filter((row) => row.tier && row.own_ticks).map((row) => `${row.tier} ${grouped(row.own_ticks)}`);
  const related = (/** @type {Related} */ other) =>
    element('tr', {}, [
      element('td', { className: 'number' }, [grouped(other.ticks)]),
      element('td', {}, [link(String(other.name), () => openFunction(other.function_id, String(other.name)))]),
      locationCell(locationOf(other)),
    ]);
  const advice = Object.entries(detail.advice).map(([reason, text]) => element('p', {}, [element('b', {}, [`${reason}. `]), text]));
  return [
    paragraph(locationOf(facts), 'faint'),
    paragraph(shares.join(' · ')),
    paragraph(tiers.length ? `Ticks by tier, in its own code objects and what they inline: ${tiers.join(', ')}` : ''),
    paragraph(facts.bailout_reason ? `V8 will not optimize it: ${facts.bailout_reason}` : '', 'warning'),
    paragraph(detail.deopt_loop ? 'Deopt loop: it lost three or more optimized versions at one site for one reason.' : '', 'warning'),
    ...titled('Own ticks by line', sourceRows(detail.source), 'table', 'source'),
    ...titled('Builtins and native code that it calls', detail.spent_in.map(related), 'table'),
    ...titled('Callers', detail.callers.map(related), 'table'),
    ...titled('Callees', detail.callees.map(related), 'table'),
    ...titled('Optimization attempts', detail.attempts.map(attemptItem), 'ol'),
    ...titled('What the reasons mean', advice, 'div'),
  ];
}

/**
 * @param {{details: Record<number, Detail>, summary: {run_id: number}}} part
 * @param {number} id
 * @param {string} name
 */
export function showDetail(part, id, name) {
  const dialog = /** @type {HTMLDialogElement} */ (byId('detail'));
  const close = element('button', { onclick: () => dialog.close() }, ['Close']);
  const detail = part.details[id];
  const elsewhere = [
    paragraph('This page holds the details of the hottest and most deoptimized functions only. For this one, run:'),
    element('pre', {}, [`v8prof explain ${id} --run ${part.summary.run_id}`]),
  ];
  const sections = detail ? detailSections(detail, (other, otherName) => showDetail(part, other, otherName)) : elsewhere;
  dialog.replaceChildren(element('div', { className: 'bar' }, [element('h2', {}, [name]), close]), ...sections);
  if (!dialog.open) dialog.showModal();
  close.focus();
}
