"use strict";
const byId = (id) => document.getElementById(id);
const { panels, steps, strength } = JSON.parse(byId("data").textContent);
const canvas = byId("canvas");
const LEAST_SCALE = 0.02, READABLE_SCALE = 0.75, FITTED_SCALE = 1.25, MOST_SCALE = 3, ZOOM = 1.25;

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A picture and its nodes, parents first. An inner node has a second face, for when it is a leaf.
function readView(name) {
  const svg = byId(name).querySelector("svg"), nodes = new Map();
  svg.setAttribute("role", "tree");
  for (const card of svg.querySelectorAll("g.node")) {
    const id = Number(card.dataset.node), parent = nodes.get(Number(card.dataset.parent));
    const node = { id, card, parent, children: [], depth: parent ? parent.depth + 1 : 0, folded: false };
    node.edge = svg.querySelector(`g.edge[data-node="${id}"]`);
    node.face = shape("g", {});
    node.face.append(...card.querySelectorAll(":scope > :not(title)"));
    card.append(node.face);
    const leaf = name === "grown" && byId("leaves").content.querySelector(`g.node[data-node="${id}"]`);
    if (leaf) {
      node.leafFace = card.appendChild(shape("g", {}));
      node.leafFace.append(...leaf.querySelectorAll(":scope > :not(title)"));
    }
    card.setAttribute("role", "treeitem");
    card.setAttribute("aria-level", node.depth + 1);
    card.addEventListener("click", () => choose(node));
    card.addEventListener("dblclick", () => fold(node));
    parent?.children.push(node);
    nodes.set(id, node);
  }
  const ring = svg.appendChild(shape("rect", { class: "ring", rx: 9 }));
  return { name, svg, nodes, ring, size: svg.viewBox.baseVal, scale: null };
}

const views = Object.fromEntries(Object.keys(panels).map((name) => [name, readView(name)]));
let view, chosen, step = steps.length - 1, level = null; // level is set while the strength slider is in charge

// Which nodes are not split yet, have been cut to a leaf, or have been removed, at this step or strength.
function stage() {
  if (level !== null) return { cut: strength.slice(0, level + 1).flatMap((each) => each.cut) };
  if (steps[step].view) return {};
  const done = steps.slice(0, step + 1);
  return {
    unsplit: steps.slice(step + 1).map((each) => each.split),
    cut: done.map((each) => each.cut),
    removed: done.flatMap((each) => each.removed ?? []),
  };
}

function draw() {
  const now = stage(), [unsplit, cut, removed] = [now.unsplit, now.cut, now.removed].map((ids) => new Set(ids));
  for (const node of view.nodes.values()) {
    const { parent, card } = node, isLeaf = unsplit.has(node.id) || cut.has(node.id);
    node.gone = Boolean(parent && (parent.gone || parent.folded || unsplit.has(parent.id)));
    node.belowCut = Boolean(parent && (parent.belowCut || cut.has(parent.id)));
    for (const element of [card, node.edge]) {
      element?.classList.toggle("gone", node.gone);
      element?.classList.toggle("removed", node.belowCut || removed.has(node.id));
    }
    node.face.classList.toggle("gone", isLeaf);
    node.leafFace?.classList.toggle("gone", !isLeaf);
    node.mark?.classList.toggle("gone", !node.folded);
    if (node.children.length) card.setAttribute("aria-expanded", !node.folded && !unsplit.has(node.id));
  }
}

// The card's own rectangle, in the picture's units.
function boxOf(node) {
  return (node.face.classList.contains("gone") ? node.leafFace : node.face).getBBox();
}

function choose(node, panel = panels[view.name][node.id]) {
  const focused = document.activeElement.closest("svg");
  chosen = node;
  for (const other of view.nodes.values()) {
    other.card.setAttribute("tabindex", other === node ? 0 : -1);
    other.card.setAttribute("aria-selected", other === node);
  }
  const box = boxOf(node);
  const frame = { x: box.x - 3, y: box.y - 3, width: box.width + 6, height: box.height + 6 };
  for (const [name, value] of Object.entries(frame)) view.ring.setAttribute(name, value);
  byId("panel").replaceChildren(byId(panel).content.cloneNode(true));
  byId("panel").scrollTop = 0;
  byId("fold").textContent = node.folded ? "Unfold" : "Fold";
  byId("fold").setAttribute("aria-disabled", !node.children.length);
  if (focused) node.card.focus({ preventScroll: true });
  const seen = canvas.getBoundingClientRect(), at = node.card.getBoundingClientRect();
  if (at.left < seen.left || at.right > seen.right || at.top < seen.top || at.bottom > seen.bottom) centre(box);
}

function centre(box) {
  const seen = canvas.getBoundingClientRect(), origin = view.svg.getBoundingClientRect();
  canvas.scrollBy(
    origin.left + (box.x + box.width / 2) * view.scale - seen.left - canvas.clientWidth / 2,
    origin.top + (box.y + box.height / 2) * view.scale - seen.top - canvas.clientHeight / 2,
  );
}

