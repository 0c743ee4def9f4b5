// The controls, and redrawing the page when a filter changes.

const byId = (id) => document.getElementById(id);
const menus = new Map();

// An empty value clears that filter. `reveal` scrolls to the groups.
function choose(changes, reveal = false) {
  for (const [key, value] of Object.entries(changes)) {
    if (value) choices.set(key, value);
    else choices.delete(key);
  }
  const typing = Object.keys(changes).join() === "q";
  try {
    history[typing ? "replaceState" : "pushState"](null, "", `#${choices}`);
  } catch {
    // A sandboxed frame has no history of its own.
  }
  draw();
  if (reveal) byId("groups").firstChild.scrollIntoView({ block: "nearest" });
}

function chosenTags() {
  const tag = (text, changes) =>
    el("button.chosen.one-line", { title: "Remove", onclick: () => choose(changes) }, text);
  const keys = [...choices.keys()].filter((key) => key !== "files" && key !== "sort");
  const name = (key) => (Object.hasOwn(facets, key) ? facets[key][0] : key.replace(/^./, (c) => c.toUpperCase()));
  const label = (key, value) => {
    if (key !== "period") return value;
    const [from, to] = value.split("-").map((time) => new Date(Number(time)).getTime());
    if (!(from < to)) return value;
    return to - from < 86400e3 ? stamp(from, 16) : [...new Set([stamp(from), stamp(to - 1)])].join(" to ");
  };
  const tags = keys
    .filter((key) => key !== "q" && !menus.has(key))
    .map((key) => tag(`${name(key)}: ${label(key, choices.get(key))} ×`, { [key]: "" }));
  return keys.length === 0 ? [] : [...tags, tag("Clear", Object.fromEntries(keys.map((key) => [key, ""])))];
}

function draw() {
  const fitting = chosenReports();
  const reports = choices.has("cause") ? fitting.filter((report) => report.cause === choices.get("cause")) : fitting;
  const failed = (list) => list.filter((report) => report.cause !== "no-failure");

  if (byId("search").value !== (choices.get("q") ?? "")) byId("search").value = choices.get("q") ?? "";
  for (const [key, menu] of menus) {
    menu.value = choices.get(key) ?? "";
    menu.classList.toggle("set", choices.has(key));
  }
  byId("chosen").replaceChildren(...chosenTags());
  byId("sort").value = chosenOrder();
  byId("node-chart").replaceChildren(nodeChart());
  byId("file-dates").checked = usesFileDates();
  const privacy = data.redacted ? "Secrets, addresses and home directories are redacted" : "Not redacted";
  byId("subtitle").textContent = [periodOf(failures), privacy, ...data.notes].filter(Boolean).join(" · ");

  byId("cause-chart").replaceChildren(causeChart(failed(fitting)));
  const { chart, scale, note } = timeChart(failed(reports));
  byId("time-chart").replaceChildren(chart);
  byId("time-unit").textContent = scale;
  byId("time-note").textContent = note;
  const patterns = patternList(failed(reports));
  byId("patterns").hidden = !patterns;
  byId("frameworks").hidden = Boolean(patterns) || !reports.some((report) => report.setup.framework);
  byId("framework-chart").replaceChildren(frameworkChart(failed(reports)));
  byId("pattern-list").replaceChildren(patterns ?? "");
  const all = counted(data.reports.length, "report");
  byId("matching").textContent = reports.length === data.reports.length ? all : `${number(reports.length)} of ${all}`;
  byId("groups").replaceChildren(...groupList(reports));
}

function addTotals() {
  const { totals } = data;
  const plural = (count, noun) => noun + (count === 1 ? "" : "s");
  const total = (count, label, onclick) =>
    (count > 0 || !onclick) &&
    el(onclick ? "button.quiet" : "span.quiet", { onclick }, el("b", {}, number(count)), label);
  const all = [
    total(totals.reports, plural(totals.reports, "report")),
    total(totals.causes, plural(totals.causes, "cause")),
    total(totals.fingerprints, plural(totals.fingerprints, "fingerprint")),
    total(data.baseline?.new, "new", () => choose({ status: "new" }, true)),
    total(data.baseline?.gone, "gone", () => byId("gone").scrollIntoView()),
    total(totals.unrecognized, "unrecognized", () => choose({ cause: "unrecognized" }, true)),
    total(totals.no_failure, "no failure", () => choose({ cause: "no-failure" }, true)),
    total(totals.unreadable, "not read", () => byId("unreadable").scrollIntoView()),
  ];
  byId("totals").append(...all.filter(Boolean));
}

// The other facets are chosen from a group's setup tags.
function addMenus() {
  for (const key of ["status", "framework", "cuda", "cudnn", "gpu", "host", "confidence", "owner", "state", "label"]) {
    const [name, valuesOf] = facets[key];
    const values = groupBy(data.reports, valuesOf);
    if (values.length === 0 || (values.length === 1 && values[0][1].length === data.reports.length)) continue;
    const options = values.map(([value, members]) => el("option", { value }, `${value} (${number(members.length)})`));
    const properties = { name: key, ariaLabel: name, onchange: (event) => choose({ [key]: event.target.value }) };
    menus.set(key, el("select", properties, el("option", { value: "" }, name), options));
  }
  byId("filters").append(...menus.values());
}

function addOrders() {
  const useless = {
    status: !failures.some((report) => urgency(report) < 2),
    open: !failures.some((report) => report.state === "open"),
  };
  const offered = Object.entries(orders).filter(([value]) => !useless[value] || value === chosenOrder());
  byId("sort").append(...offered.map(([value, [name]]) => el("option", { value }, name)));
  byId("sort").onchange = (event) => choose({ sort: event.target.value });
}

function start() {
  addTotals();
  addMenus();
  addOrders();
  byId("changes").hidden = !data.changes;
  byId("changes").textContent = data.changes;
  byId("nodes").hidden = !data.nodes;
  byId("gone").hidden = !data.gone?.length;
  byId("gone-list").append(paged(data.gone ?? [], 10, goneRow, "group"));
  byId("legend").append(...confidences(failures).flatMap(([level]) => [el(`i.${level}`), level]));
  byId("unreadable").hidden = data.unreadable.length === 0;
  byId("unreadable-list").append(paged(data.unreadable, 10, (item) => el("p.mono", {}, item.problem), "problem"));
  const fileDated = failures.filter((report) => report.date_source === "file");
  byId("file-dates-label").hidden = fileDated.length === 0;
  byId("file-dates-label").lastChild.textContent =
    `Use the file's time where a log has no date (${number(fileDated.length)})`;
  byId("file-dates").onchange = (event) => choose({ files: event.target.checked ? "1" : "0" });
  byId("search").oninput = (event) => choose({ q: event.target.value });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  addEventListener("popstate", () => {
    choices = new URLSearchParams(location.hash.slice(1));
    draw();
  });
  draw();
}

start();
