"use strict";

const MOST_NEIGHBOURS = 30;
const LISTED_AROUND = 100;
const MAP_SHARE = 0.22; // of the window's height
const STATES = { folded: "folded away", edge: "on the CPU at the model's edge, by design" };

// Names come from the user's model, so they only ever become text.
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A command stands between backticks.
function listItem(text) {
  const [item, pieces] = [element("li"), text.split("`")];
  item.append(...(pieces.length % 2 ? pieces : [text]).map((piece, at) => (at % 2 ? element("code", piece) : piece)));
  return item;
}

// Gives the function that shows a node.
function setUp(report) {
  const { nodes, advice } = JSON.parse(report.querySelector("script").textContent);
  const [map, panel, details, steps, search, count] = [".map", "aside", ".node", ".steps", "input", "output"].map(
    (selector) => report.querySelector(selector),
  );
  const after = nodes.map(() => []);
  nodes.forEach((node, place) => node.before.forEach((maker) => after[maker].push(place)));
  const partitions = [...new Set(nodes.map((node) => node.partition).filter((each) => each !== null))];
  // The map leaves room for the causes on the first screen.
  const fitting = Math.floor(Math.sqrt((map.clientWidth * innerHeight * MAP_SHARE) / nodes.length)) - 1;
  map.style.setProperty("--size", `${Math.min(Math.max(fitting, 4), 18)}px`);
  const squares = nodes.map((node, place) => {
    const square = element("i", "", node.state + (partitions.indexOf(node.partition) % 2 > 0 ? " odd" : ""));
    square.dataset.node = place;
    square.title = `${node.name} (${node.op})`;
    return map.appendChild(square);
  });
  let chosen = -1;
  let hits = [];

  function link(place, className = "") {
    const anchor = element("a", nodes[place].name || "unnamed", className);
    anchor.href = `#${report.id}-node-${place}`;
    return anchor;
  }

  function neighbours(title, places) {
    if (!places.length) return [];
    const chips = places.slice(0, MOST_NEIGHBOURS).map((place) => {
      const chip = link(place, `chip ${nodes[place].state}`);
      chip.append(" ", element("small", nodes[place].op));
      return chip;
    });
    const rest = places.length - MOST_NEIGHBOURS;
    return [element("h4", title), ...chips, ...(rest > 0 ? [element("small", `and ${rest} more`)] : [])];
  }

  function listHits() {
    const at = hits.indexOf(chosen);
    const first = Math.max(at - LISTED_AROUND, 0);
    const list = steps.querySelector("ol");
    steps.hidden = !hits.length;
    steps.querySelector("span").textContent = at < 0 ? `${hits.length} listed` : `${at + 1} of ${hits.length}`;
    list.start = first + 1;
    list.replaceChildren(
      ...hits.slice(first, first + 2 * LISTED_AROUND).map((place) => {
        const item = element("li");
        // Previous and Next step through them, so the keyboard passes the list by.
        item.append(Object.assign(link(place), { tabIndex: -1 }));
        if (place === chosen) item.ariaCurrent = "true";
        return item;
      }),
    );
    if (at >= 0) list.scrollTop = list.children[at - first].offsetTop - list.firstChild.offsetTop;
  }

  function describe(place) {
    const node = nodes[place];
    const facts = [node.op, STATES[node.state] ?? node.state];
    if (node.partition !== null) facts.push(`partition ${node.partition}`);
    if (node.line !== null) facts.push(`line ${node.line}`);
    const [title, ways] = [element("h3"), element("ul")];
    title.append(link(place));
    ways.append(...(advice[node.advice] ?? []).map(listItem));
    return [
      title,
      element("small", facts.filter(Boolean).join(", ")),
      ...node.why.map((text) => element("p", text)),
      ways,
      ...neighbours("Comes from", node.before),
      ...neighbours("Goes to", after[place]),
    ];
  }

  // A place that is no node's empties the panel.
  function choose(place) {
    const node = nodes[place];
    chosen = node ? place : -1;
    map.querySelectorAll(".chosen, .near").forEach((old) => old.classList.remove("chosen", "near"));
    panel.classList.toggle("empty", !node);
    details.replaceChildren(...(node ? describe(place) : []));
    listHits();
    history.replaceState(null, "", node ? `#${report.id}-node-${place}` : `#${report.id}`);
    if (!node) return;
    [...node.before, ...after[place]].forEach((other) => squares[other].classList.add("near"));
    squares[place].classList.add("chosen");
  }

  function filter(test) {
    hits = test ? [...nodes.keys()].filter((place) => test(nodes[place])) : [];
    const marked = new Set(hits);
    const idle = hits.filter((place) => nodes[place].state in STATES).length;
    squares.forEach((square, place) => square.classList.toggle("hit", marked.has(place)));
    map.classList.toggle("filtered", Boolean(test));
    const found = hits.length === 1 ? "1 node" : `${hits.length || "No"} nodes`;
    count.textContent = test ? found + (idle ? `, of which ${idle} folded away or at the edge` : "") : "";
    choose(hits[0]);
  }

  function step(by) {
    const next = by > 0 ? hits.find((hit) => hit > chosen) : hits.findLast((hit) => hit < chosen);
    if (hits.length) choose(next ?? hits.at(by > 0 ? 0 : -1));
  }

  function clear() {
    search.value = "";
    filter(null);
  }

  // An op's whole name finds that op's nodes, and not "padding" for Add.
  search.addEventListener("input", () => {
    const words = search.value.trim().toLowerCase();
    const isOp = (node) => node.op.toLowerCase() === words;
    const hasWords = (node) => [node.name, node.op].some((text) => text.toLowerCase().includes(words));
    filter(words && (nodes.some(isOp) ? isOp : hasWords));
    // On a phone the panel rises over the page, and must not hide what is typed.
    const [box, over] = [search, panel].map((each) => each.getBoundingClientRect());
    if (box.bottom > over.top && box.right > over.left && over.height) search.scrollIntoView();
  });
  search.addEventListener("keydown", (event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1));
  report.addEventListener("keydown", (event) => event.key === "Escape" && clear());
  panel.querySelector(".close").addEventListener("click", clear);
  report.addEventListener("click", (event) => {
    const { node, cause, cut, step: by } = event.target.closest("[data-node], [data-cause], [data-cut], [data-step]")?.dataset ?? {};
    if (node !== undefined) choose(Number(node));
    if (by !== undefined) step(Number(by));
    if (cause ?? cut) {
      search.value = "";
      filter((each) => (cause ? each.cause === Number(cause) : each.cut === Number(cut)));
      steps.querySelector("[data-step='1']").focus({ preventScroll: true });
    }
  });
  map.addEventListener("keydown", (event) => {
    if (event.key === "Enter") details.focus();
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const failingOnly = event.key === "ArrowUp" || event.key === "ArrowDown";
    let place = chosen + by;
    while (failingOnly && nodes[place]?.cause === null) place += by;
    if (nodes[place]) choose(place);
  });
  return (place) => {
    choose(place);
    if (!nodes[place]) count.textContent = "The link's node is not in this report.";
  };
}

// One report is shown at a time: the one in the address, or the worst.
const reports = [...document.querySelectorAll(".report")];
const choosers = new Map();

function follow() {
  const [, id, place] = location.hash.match(/^#(r\d+)(?:-node-(\d+))?/) ?? [];
  const shown = reports.find((report) => report.id === id) ?? reports[0];
  const rows = document.querySelectorAll("nav tbody tr");
  reports.forEach((report, number) => {
    report.hidden = report !== shown;
    if (rows[number]) rows[number].ariaCurrent = report === shown ? "true" : null;
  });
  if (!choosers.has(shown)) choosers.set(shown, setUp(shown));
  if (place !== undefined) choosers.get(shown)(Number(place));
}

addEventListener("hashchange", follow);
follow();
