// The overview: causes, crashes over time, and what groups have in common.

function stackedBar(reports, dimension, most) {
  const parts = confidences(reports).map(([level, count]) => {
    const part = el(`span.${level}`);
    part.style.flexGrow = count;
    return part;
  });
  const bar = el("span.bar", {}, parts);
  bar.style[dimension] = `${(100 * reports.length) / most}%`;
  return bar;
}

// A bar for each group. A click on one filters by it.
function barChart(key, groups, first, label) {
  const row = ([value, members]) => {
    const chosen = choices.get(key) === value;
    const properties = {
      title: `${causes.get(value)?.title ?? value}: ${confidenceText(members)}`,
      ariaPressed: String(chosen),
      onclick: () => choose({ [key]: chosen ? "" : value }, key === "cause" && !chosen),
    };
    const bar = el("span", {}, stackedBar(members, "width", groups[0][1].length));
    return el("button.bar-row", properties, el(label, {}, value), bar, el("span.count", {}, number(members.length)));
  };
  return paged(groups, Math.max(first, groups.findIndex(([value]) => value === choices.get(key)) + 1), row, key);
}

function causeChart(reports) {
  if (reports.length === 0) return el("p.quiet", {}, "No failure to show.");
  return barChart("cause", groupBy(reports, (report) => [report.cause]), 15, "code.one-line");
}

function frameworkChart(reports) {
  return barChart("framework", groupBy(reports, facets.framework[1]), 4, "span.one-line");
}

// It shows all jobs whatever the filters, since those that succeeded are no reports.
function nodeChart() {
  const nodes = data.nodes ?? [];
  const most = extent(nodes.map((node) => node.jobs))[1];
  const row = ({ name, jobs, failures: failed, cause, cause_count, stands_out }) => {
    const chosen = choices.get("node") === name;
    const commonest = cause && !stands_out?.includes(cause) && `${cause} (${number(cause_count)})`;
    const part = el("span.failed");
    part.style.width = `${(100 * failed) / jobs}%`;
    const bar = el("span.bar", {}, part);
    bar.style.width = `${(100 * jobs) / most}%`;
    return el(
      "button.bar-row.node-row",
      { ariaPressed: String(chosen), onclick: () => choose({ node: chosen ? "" : name }) },
      el("code.one-line", {}, name),
      el("span", {}, bar),
      el("span.count", {}, `${number(failed)} of ${number(jobs)}`),
      el(
        "span.quiet",
        {},
        stands_out && el("span.tag.alarm", {}, "stands out"),
        [stands_out, commonest].filter(Boolean).join(" · "),
      ),
    );
  };
  const reach = nodes.findLastIndex((node) => node.stands_out || node.name === choices.get("node")) + 1;
  return paged(nodes, Math.max(6, reach), row, "node");
}

// Each unit numbers its periods: `index` returns a time's period, and `start` a period's first moment.
function timeUnits() {
  const even = (name, size, label, offset = 0) => ({
    name,
    label,
    index: (time) => Math.floor((time - offset) / size),
    start: (index) => index * size + offset,
  });
  const months = (name, size, label) => ({
    name,
    label,
    index: (time) => Math.floor((new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth()) / size),
    start: (index) => Date.UTC(Math.floor((index * size) / 12), (index * size) % 12),
  });
  const day = 86400e3;
  const firstMonday = 4 * day;
  return [
    even("minute", 60e3, 16),
    even("hour", 3600e3, 16),
    even("day", day, 10),
    even("week", 7 * day, 10, firstMonday),
    months("month", 1, 7),
    months("quarter", 3, 7),
    months("year", 12, 4),
  ];
}

function timeChart(reports) {
  const mostColumns = 64;
  const times = timesOf(reports);
  const dated = Float64Array.from(times.filter(Number.isFinite)).sort();
  const undated = reports.length - dated.length;
  const leftOut = undated > 0 ? [`${counted(undated, "failure")} with no date`] : [];
  const note = () => (leftOut.length > 0 ? `Not shown: ${leftOut.join("; ")}.` : "");
  if (dated.length === 0) return { chart: "", scale: "", note: note() || "No failure to show." };

  // One wrong clock must not squeeze all the rest into a single column.
  const few = Math.floor(dated.length / 100);
  const [low, high] = [dated[few], dated.at(-1 - few)];
  const usual = dated.filter((time) => time >= low - (high - low) && time <= high + (high - low));
  const [first, last] = [usual[0], usual.at(-1)];
  if (usual.length < dated.length) leftOut.push(`${number(dated.length - usual.length)} far earlier or later`);
  const units = timeUnits();
  const unit = units.find((u) => u.index(last) - u.index(first) < mostColumns) ?? units.at(-1);
  const base = unit.index(first);
  const periods = Array.from({ length: unit.index(last) - base + 1 }, () => []);
  times.forEach((time, i) => time >= first && time <= last && periods[unit.index(time) - base].push(reports[i]));
  const most = extent(periods.map((period) => period.length))[1];
  const label = (i) => stamp(unit.start(base + i), unit.label);
  const column = (members, i) => {
    const top = groupBy(members, (report) => [report.cause]).slice(0, 3);
    const lines = top.map(([id, alike]) => `${number(alike.length)} ${id}`);
    const properties = {
      title: [`${counted(members.length, "failure")} in the ${unit.name} from ${label(i)}`, ...lines].join("\n"),
      disabled: members.length === 0,
      onclick: () => choose({ period: `${unit.start(base + i)}-${unit.start(base + i + 1)}` }),
    };
    return el("button.column", properties, members.length > 0 && stackedBar(members, "height", most));
  };
  const end = periods.length - 1;
  const ticks = new Set(end < 2 ? [0, end] : [0, Math.round(end / 2), end]);
  const axis = el("div.axis.quiet", {}, [...ticks].map((i) => el("span", {}, label(i))));
  const chart = el("div", {}, el("div.plot", {}, periods.map(column)), axis);
  return { chart, scale: `by ${unit.name}, at most ${number(most)}`, note: note() };
}

// Traits were found among all reports, so they are shown only for groups that the filters leave whole.
function patternList(reports) {
  const found = [];
  for (const [id, members] of groupBy(reports, (report) => [report.cause])) {
    const cause = causes.get(id);
    if (members.length === cause.count) found.push({ id, traits: cause.in_common });
    const counts = new Map(groupBy(members, (report) => [crashKey(report)]));
    for (const [key, group] of cause.crashes) {
      if (counts.get(key)?.length !== group.count) continue;
      found.push({ id, traits: ownTraits(group, cause), fingerprint: key });
    }
  }
  // A version, GPU or host is more informative than the framework, which each group's summary already shows.
  const telling = found
    .map((group) => ({ ...group, traits: group.traits.filter((trait) => trait.fact !== "framework") }))
    .filter(({ traits }) => traits.length > 0)
    .sort((a, b) => b.traits[0].count - a.traits[0].count);
  const row = ({ id, traits: [first, ...rest], fingerprint }) => {
    const onclick = () => choose({ cause: id, ...(fingerprint && { q: fingerprint }) }, true);
    const others = rest.map((trait) => labelled(trait.fact, trait.value)).join(", ");
    const also = others && el("span.quiet", {}, `; also ${others}`);
    return el("button.pattern", { onclick }, el("code", {}, id), fingerprint && "one group: ", first.text, also);
  };
  return telling.length > 0 ? paged(telling, 3, row, "pattern") : null;
}

