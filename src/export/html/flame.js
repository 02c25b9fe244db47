// The flame graph: callers above, widths in ticks.

import { byId, element, emptyState, grouped, inputById, legendEntry, locationOf } from './dom.js';

/** @typedef {{name: string, colour: string}} Kind */
/**
 * @typedef {object} FlameData
 * @property {[number, number, number, number, number][]} frames Function, depth, ticks, self ticks and kind; depth first.
 * @property {Record<number, [string, string | null, number | null, number | null]>} names
 * @property {{ticks: number}} summary
 * @property {string} whyNoTicks
 */
/**
 * @typedef {object} FlameNode
 * @property {number | null} id
 * @property {string} name
 * @property {string} place
 * @property {number} depth
 * @property {number} start
 * @property {number} ticks
 * @property {number} self
 * @property {Kind} kind
 * @property {FlameNode | null} parent
 * @property {FlameNode[]} children
 */

const ROW_PIXELS = 18;
const MIN_PIXELS = 2;

/** @param {FlameData} data @param {Kind[]} kinds */
function layOut({ frames, names, summary }, kinds) {
  const kind = { name: '', colour: '#d5d9e0' };
  /** @type {FlameNode} */
  const root = { id: null, name: 'all', place: '', depth: 0, start: 0, ticks: summary.ticks, self: 0, kind, parent: null, children: [] };
  const path = [root];
  for (const [id, depth, ticks, self, kind] of frames) {
    const parent = path[depth];
    const sibling = parent.children.at(-1);
    const [name, script, line, col] = names[id];
    const start = sibling ? sibling.start + sibling.ticks : parent.start;
    path[depth + 1] = { id, name, place: locationOf({ script, line, col }), depth: depth + 1, start, ticks, self, kind: kinds[kind], parent, children: [] };
    parent.children.push(path[depth + 1]);
  }
  return root;
}

/** @param {FlameData} data @param {Kind[]} kinds @param {(id: number, name: string) => void} openFunction */
export function drawFlame(data, kinds, openFunction) {
  const [area, search, root] = [byId('flame'), inputById('search'), layOut(data, kinds)];
  let [zoomed, current] = [root, root];
  const share = (/** @type {number} */ ticks) => `${((100 * ticks) / root.ticks).toFixed(1)}%`;

  /** @param {FlameNode} node */
  function describe(node) {
    const merged = node.ticks - node.self - node.children.reduce((sum, child) => sum + child.ticks, 0);
    const facts = [`${grouped(node.ticks)} ticks (${share(node.ticks)})`, `self ${grouped(node.self)}`];
    if (merged) facts.push(`${grouped(merged)} in calls too small to draw`);
    return [node.name, ...facts, node.kind.name, node.place].filter(Boolean).join(' · ');
  }

  function draw() {
    const text = search.value.toLowerCase();
    const isMatch = (/** @type {FlameNode} */ node) => node !== root && `${node.name} ${node.place}`.toLowerCase().includes(text);
    const shown = [];
    for (let node = zoomed.parent; node; node = node.parent) shown.push(node);
    const minTicks = (zoomed.ticks * MIN_PIXELS) / area.clientWidth;
    for (const waiting = [zoomed]; waiting.length; ) {
      const node = /** @type {FlameNode} */ (waiting.pop());
      shown.push(node);
      waiting.push(...node.children.filter((child) => child.ticks >= minTicks));
    }
    const frames = shown.map((node) => {
      const left = Math.max(0, (100 * (node.start - zoomed.start)) / zoomed.ticks);
      const width = Math.min(100, (100 * node.ticks) / zoomed.ticks);
      return element('div', {
        className: `frame${text && !isMatch(node) ? ' dimmed' : ''}${node === current ? ' current' : ''}`,
        style: `left: ${left}%; width: ${width}%; top: ${node.depth * ROW_PIXELS}px; background: ${node.kind.colour}`,
        onclick: () => go(node, node),
        onmouseenter: () => (byId('frame-text').textContent = describe(node)),
      }, [width * area.clientWidth > 2400 && node.name.replace(/^v8::internal::/, '')]);
    });
    const depth = shown.reduce((deepest, node) => Math.max(deepest, node.depth), 0);
    area.replaceChildren(element('div', { style: `height: ${(depth + 1) * ROW_PIXELS}px` }, frames));

    byId('depth').textContent = area.scrollHeight > area.clientHeight ? `Scroll for all ${depth + 1} levels` : '';

    let matched = 0;
    for (const waiting = text ? [root] : []; waiting.length; ) {
      const node = /** @type {FlameNode} */ (waiting.pop());
      if (isMatch(node)) matched += node.ticks;
      else waiting.push(...node.children);
    }
    byId('matches').textContent = text && `${share(matched)} in drawn frames`;
    byId('frame-text').textContent = describe(current);
    inputById('reset').disabled = zoomed === root;
    inputById('open-frame').disabled = current === root;
  }

  /** @param {FlameNode} zoom @param {FlameNode} cursor */
  function go(zoom, cursor) {
    [zoomed, current] = [zoom, cursor];
    draw();
    area.querySelector('.current')?.scrollIntoView({ block: 'nearest' });
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const siblings = current.parent?.children ?? [];
    const index = siblings.indexOf(current);
    const moves = { ArrowUp: current.parent, ArrowDown: current.children[0], ArrowLeft: siblings[index - 1], ArrowRight: siblings[index + 1] };
    if (event.key in moves) {
      const next = moves[/** @type {keyof moves} */ (event.key)];
      if (next) go(next.depth <= zoomed.depth ? next : zoomed, next);
    } else if (event.key === 'Enter') go(current, current);
    else if (event.key === 'Escape') go(root, root);
    else return;
    event.preventDefault();
  }

  const used = new Set(data.frames.map((frame) => frame[4]));
  byId('kinds').replaceChildren(...kinds.filter((_, index) => used.has(index)).map((kind) => legendEntry(kind.colour, kind.name)));
  for (const id of ['search', 'reset', 'frame']) byId(id).hidden = !root.ticks;
  if (!root.ticks) {
    area.replaceChildren(emptyState(data.whyNoTicks));
    area.onkeydown = window.onresize = null;
    return;
  }
  area.onkeydown = onKey;
  area.onmouseleave = () => (byId('frame-text').textContent = describe(current));
  search.oninput = window.onresize = draw;
  byId('reset').onclick = () => go(root, root);
  byId('open-frame').onclick = () => current.id !== null && openFunction(current.id, current.name);
  draw();
}
