// The groups: causes, their crashes, and each report with its excerpt.

// A body is built when it is first opened, which keeps the page quick with many reports.
function expandable(classes, summary, body, open) {
  const details = el(`details.${classes}`, {}, el("summary", {}, summary));
  const fill = () => details.children.length === 1 && details.append(el("div", {}, body()));
  details.addEventListener("toggle", fill);
  if (open) fill();
  details.open = open;
  return details;
}

function definitions(rows) {
  const given = rows.filter(([, ...parts]) => parts.flat().some(Boolean));
  const terms = given.flatMap(([term, ...parts]) => [el("dt", {}, term), el("dd", {}, ...parts)]);
  return terms.length > 0 && el("dl", {}, terms);
}

// Rules mark commands and names with backticks.
function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", {}, part) : part));
}

function confidenceText(reports) {
  const counts = confidences(reports);
  return counts.map(([level, count]) => (counts.length === 1 ? level : `${number(count)} ${level}`)).join(", ");
}

function ownTraits(group, cause) {
  const shown = (trait) => cause.in_common.some((other) => other.fact === trait.fact && other.value === trait.value);
  return group.in_common.filter((trait) => !shown(trait));
}

function traitTags(traits) {
  return el("div", {}, traits.map((trait) => el("span.trait", {}, trait.text)));
}

function setupOf(reports) {
  const most = 6;
  const keys = ["framework", "framework_version", "cuda", "cudnn", "driver", "gpu", "python", "os", "host"];
  const parts = keys.map((key) => {
    const values = groupBy(reports, facets[key][1]);
    const tag = ([value, members]) => {
      const properties = { title: "Show only these", onclick: () => choose({ [key]: value }) };
      const count = members.length > 1 && el("span.quiet", {}, ` × ${number(members.length)}`);
      return el("button.tag", properties, value, count);
    };
    const rest = values.length > most && el("span.quiet", {}, `and ${values.length - most} more`);
    const name = el("span.quiet", {}, `${facets[key][0]} `);
    return values.length > 0 && el("div", {}, name, values.slice(0, most).map(tag), rest);
  });
  return el("div.setup", {}, parts);
}

function excerptOf(report) {
  const lines = report.excerpt.split("\n").map((text, i) => {
    const line = report.excerpt_line + i;
    const element = line === report.line ? el("mark.line", { title: "The origin" }, text) : el("div.line", {}, text);
    element.dataset.line = line;
    return element;
  });
  return el("div.excerpt.mono", {}, lines);
}

function reportBody(report) {
  const { why = "", decide = "", fixes = [] } = data.advice[report.advice] ?? {};
  const fix = ({ text, warning, command }) => {
    const caution = warning && el("div", {}, el("span.trait", {}, warning));
    return el("div", {}, sentence(text), caution, command && el("pre", {}, command));
  };
  const file = report.file !== report.name && report.file;
  const place = [file, `line ${report.line}`, "rank" in report && `rank ${report.rank}`];
  const setup = Object.entries(report.setup).map(([key, value]) => labelled(key, value));
  if (report.setup.framework_version) setup.shift();
  return [
    report.fingerprint && el("p.quiet", {}, [...place, ...setup].filter(Boolean).join(" · ")),
    report.excerpt && excerptOf(report),
    definitions([
      ["Nodes", report.nodes?.join(", ")],
      ["Why", sentence(why)],
      ["Fix", fixes.map(fix)],
      ["To be sure", sentence(decide)],
      ["Other causes", (report.other_causes ?? []).map((id) => el("code.tag", {}, id))],
      ["Note", (report.notes ?? (report.fingerprint ? [] : ["no error was found in its text"])).join("; ")],
    ]),
  ];
}

function reportList(reports, openFirst) {
  const row = (report, i) => {
    const tags = [report.state, ...(report.labels ?? [])].map((text) => text && el("span.tag", {}, text));
    const name = linkTo(report.name, report.url, ".name");
    const [time] = timesOf([report]);
    const date = Number.isFinite(time) && stamp(time, 16) + (report.date_source === "file" ? " (file)" : "");
    const summary = [
      el("span.one-line", {}, name, report.title && `${report.title} `, tags),
      el("span.side.quiet", {}, [report.confidence, date].filter(Boolean).join(" · ")),
    ];
    return expandable("report", summary, () => reportBody(report), openFirst && i === 0);
  };
  const times = timesOf(reports).map((time) => time || 0);
  const newestFirst = reports.map((_, i) => i).sort((a, b) => times[b] - times[a]);
  return paged(newestFirst.map((i) => reports[i]), 10, row, "report");
}

function linkTo(name, url, classes = "") {
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  return /^https?:\/\//i.test(url ?? "") ? el(`a${classes}`, link, name) : el(`span${classes}`, {}, name);
}

// One tag for each status among these groups.
function statusTags(groups, counts) {
  const looks = { new: ".alarm", returned: ".alarm", known: "", "solved before": ".good", "has answers": ".good" };
  return Object.entries(looks).map(([status, look]) => {
    const count = groups.filter((group) => statusesOf(group).includes(status)).length;
    return count > 0 && el(`span.tag.status${look}`, {}, counts && groups.length > 1 ? `${status}: ${count}` : status);
  });
}

