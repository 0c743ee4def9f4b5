// The reports, and the filters that select among them.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const causes = new Map(data.causes.map((cause) => [cause.id, cause]));
const failures = data.reports.filter((report) => report.cause !== "no-failure");
const levels = ["confirmed", "likely", "possible", "unrecognized"];

// A crash group holds the reports of one fingerprint, or of one event that has many.
const crashKey = (report) => report.event ?? report.fingerprint;
for (const cause of data.causes) {
  const crashes = [...cause.events, ...cause.fingerprints.filter((group) => !group.event)];
  cause.crashes = new Map(crashes.map((group) => [crashKey(group), group]));
}
const crashOf = (report) => causes.get(report.cause)?.crashes.get(crashKey(report));

function statusesOf(group) {
  const answers = group?.solved?.some((issue) => issue.may_answer.length > 0);
  const solved = [group?.solved && "solved before", answers && "has answers"];
  return [group?.status, group?.returned > 0 && "returned", ...solved].filter(Boolean);
}

// What reports can be filtered by: a name, and a report's values.
const stated = (key) => (report) => [report.setup[key]];
const facets = {
  framework: ["Framework", stated("framework")],
  framework_version: ["Version", stated("framework_version")],
  cuda: ["CUDA", stated("cuda")],
  cudnn: ["cuDNN", stated("cudnn")],
  driver: ["Driver", stated("driver")],
  gpu: ["GPU", stated("gpu")],
  python: ["Python", stated("python")],
  os: ["System", stated("os")],
  host: ["Host", stated("host")],
  node: ["Node", (report) => report.nodes ?? []],
  status: ["Status", (report) => statusesOf(crashOf(report))],
  confidence: ["Confidence", (report) => [report.confidence]],
  owner: ["Owner", (report) => [causes.get(report.cause)?.owner]],
  state: ["State", (report) => [report.state]],
  label: ["Label", (report) => report.labels ?? []],
};

// Filters are stored in the URL, so that Back undoes one and a view can be shared.
let choices = new URLSearchParams(location.hash.slice(1));

function usesFileDates() {
  return choices.has("files") ? choices.get("files") === "1" : data.file_dates_used;
}

function extent(numbers) {
  return numbers.reduce(([low, high], n) => [Math.min(low, n), Math.max(high, n)], [Infinity, -Infinity]);
}

function timesOf(reports) {
  const files = usesFileDates();
  return reports.map((r) => (r.date && (files || r.date_source !== "file") ? (r.time ??= Date.parse(r.date)) : NaN));
}

function searchText(report) {
  const { name, title, url, cause, fingerprint, event, message, excerpt, labels = [], setup } = report;
  const set = Object.entries(setup).map(([key, value]) => `${facets[key]?.[0]} ${value}`);
  const all = [name, title, url, cause, causes.get(cause)?.title, fingerprint, event, message, excerpt];
  return (report.searchText ??= [...all, ...labels, ...set].join("\n").toLowerCase());
}

// The reports that match every filter except the cause. Each word, or "quoted phrase", of a search must be found.
function chosenReports() {
  let reports = data.reports;
  for (const [key, [, valuesOf]] of Object.entries(facets)) {
    if (choices.has(key)) reports = reports.filter((report) => valuesOf(report).includes(choices.get(key)));
  }
  if (choices.has("period")) {
    const [from, to] = choices.get("period").split("-").map(Number);
    const times = timesOf(reports);
    reports = reports.filter((_, i) => times[i] >= from && times[i] < to);
  }
  for (const [, phrase, word] of (choices.get("q") ?? "").toLowerCase().matchAll(/"([^"]+)"|(\S+)/g)) {
    reports = reports.filter((report) => (report.searchText ?? searchText(report)).includes(phrase ?? word));
  }
  return reports;
}

// [value, its reports], largest first.
function groupBy(reports, valuesOf) {
  const groups = new Map();
  for (const report of reports) {
    for (const value of valuesOf(report)) {
      if (value) (groups.get(value) ?? groups.set(value, []).get(value)).push(report);
    }
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1));
}

// How groups can be sorted: a name, and a group's rank, lowest first. Ties keep the largest first.
const datedExtent = (reports) => extent(timesOf(reports).filter(Number.isFinite));
const urgency = (report) => (crashOf(report)?.status === "new" ? 0 : crashOf(report)?.returned > 0 ? 1 : 2);
const orders = {
  "": ["Count", () => 0],
  last: ["Last seen", (reports) => -datedExtent(reports)[1]],
  first: ["Newest", (reports) => -(Number.isFinite(datedExtent(reports)[0]) ? datedExtent(reports)[0] : -Infinity)],
  oldest: ["Oldest", (reports) => datedExtent(reports)[0]],
  status: ["New, then returned", (reports) => extent(reports.map(urgency))[0]],
  open: ["Open issues", (reports) => -reports.filter((report) => report.state === "open").length],
  name: ["Name", (_, name) => name.toLowerCase()],
};
const chosenOrder = () => (Object.hasOwn(orders, choices.get("sort")) ? choices.get("sort") : "");

function sorted(groups, nameOf) {
  const [, rankOf] = orders[chosenOrder()];
  const ranked = groups.map((group) => [rankOf(group[1], nameOf(group[0])), group]);
  return ranked.sort(([a], [b]) => (a > b) - (a < b)).map(([, group]) => group);
}

// [level, count], highest confidence first.
function confidences(reports) {
  const groups = new Map(groupBy(reports, (report) => [report.confidence ?? report.cause]));
  return levels.filter((level) => groups.has(level)).map((level) => [level, groups.get(level).length]);
}

const number = new Intl.NumberFormat("en-US").format;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const stamp = (time, length = 10) => new Date(time).toISOString().slice(0, length).replace("T", " ");

// "cuDNN 9.1". A framework or a GPU needs no label.
function labelled(key, value) {
  return key.startsWith("framework") || key === "gpu" ? value : `${facets[key][0]} ${value}`;
}

function periodOf(reports) {
  const [first, last] = extent(timesOf(reports).filter(Number.isFinite));
  if (first > last) return "";
  return stamp(first) === stamp(last) ? stamp(first) : `${stamp(first)} to ${stamp(last)}`;
}

// All elements are built here. Strings become text nodes, so nothing from a log is ever parsed as HTML.
function el(tagAndClasses, properties, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// A long list shows its first items, and more on request.
function paged(items, first, render, noun) {
  const list = el("div");
  let shown = 0;
  const more = el("button.more", { onclick: () => show(100) });
  function show(count) {
    more.remove();
    list.append(...items.slice(shown, shown + count).map((item, i) => render(item, shown + i)));
    shown += count;
    more.textContent = `Show ${counted(items.length - shown, `more ${noun}`)}`;
    if (shown < items.length) list.append(more);
  }
  show(items.length <= first + 1 ? items.length : first);
  return list;
}

