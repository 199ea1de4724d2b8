// Which ops answer a question, in which groups and order, and why. Nothing here touches the page.
const data = JSON.parse(document.getElementById("data").textContent);
const newest = data.releases.at(-1);
const shortNames = new Map(data.datatypes);
const short = (names) => names.map((name) => shortNames.get(name)).join(" ");
const FRAMEWORKS = { PYTORCH: "PyTorch", TENSORFLOW: "TensorFlow", TENSORFLOW_LITE: "TensorFlow Lite" };

const bare = (name) => name.toLowerCase().replace(/[_\s()-]/g, "");

const QUALIFIERS = [
  ["PYTORCH", ["aten", "dimorderops", "torch", "torchvision", "nn", "f", "functional", "tensor", "quantizeddecomposed"]],
  ["TENSORFLOW_LITE", ["tfl", "tflite"]],
  ["TENSORFLOW", ["tf", "tensorflow", "keras"]],
  ["ONNX", ["onnx"]],
];
const PART = 2; // the ranks from here on are of parts of names

// aten::add.Tensor and torch.ops.aten.add.default name the op first; torch.nn.Conv2d names it last.
function searchOf(text) {
  const parts = text.replace(/\(.*/, "").replace(/(?<=[a-z])_copy\b/i, "").split(/::|\./).map(bare).filter(Boolean);
  const aten = parts.findIndex((part) => ["aten", "quantizeddecomposed", "dimorderops"].includes(part));
  const framework = parts.slice(0, -1).map((part) => QUALIFIERS.find(([, own]) => own.includes(part))).find(Boolean)?.[0];
  return { key: ((aten >= 0 && parts[aten + 1]) || parts.at(-1) || "").replace(/^qnnop/, ""), framework };
}

const chipKey = (name) => name.toLowerCase().replace(/qualcomm|snapdragon|[^a-z0-9+]/g, "");
const chipNamed = (text, chips = data.chips) => chips.find(({ model, names }) => [model, ...names].some((name) => chipKey(name) === chipKey(text)));

// "MatMul 8 Gen 3" is a chip and an op. The longest run of words that names a chip is the chip.
function chipIn(text) {
  const words = text.includes("(") ? [text] : text.trim().split(/\s+/); // a call's arguments name no chip
  for (let count = words.length; count; count--)
    for (let at = 0; at + count <= words.length; at++) {
      const chip = chipNamed(words.slice(at, at + count).join(" "));
      if (chip) return { chip, rest: words.filter((word, n) => (n < at || n >= at + count) && word !== "on").join(" ") };
    }
  return { rest: text };
}

// An architecture's chips, the one with a number, or those with the text in a name.
function chipsLike(text) {
  const key = chipKey(text).replace("hexagon", "");
  const hasText = (names) => key.length > 2 && names.some((name) => chipKey(name).includes(key));
  const isLike = ({ model, names, arch, number }) => [`v${arch}`, `${arch}`, `${number}`].includes(key) || hasText([model, ...names]);
  return data.chips.filter(isLike).map(({ model }) => model);
}

// What a search that finds no op may have meant.
function otherMeaning(text) {
  const key = bare(text).replace(/^(qnndatatype)?(fp(?=\d))?/, (_, prefix, fp) => (fp ? "f" : ""));
  const datatype = data.datatypes.find((names) => names.some((name) => bare(name) === key));
  if (datatype) return `${datatype[0]} is a datatype: choose it under Datatype.`;
  const older = chipNamed(text, data.older);
  if (older) return `${older.model} is a chip with Hexagon v${older.arch}, which has no HTP. Its NPU is the DSP column.`;
  const chips = chipsLike(text);
  return chips.length ? `For “${text}”, search for one of these chips: ${chips.join(", ")}.` : "";
}

// "own", "common" where it changed only as many ops did, or nothing.
const changeOf = (op) => ["own", "common"].find((kind) => Object.values(op.changed).includes(kind));

// Lower ranks come first. A part of a framework's name counts only where nothing is that name.
function match(op, { key, framework }, exactOnly) {
  const name = bare(op.name);
  // PyTorch's gather is not QNN's Gather.
  if (!key || (name === key && !framework)) return { rank: 0, why: "" };
  const named = (test) =>
    op.equivalents
      .filter(([owner, theirs]) => owner === (framework ?? owner) && test(bare(theirs)))
      .map(([owner, theirs, when]) => `${FRAMEWORKS[owner] ?? owner} ${theirs}${when && ` (${when})`}`);
  const exact = named((theirs) => theirs === key);
  if (exact.length) return { rank: 1, why: exact.join(", ") };
  if (framework && exactOnly) return null;
  if (name.includes(key)) return { rank: name.startsWith(key) ? PART : PART + 1, why: "" };
  const partial = exactOnly ? [] : named((theirs) => theirs.includes(key));
  return partial.length ? { rank: PART + 2, why: partial.join(", ") } : null;
}

// A cell as it stands on the chosen chip. `answer` is true, false, or null where it is not known.
function cellOf(op, backend, release, state) {
  const cell = data.cells[op.cells[data.releases.indexOf(release)][data.backends.indexOf(backend)]];
  const { first, every, lines } = cell.narrower.find(([kinds]) => kinds.includes(state.kind))?.[1] ?? cell.datatypes;
  const names = state.operand === "every" ? every : (first ?? []);
  let answer = cell.listed;
  if (answer && first?.length === 0) answer = false;
  else if (answer && state.datatype && !names.includes(state.datatype)) answer = first ? false : null;
  return { listed: cell.listed, evidence: cell.evidence, columns: cell.columns, lines, first, names, answer };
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
  if (!state.datatype || answers.includes(true)) return [state.changed && changeOf(op) === "common" ? 1 : 0, ""];
  return answers.includes(null) ? [2, ""] : null;
}

function groupTitles(state) {
  const what = state.datatype ? ` for ${state.datatype}` : "";
  if (!isComparison(state)) return ["", "Changed only by a rule that changed alike in many ops", `Not known${what}: no backend is known to take it, but one may`];
  const [a, b] = sides(state).map((side) => side.label);
  return [`On ${a} but not on ${b}${what}`, `On both, but ${a} takes more datatypes`, `Not known${what}`];
}

const factOf = (table, { backend, release }) => table[data.releases.indexOf(release)][data.backends.indexOf(backend)];

// What a comparison cannot show. What a backend lacks is only as sure as its facts are new.
function comparisonNotes(state) {
  const [a, b] = sides(state);
  const [name, source] = [b.backend.toUpperCase(), factOf(data.sources, b)];
  const notes = source && source !== b.release ? [`${name} is as of ${source}; support may have come since.`] : [];
  if (a.backend !== b.backend) return notes;
  if (source && source === factOf(data.sources, a)) return [`${name} is as of ${source} in both, so the vendor's changes between them are not known.`];
  if (factOf(data.measured, a) !== factOf(data.measured, b))
    notes.push("One side is a page and the other a measured library, which may have differed from its page for years.");
  const span = data.releases.filter((release) => release === a.release || release === b.release).join(" ");
  return [...notes, `This compares ops and datatypes; “qnnspec diff ${span}” compares rules too.`];
}

function query(state) {
  const asked = searchOf(state.search);
  const { key, framework } = asked;
  const onnx = key && (framework ?? "ONNX") === "ONNX" && data.onnx.find((name) => bare(name) === key);
  const remarks = data.remarks.filter(([owner, name]) => owner === (framework ?? owner) && bare(name) === key);
  const hasExact = data.ops.some((op) => match(op, asked, true)?.rank < PART);
  const exactOnly = Boolean(onnx) || remarks.length > 0 || hasExact;
  const matches = data.ops.map((op) => ({ op, ...match(op, asked, exactOnly) })).filter((each) => "rank" in each);
  const titles = groupTitles(state);
  const partly = `Not “${state.search}”, but named a little like it`;
  const groups = [...titles, ...titles.map((title) => [partly, title].filter(Boolean).join(". "))].map((title) => ({ title, rows: [] }));
  for (const { op, why, rank } of matches.sort((a, b) => a.rank - b.rank)) {
    const place = state.changed && !changeOf(op) ? null : (isComparison(state) ? compare : withDatatype)(op, state);
    if (place) groups[place[0] + (rank < PART ? 0 : titles.length)].rows.push({ op, why: [why, place[1]].filter(Boolean).join("; ") });
  }
  const shown = groups.reduce((sum, group) => sum + group.rows.length, 0);
  const notes = [...state.notes, ...remarks.map(([owner, name, remark]) => `${FRAMEWORKS[owner] ?? owner}'s ${name}: ${remark}.`)];
  const meant = !matches.length && [state.search, ...state.search.split(/\s+/).slice(1)].map(otherMeaning).find(Boolean);
  if (meant) notes.push(meant);
  else if (onnx && !hasExact && !remarks.length)
    notes.push(
      `The vendor's converter takes ONNX's ${onnx}, but no table says which QNN ops it becomes, if any.` +
        " “qnnspec check model.onnx” answers for a real model.",
    );
  else if (!hasExact && !remarks.length) notes.push(`No QNN op, and no framework's op that we know, is named “${state.search}”.`);
  if (state.has && !isComparison(state)) notes.push("Choose another backend or release to compare with.");
  if (matches.length && !shown) notes.push(key ? `${matches[0].op.name} matches the search, but the other filters leave it out.` : "No op fits the filters.");
  if (isComparison(state)) notes.push(...comparisonNotes(state));
  return { groups: groups.filter((group) => group.rows.length), shown, message: notes.join(" ") };
}
