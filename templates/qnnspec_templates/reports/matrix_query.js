// Which ops answer a question, in which groups and order, and why. Nothing here touches the page.
const data = JSON.parse(document.getElementById("data").textContent);
const newest = data.releases.at(-1);
const shortNames = new Map(data.datatypes);
const short = (names) => names.map((name) => shortNames.get(name)).join(" ");
const FRAMEWORKS = { PYTORCH: "PyTorch", TENSORFLOW: "TensorFlow", TENSORFLOW_LITE: "TensorFlow Lite" };

const bare = (name) => name.toLowerCase().replace(/[_\s()-]/g, "");

// aten::add.Tensor and torch.ops.aten.add.default name the op first; torch.nn.Conv2d names it last.
function searchKey(text) {
  const parts = text.replace(/\(.*/, "").split(/::|\./).map(bare).filter(Boolean);
  const aten = parts.indexOf("aten");
  return ((aten >= 0 && parts[aten + 1]) || parts.at(-1) || "").replace(/^qnnop/, "");
}

// Lower ranks come first. A part of a framework's name counts only where nothing is that name.
function match(op, key, exactOnly) {
  const name = bare(op.name);
  if (!key || name === key) return { rank: 0, why: "" };
  const named = (test) =>
    op.equivalents
      .filter(([, theirs]) => test(searchKey(theirs)))
      .map(([framework, theirs, when]) => `${FRAMEWORKS[framework] ?? framework} ${theirs}${when && ` (${when})`}`);
  const exact = named((theirs) => theirs === key);
  if (exact.length) return { rank: 1, why: exact.join(", ") };
  if (name.includes(key)) return { rank: name.startsWith(key) ? 2 : 3, why: "part of its name" };
  const partial = exactOnly ? [] : named((theirs) => theirs.includes(key));
  return partial.length ? { rank: 4, why: partial.join(", ") } : null;
}

// A cell as it stands on the chosen chip. `answer` is true, false, or null where it is not known.
function cellOf(op, backend, release, state) {
  const cell = data.cells[op.cells[data.releases.indexOf(release)][data.backends.indexOf(backend)]];
  const number = data.chips.find((chip) => chip.model === state.chip)?.number;
  const { first, every } = cell.narrower.find(([chips]) => chips.includes(number))?.[1] ?? cell.datatypes;
  const names = state.operand === "every" ? every : (first ?? []);
  let answer = cell.listed;
  if (answer && first?.length === 0) answer = false;
  else if (answer && state.datatype && !names.includes(state.datatype)) answer = first ? false : null;
  return { listed: cell.listed, evidence: cell.evidence, first, names, answer };
}

const isComparison = (state) => Boolean(state.has) && ((state.lacks || state.has) !== state.has || state.has_in !== state.lacks_in);

function sides(state) {
  const label = (backend, release) => backend.toUpperCase() + (state.has_in === state.lacks_in ? "" : ` ${release}`);
  const other = state.lacks || state.has;
  return [
    { backend: state.has, release: state.has_in, label: label(state.has, state.has_in) },
    { backend: other, release: state.lacks_in, label: label(other, state.lacks_in) },
  ];
}

// The number of an op's group in a comparison, with the reason; null where it is in none.
function compare(op, state) {
  const [a, b] = sides(state);
  const [one, other] = [a, b].map((side) => cellOf(op, side.backend, side.release, state));
  if (one.answer === false) return null;
  const told = (side, cell) => `${side.label}: ${cell.listed ? short(cell.names) || "none" : "no such op"}`;
  if (one.answer && other.answer === false) return [0, `${told(a, one)}; ${told(b, other)}`];
  if (one.answer && other.answer) {
    if (state.datatype) return null;
    if (one.first && !other.first) return [2, `${b.label}'s datatypes are not stated`];
    const more = one.names.filter((name) => !other.names.includes(name));
    return more.length ? [1, `${a.label} also takes ${short(more)}`] : null;
  }
  if (other.answer) return null;
  const unknown = [one.answer === null && a.label, other.answer === null && b.label].filter(Boolean);
  return [2, `not known for ${unknown.join(" or ")}`];
}

function withDatatype(op, state) {
  const answers = data.backends.map((backend) => cellOf(op, backend, newest, state).answer);
  if (!state.datatype || answers.includes(true)) return [0, ""];
  return answers.includes(null) ? [2, ""] : null;
}

function groupTitles(state) {
  const what = state.datatype ? ` for ${state.datatype}` : "";
  if (!isComparison(state)) return ["", "", `Not known${what}: no backend is known to take it, but one may`];
  const [a, b] = sides(state).map((side) => side.label);
  return [`On ${a} but not on ${b}${what}`, `On both, but ${a} takes more datatypes`, `Not known${what}`];
}

// What a backend lacks is only as sure as its facts are new.
function ageNotes(state) {
  const { backend, release } = sides(state)[1];
  const source = data.sources[data.releases.indexOf(release)][data.backends.indexOf(backend)];
  return source && source !== release ? [`${backend.toUpperCase()} is as of ${source}; support may have come since.`] : [];
}

function query(state) {
  const key = searchKey(state.search);
  const onnx = key && data.onnx.find((name) => bare(name) === key);
  const isExact = (op) => match(op, key, true)?.rank <= 1;
  const exactOnly = Boolean(onnx) || data.ops.some(isExact);
  const matches = data.ops.map((op) => ({ op, ...match(op, key, exactOnly) })).filter((each) => "rank" in each);
  const groups = groupTitles(state).map((title) => ({ title, rows: [] }));
  for (const { op, why } of matches.sort((a, b) => a.rank - b.rank)) {
    const place = state.changed && !op.changed.length ? null : (isComparison(state) ? compare : withDatatype)(op, state);
    if (place) groups[place[0]].rows.push({ op, why: [why, place[1]].filter(Boolean).join("; ") });
  }
  const shown = groups.reduce((sum, group) => sum + group.rows.length, 0);
  const notes = [];
  if (onnx && !data.ops.some(isExact))
    notes.push(
      `The vendor's converter takes ONNX's ${onnx}, but no table says which QNN ops it becomes, if any.` +
        " “qnnspec check model.onnx” answers for a real model.",
    );
  else if (!matches.length) notes.push(`No QNN op, and no framework's op in the vendor's tables, is named like “${state.search}”.`);
  if (state.has && !isComparison(state)) notes.push("Choose another backend or release to compare with.");
  if (matches.length && !shown) notes.push(key ? `${matches[0].op.name} matches the search, but the other filters leave it out.` : "No op fits the filters.");
  if (isComparison(state)) notes.push(...ageNotes(state));
  return { groups: groups.filter((group) => group.rows.length), shown, message: notes.join(" ") };
}
