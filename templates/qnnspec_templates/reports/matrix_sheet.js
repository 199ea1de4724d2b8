// Draws an op's sheet, for the chip and the releases that were chosen.
function datatypeTable(op, backend, release, state) {
  const { listed, columns, lines } = cellOf(op, backend, release, state);
  const on = backend === "htp" && state.chip ? ` on ${state.chip}` : "";
  if (!listed) return element("p", {}, listed === null ? "Whether it has this op is not known." : "It lacks this op.");
  if (!columns.length) return element("p", {}, "Its datatypes are not stated.");
  if (!lines.length) return element("p", {}, `It takes this op with no datatypes${on}.`);
  const headings = ["Configuration", ...columns, "Evidence"];
  const row = (tag, cells) => element("tr", {}, ...cells.map((parts, at) => element(tag, { title: headings[at] }, ...[parts].flat())));
  const names = (list) => list.flatMap((name, index) => [index && ", ", element("span", {}, name)]);
  const body = lines
    .map((number) => data.lines[number])
    .map(([configuration, lists, evidence]) => row("td", [configuration, ...lists.map(names), evidence]));
  const caption = element("caption", {}, `Datatypes${on}`);
  return element("div", { className: "wide" }, element("table", { className: "rows" }, caption, row("th", headings), ...body));
}

// Only the newest release's rules are in the page.
function olderSection(op, backend, release, state) {
  const command = element("code", {}, `qnnspec show ${op.name} --backend ${backend} --release ${release}`);
  const source = factOf(data.sources, { backend, release });
  const age = source && source !== release && element("small", {}, ` as of ${source}`);
  const section = element("section", {}, element("h3", {}, `${backend.toUpperCase()} in ${release}`, age), datatypeTable(op, backend, release, state));
  if (cellOf(op, backend, release, state).listed) section.append(element("p", {}, "For its rules in that release, run ", command, "."));
  section.dataset.release = release;
  return section;
}

// A rule goes where it refuses nothing on the chip, or is only for rows that the chip lacks.
function narrowRules(section, op, state) {
  const labels = (kind) => cellOf(op, "htp", newest, { ...state, kind }).lines.map((number) => data.lines[number][0]);
  const kept = labels(state.kind);
  const gone = labels(undefined).filter((label) => !kept.includes(label));
  for (const rule of section.querySelectorAll("li")) {
    const label = rule.querySelector("b");
    const left = label?.textContent.slice(0, -1).split(", ").filter((each) => !gone.includes(each));
    if (left?.length === 0 || rule.dataset.idle?.split(" ").includes(String(state.kind))) rule.remove();
    else if (label) label.textContent = `${left.join(", ")}:`;
  }
  for (const list of section.querySelectorAll("ul:not(:has(li))")) [list.previousElementSibling, list].forEach((each) => each.remove());
}

// The facts must start on the first screen too, but nothing that breaks this op alone is folded.
const CHANGES_SHOWN = 3;
function foldChanges(changes) {
  const rest = [...changes.querySelectorAll(".change")].slice(CHANGES_SHOWN).filter((change) => !change.matches(".breaking"));
  if (rest.length) changes.append(element("details", {}, element("summary", {}, `The other ${rest.length}`), element("ul", {}, ...rest)));
}

function sheetParts(op, page, state) {
  const parts = byId(`op-${op.name}`).content.cloneNode(true);
  for (const backend of data.backends)
    parts.querySelector(`[data-page="${backend}"] .datatypes`).append(datatypeTable(op, backend, newest, state));
  narrowRules(parts.querySelector('[data-page="htp"]'), op, state);
  // What was asked for comes first: its changes, then its section.
  const changes = parts.querySelector(".changes");
  const own = [...(changes?.querySelectorAll(".change") ?? [])].filter((change) => change.dataset.of === page);
  changes?.querySelector("ul").prepend(...own);
  if (changes) foldChanges(changes);
  if (changes) changes.open = page === "master" || own.length > 0;
  parts.prepend(changes ?? "", [...parts.children].find((node) => node.dataset.page === page) ?? "");
  const compared = isComparison(state) ? sides(state).filter((side) => side.backend === page) : [];
  const older = compared.filter((side) => side.release !== newest).map((side) => olderSection(op, page, side.release, state));
  if (!older.length) return [parts];
  const title = element("h3", {}, `In ${newest}`);
  if (older.length < compared.length) return [...older, title, parts];
  return [...older, element("details", {}, element("summary", {}, `The op in ${newest}, which is not being compared`), parts)];
}
