// Builds elements and words numbers. Text from the profile only ever becomes text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'style'>> & {style?: string}} properties
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function element(tag, properties = {}, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} text */
export const emptyState = (text) => element('p', { className: 'empty' }, [text]);

/** @param {string} text @param {() => void} onclick */
export const link = (text, onclick) => element('button', { className: 'link', onclick, title: text }, [text]);

/** @param {string} colour @param {string} text */
export const legendEntry = (colour, text) => element('span', {}, [element('i', { style: `background: ${colour}` }), text]);

/** @param {number} number */
export const grouped = (number) => number.toLocaleString('en-US');

/** @param {number} ms */
export const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 && ms > 0 ? 2 : 0)} ms`);

/** @param {{script?: unknown, line?: unknown, col?: unknown}} place */
export const locationOf = ({ script, line, col }) => (script ? [script, line, col].filter(Boolean).join(':') : '');

/**
 * A cell with the end of a path, and all of it as the tooltip.
 * @param {string} text
 */
export function locationCell(text) {
  const parts = text.split(/(?=[/\\])/);
  return element('td', { className: 'location', title: text }, [parts.length > 3 ? `…${parts.slice(-3).join('')}` : text]);
}
