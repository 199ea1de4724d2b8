// Draws a query's answer, and moves through the table by keyboard.
const byId = (id) => document.getElementById(id);
const matrix = byId("matrix");
const EVIDENCE_MARKS = { measured: "M", recorded: "R", corrected: "C" };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(page, changed, ...children) {
  const [sign, ariaLabel] = changed === "own" ? ["●", "changed"] : ["○", "changed like many ops"];
  const mark = changed && element("span", { className: "mark", role: "img", ariaLabel }, `\u00a0${sign}`);
  const made = element("button", { tabIndex: -1 }, ...children, mark);
  made.dataset.page = page;
  return made;
}

function cellParts(op, backend, release, state) {
  const cell = cellOf(op, backend, release, state);
  const datatypes = cell.first ? short(cell.first) || (state.chip ? "none on this chip" : "none") : "not stated";
  const text = cell.listed ? datatypes : cell.listed === null ? "?" : "–";
  const mark = EVIDENCE_MARKS[cell.evidence];
  const className = cell.answer ? "listed" : cell.answer === null ? "unsure" : "absent";
  const title = cell.listed === null ? "not known" : cell.evidence;
  return [{ className, title }, text, mark && element("sup", {}, mark)];
}

// A backend that is compared in an earlier release has a line for each release asked about.
function drawCell(op, backend, state) {
  const compared = isComparison(state) ? sides(state).filter((side) => side.backend === backend) : [];
  if (compared.every((side) => side.release === newest)) {
    const [look, ...content] = cellParts(op, backend, newest, state);
    return element("td", look, button(backend, op.changed[backend], ...content));
  }
  const lines = compared.map(({ release }) => {
    const [{ className, title }, ...content] = cellParts(op, backend, release, state);
    return element("span", { className: `dated ${className}`, title }, element("small", {}, `${release}: `), ...content);
  });
  return element("td", {}, button(backend, false, ...lines));
}

// A narrow column breaks a name between its words.
const breakable = (name) => name.split(/(?<=[a-z0-9])(?=[A-Z])/).flatMap((word, index) => [index && element("wbr"), word]);

function drawRow({ op, why }, state) {
  const name = button("master", changeOf(op), ...breakable(op.name));
  const head = element("th", { scope: "row" }, name, why && element("small", { className: "why" }, why));
  const row = element("tr", {}, head, ...data.backends.map((backend) => drawCell(op, backend, state)));
  row.dataset.op = op.name;
  return row;
}

function drawTable(state) {
  const { groups, shown, message } = query(state);
  const aside = data.backends.map((backend) => isComparison(state) && backend !== state.has && backend !== state.lacks);
  const bodies = groups.map(({ title, rows }) => {
    const words = element("span", {}, `${title} (${rows.length})`);
    const heading = element("th", { colSpan: data.backends.length + 1, scope: "rowgroup" }, words);
    return element("tbody", {}, title && element("tr", { className: "group" }, heading), ...rows.map((row) => drawRow(row, state)));
  });
  matrix.replaceChildren(matrix.tHead, ...bodies);
  for (const row of matrix.rows) aside.forEach((is, index) => row.cells[index + 1]?.classList.toggle("aside", is));
  // The heads give the page's own release, and the cells of an earlier one theirs.
  const dated = isComparison(state) ? sides(state).filter((side) => side.release !== newest).map((side) => side.backend) : [];
  matrix.tHead.querySelectorAll("small").forEach((age, index) => (age.hidden = dated.includes(data.backends[index])));
  matrix.parentElement.scrollTop = 0;
  byId("count").value = shown < data.ops.length ? `${shown} of ${data.ops.length} ops` : `${shown} ops`;
  byId("message").textContent = message;
  makeStop(matrix.querySelector("button"));
}

// The table is one stop for Tab, and the arrows move within it.
let stop = null;
function makeStop(next) {
  if (stop) stop.tabIndex = -1;
  stop = next;
  if (stop) stop.tabIndex = 0;
}

function move(event) {
  const cell = event.target.closest("th, td");
  const rows = [...matrix.querySelectorAll("[data-op]")];
  const visible = (row) => [...(row?.cells ?? [])].filter((each) => each.offsetParent);
  const [y, x] = [rows.indexOf(cell.parentElement), visible(cell.parentElement).indexOf(cell)];
  const last = rows.length - 1;
  const to = {
    ArrowUp: [y - 1, x],
    ArrowDown: [y + 1, x],
    ArrowLeft: [y, x - 1],
    ArrowRight: [y, x + 1],
    PageUp: [Math.max(y - 10, 0), x],
    PageDown: [Math.min(y + 10, last), x],
    Home: [0, x],
    End: [last, x],
  }[event.key];
  if (!to || event.altKey || event.metaKey) return;
  event.preventDefault();
  visible(rows[to[0]])[to[1]]?.querySelector("button").focus();
}

matrix.addEventListener("keydown", move);
matrix.addEventListener("focusin", (event) => makeStop(event.target));