function historyOf({ closed, returned, solved = [] }) {
  const solution = ({ name, url, title, change, answer, may_answer }) => {
    const open = may_answer.flatMap((issue, i) => [i > 0 && ", ", linkTo(issue.name, issue.url)]);
    const how = change ? [", by ", linkTo(change.text, change.url)] : [];
    return el(
      "div.solution",
      {},
      el("p", {}, el("b", {}, "Solved in ", linkTo(name, url)), title && ` (${title})`, how),
      answer && el("p", {}, el("q", {}, answer.text), el("span.quiet", {}, linkTo(answer.author, answer.url))),
      open.length > 0 && el("p.answers", {}, "May answer ", open),
    );
  };
  const since = returned > 0 && [`Returned: ${counted(returned, "report")} since `, linkTo(closed.name, closed.url)];
  return [
    since && el("p.returned", {}, since, ` was closed on ${closed.closed_at.slice(0, 10)}.`),
    solved.length > 0 && paged(solved, 3, solution, "solved issue"),
  ];
}

function identityOf(group, reports) {
  if (group.event) {
    const count = groupBy(reports, (report) => [report.fingerprint]).length;
    return el("p.quiet", {}, "One event, ", el("code", {}, group.event), `, with ${counted(count, "fingerprint")}`);
  }
  const { message, frames } = group.made_from;
  return el(
    "p.quiet",
    { title: `Made from: ${[message, ...frames].filter(Boolean).join("\n")}` },
    "Fingerprint ",
    el("code", {}, group.fingerprint),
    frames.some(Boolean) && ` in ${frames.filter(Boolean).join(" ← ")}`,
    group.weak && " is weak: different crashes can share it",
  );
}

function crashGroup(group, reports, cause, open) {
  const whole = reports.length === group.count;
  const example = el("div.mono.one-line", {}, whole ? group.message : reports[0].message);
  const summary = [
    el("span.count", {}, number(reports.length)),
    el("div", {}, example, statusTags([group], false), whole && traitTags(ownTraits(group, cause))),
    el("span.side.quiet", {}, [group.weak && "weak", periodOf(reports)].filter(Boolean).join(" · ")),
  ];
  const body = () => [
    identityOf(group, reports),
    ...historyOf(group),
    reports.length > 1 && cause.crashes.size > 1 && setupOf(reports),
    definitions([["Add a rule", group.draft && el("pre", {}, group.draft)]]),
    reportList(reports, true),
  ];
  return expandable("fingerprint", summary, body, open);
}

function goneRow({ fingerprint, event, cause, message, count, last_seen }) {
  const about = [cause, event ?? fingerprint, last_seen && `last seen ${last_seen.slice(0, 10)}`];
  const text = [el("div.mono.one-line", {}, message), el("div.quiet", {}, about.filter(Boolean).join(" · "))];
  return el("div.gone-row", {}, el("span.count", {}, number(count)), el("div", {}, text));
}

function causeGroup(id, reports, open) {
  const cause = causes.get(id);
  const count = el("span.count", {}, number(reports.length));
  if (!cause) {
    const summary = [count, el("span.title", {}, "No failure found"), el("span")];
    return expandable("cause.card", summary, () => reportList(reports, false), open);
  }
  const groups = sorted(groupBy(reports, (report) => [crashKey(report)]), (key) => cause.crashes.get(key).message);
  const frameworks = groupBy(reports, facets.framework[1]).map(([name]) => name);
  const someFrameworks = frameworks.slice(0, 4).join(", ") + (frameworks.length > 4 ? ", …" : "");
  const about = [counted(groups.length, "group"), someFrameworks];
  const side = [id !== "unrecognized" && confidenceText(reports), periodOf(reports)];
  const tags = [cause.owner, cause.retry && "a retry can help"].map((text) => text && el("span.tag", {}, text));
  const summary = [
    count,
    el(
      "div",
      {},
      el("span.title", {}, cause.title),
      statusTags(groups.map(([key]) => cause.crashes.get(key)), true),
      tags,
      el("div.quiet", {}, el("code", {}, id), about.map((text) => text && ` · ${text}`)),
      reports.length === cause.count && traitTags(cause.in_common),
    ),
    el("div.side.quiet", {}, side.map((text) => el("span", {}, text))),
  ];
  const body = () => {
    const row = ([key, members]) => crashGroup(cause.crashes.get(key), members, cause, groups.length === 1);
    return [reports.length > 1 && setupOf(reports), paged(groups, 15, row, "group")];
  };
  return expandable("cause.card", summary, body, open);
}

function groupList(reports) {
  const groups = sorted(groupBy(reports, (report) => [report.cause]), (id) => causes.get(id)?.title ?? id);
  groups.sort(([a], [b]) => (a === "no-failure") - (b === "no-failure"));
  const nothing = data.reports.length > 0 ? "No report matches." : "There are no reports.";
  if (groups.length === 0) return [el("p.card.quiet", {}, nothing)];
  return groups.map(([id, members]) => causeGroup(id, members, groups.length === 1));
}