function show(name, text) {
  const focused = document.activeElement.closest("svg");
  view = views[name];
  for (const other of Object.keys(views)) byId(other).hidden = other !== name;
  draw();
  if (view.scale === null) fit(READABLE_SCALE, view.size);
  if (focused) view.nodes.get(0).card.focus({ preventScroll: true });
  byId("caption").textContent = text;
}

function goTo(wanted) {
  step = Math.max(0, Math.min(wanted, steps.length - 1));
  level = null;
  const { view: name = "grown", node: id, text, panel } = steps[step], node = views[name].nodes.get(id);
  for (let above = node.parent; above; above = above.parent) above.folded = false;
  show(name, text);
  choose(node, panel);
  byId("step").value = step;
  byId("strength").value = 0;
  byId("strength").removeAttribute("aria-valuetext");
  byId("position").textContent = `Step ${step + 1} of ${steps.length}`;
  for (const button of ["first", "back"]) byId(button).setAttribute("aria-disabled", step === 0);
  for (const button of ["next", "last"]) byId(button).setAttribute("aria-disabled", step === steps.length - 1);
}

function prune(wanted) {
  level = wanted;
  show("grown", strength[level].text);
  for (const button of ["first", "back", "next", "last"]) byId(button).setAttribute("aria-disabled", false);
  byId("strength").setAttribute("aria-valuetext", strength[level].text);
  let node = view.nodes.get(chosen.id) ?? view.nodes.get(0);
  while (node.gone || node.belowCut) node = node.parent;
  choose(node);
}

function fold(node) {
  if (!node.children.length) return;
  node.folded = !node.folded;
  if (!node.mark) {
    const box = boxOf(node), place = { x: box.x + box.width / 2, y: box.y + box.height + 18, "font-size": 12 };
    node.mark = node.card.appendChild(shape("text", place));
    node.mark.textContent = `▸ ${node.children.length} folded`;
  }
  draw();
  choose(node);
}

function resize(scale) {
  view.scale = Math.max(LEAST_SCALE, Math.min(scale, MOST_SCALE));
  view.svg.style.width = `${view.size.width * view.scale}px`;
  view.svg.style.height = `${view.size.height * view.scale}px`;
}

function zoom(factor) {
  resize(view.scale * factor);
  centre(boxOf(chosen));
}

function fit(least, box) {
  const room = Math.min((canvas.clientWidth - 2) / box.width, (canvas.clientHeight - 2) / box.height);
  resize(Math.max(least, Math.min(room, FITTED_SCALE)));
  centre(room < least ? boxOf(view.nodes.get(0)) : box);
}

// Fit what is on show, so that folding a large branch gives the others its room.
function fitShown() {
  const shown = [...view.nodes.values()].filter((node) => !node.gone), margin = 30;
  if (shown.length === view.nodes.size) return fit(LEAST_SCALE, view.size);
  const boxes = shown.map(boxOf), x = Math.min(...boxes.map((box) => box.x)) - margin;
  const width = Math.max(...boxes.map((box) => box.x + box.width)) + margin - x;
  fit(LEAST_SCALE, { x, y: 0, width, height: Math.max(...boxes.map((box) => box.y + box.height)) + margin });
}

function beside(offset) {
  const row = [...view.nodes.values()].filter((node) => node.depth === chosen.depth && !node.gone);
  return row[row.indexOf(chosen) + offset];
}

const actions = {
  first: () => goTo(0),
  back: () => goTo(step - 1),
  next: () => goTo(step + 1),
  last: () => goTo(steps.length - 1),
  in: () => zoom(ZOOM),
  out: () => zoom(1 / ZOOM),
  fit: fitShown,
  fold: () => fold(chosen),
};
const LETTERS = { n: "next", p: "back", f: "fold", "+": "in", "=": "in", "-": "out", 0: "fit" };
const STEP_KEYS = { Home: "first", End: "last", ArrowLeft: "back", ArrowRight: "next" };
const MOVES = {
  ArrowUp: () => chosen.parent,
  ArrowDown: () => chosen.children.find((child) => !child.gone),
  ArrowLeft: () => beside(-1),
  ArrowRight: () => beside(1),
};

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("step").max = steps.length - 1;
byId("step").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("strength").max = strength.length - 1;
byId("strength").disabled = strength.length === 1;
byId("strength").addEventListener("input", (event) => prune(Number(event.target.value)));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event, inTree = target.closest("svg");
  if (inTree && key in MOVES) {
    const node = MOVES[key]();
    if (node) choose(node);
  } else if (inTree && (key === "Enter" || key === " ")) {
    key === "Enter" ? choose(chosen) : fold(chosen);
  } else {
    // Sliders and the calculation have their own use for the arrows.
    const action = LETTERS[key.toLowerCase()] ?? (!target.closest("input, #panel") && STEP_KEYS[key]);
    if (!action) return;
    actions[action]();
  }
  event.preventDefault();
});
canvas.addEventListener("pointermove", (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
});
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return; // a pinch on a touchpad arrives so too
  event.preventDefault();
  zoom(ZOOM ** -Math.max(-1, Math.min(event.deltaY / 30, 1)));
}, { passive: false });

goTo(step);
