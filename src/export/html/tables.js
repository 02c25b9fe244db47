// The views as sortable tables, each with its CSV and SQL.

import { byId, element, emptyState, grouped, inputById, link, locationCell, locationOf } from './dom.js';

/** @typedef {string | number | null} Cell */
/**
 * @typedef {object} ViewTable
 * @property {string} view
 * @property {string} title
 * @property {string[]} columns
 * @property {string[]} about
 * @property {Cell[][]} rows
 * @property {boolean} isCut
 * @property {boolean} isFiltered
 * @property {string} csv
 * @property {string | null} sql
 * @property {string} empty
 */

const DRAWN_ROWS = 200;
/** Kept when the segment changes. */
let chosenView = '';

/** @param {Cell} a @param {Cell} b */
function compareCells(a, b) {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  return typeof a === 'number' && typeof b === 'number' ? a - b : String(a).localeCompare(String(b));
}

/** @param {ViewTable} table */
function tableFooter(table) {
  const download = () => {
    const href = URL.createObjectURL(new Blob(['\ufeff', table.csv], { type: 'text/csv' }));
    element('a', { href, download: `${table.view}.csv` }).click();
  };
  const remarks = [`-- All rows: v8prof report ${table.view} --format csv`];
  if (table.isFiltered) remarks.push('-- In plain SQL this covers the whole run; give that command the selection, such as --segment.');
  return [
    element('div', { className: 'bar' }, [
      element('button', { id: 'download', onclick: download }, [table.isCut ? `Download the first ${grouped(table.rows.length)} rows as CSV` : 'Download CSV']),
      element('span', { id: 'row-count', className: 'faint' }),
    ]),
    element('details', {}, [element('summary', {}, ['SQL']), element('pre', {}, [[`${table.sql};`, ...remarks].join('\n')])]),
  ];
}

/** @param {ViewTable} table @param {(id: number, name: string) => void} openFunction */
function drawTable(table, openFunction) {
  byId('filter').hidden = !table.rows.length;
  if (!table.rows.length) {
    byId('table').replaceChildren(emptyState(table.empty));
    return;
  }
  const valueIn = (/** @type {Cell[]} */ row, /** @type {string} */ name) => row[table.columns.indexOf(name)];
  const isShown = (/** @type {string} */ name) => !/_id$|^line$|^col$/.test(name) && table.rows.some((row) => valueIn(row, name) !== null);
  const columns = table.columns.filter(isShown);
  const isNumber = (/** @type {string} */ name) => table.rows.some((row) => typeof valueIn(row, name) === 'number');
  const body = element('tbody');
  let rows = table.rows;

  /** @param {Cell[]} row @param {string} name */
  function cell(row, name) {
    const [value, id] = [valueIn(row, name), valueIn(row, 'function_id')];
    if (name === 'script') return locationCell(locationOf({ script: value, line: valueIn(row, 'line'), col: valueIn(row, 'col') }));
    if (name === 'name' && typeof id === 'number') return element('td', {}, [link(String(value), () => openFunction(id, String(value)))]);
    if (typeof value !== 'number') return element('td', { title: value ?? '' }, [value]);
    return element('td', { className: 'number' }, [/_pct$|_ms$/.test(name) ? value.toFixed(1) : grouped(value)]);
  }

  function fill() {
    const text = inputById('filter').value.toLowerCase();
    const matching = rows.filter((row) => row.some((value) => typeof value === 'string' && value.toLowerCase().includes(text)));
    body.replaceChildren(...matching.slice(0, DRAWN_ROWS).map((row) => element('tr', {}, columns.map((name) => cell(row, name)))));
    const held = `${table.isCut ? 'the first ' : ''}${grouped(rows.length)} rows`;
    byId('row-count').textContent = `Showing ${Math.min(matching.length, DRAWN_ROWS)} of ${held}`;
  }

  /** @param {string} name @param {HTMLElement} header */
  function sortBy(name, header) {
    const descending = header.ariaSort ? header.ariaSort === 'ascending' : isNumber(name);
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = descending ? 'descending' : 'ascending';
    rows = [...table.rows].sort((a, b) => (descending ? -1 : 1) * compareCells(valueIn(a, name), valueIn(b, name)));
    fill();
  }

  /** @type {HTMLElement[]} */
  const headers = columns.map((name, index) => {
    const button = link(name === 'script' ? 'location' : name, () => sortBy(name, headers[index]));
    button.title = table.about[table.columns.indexOf(name)];
    return element('th', { className: isNumber(name) ? 'number' : '', scope: 'col' }, [button]);
  });
  const grid = element('table', {}, [element('thead', {}, [element('tr', {}, headers)]), body]);
  byId('table').replaceChildren(element('div', { className: 'rows' }, [grid]), ...tableFooter(table));
  byId('filter').oninput = fill;
  // Own time says which of the user's functions to change.
  if (table.view === 'function_ticks') sortBy('own_ticks', headers[columns.indexOf('own_ticks')]);
  else fill();
}

/** @param {ViewTable[]} tables @param {(id: number, name: string) => void} openFunction */
export function drawTables(tables, openFunction) {
  const tabs = tables.map((table) => element('button', { onclick: () => choose(table.view) }, [table.title]));
  /** @param {string} view */
  function choose(view) {
    chosenView = view;
    tables.forEach((table, index) => {
      tabs[index].ariaPressed = String(table.view === view);
      if (table.view === view) drawTable(table, openFunction);
    });
  }
  byId('tabs').replaceChildren(...tabs);
  choose(chosenView || (tables.find((table) => table.rows.length) ?? tables[0]).view);
}
