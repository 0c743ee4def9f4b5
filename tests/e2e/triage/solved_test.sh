#!/usr/bin/env bash
# Solved issues, the open ones that they answer, and crashes that return.
# shellcheck disable=SC2016  # jq has variables of its own.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

shard="RuntimeError: shard 7 of the corpus has no tile_index, so it cannot be mapped"
vault="RuntimeError: the vault_keeper refuses every sealed manifest"
# issue NUMBER CREATED BODY [MORE_FIELDS], as gh writes it.
issue() {
  jq -nc --argjson number "$1" --arg created "$2" --arg body "$3" '{number: $number, title: "It broke", body: $body,
    state: "OPEN", author: {login: "reporter"}, createdAt: "2025-\($created)T10:00:00Z", comments: [],
    url: "https://tracker.example/issues/\($number)"} + '"${4:-"{}"}"
}
closed='{state: "CLOSED", closedAt: "2025-02-01T00:00:00Z", stateReason: "COMPLETED"}'
{
  issue 1 01-01 "$(traceback "$shard")" "$closed"' + {comments: [{author: {login: "owner"}, authorAssociation: "OWNER",
    url: "javascript:alert(1)", body: "Fixed by rebuilding the index, @everyone <b>\u001b[2J"}],
    closedByPullRequestsReferences: [{number: 9, url: "https://tracker.example/pull/9"}]}'
  issue 2 01-15 "$(traceback "${shard/7/12}")"
  issue 3 03-01 "$shard"
  issue 4 01-01 "$(traceback "$vault")" "$closed"' + {stateReason: "NOT_PLANNED"}'
  issue 5 03-01 "$(traceback "$vault")"
} >issues.jsonl
of='def of($name): report($name).fingerprint as $it | first(.causes[].fingerprints[] | select(.fingerprint == $it));'

triage issues.jsonl
expect "a group shows its solved issue, and the open one that it answers" "$of"'of("#1").solved | length == 1 and (.[0] |
  .name == "#1" and .change == {text: "pull request #9", url: "https://tracker.example/pull/9"} and
  (.answer.text | startswith("Fixed by rebuilding")) and .answer.url == null and [.may_answer[].name] == ["#2"])'
expect "so does the same error without its traceback" "$of"'of("#3").solved[0] | .name == "#1" and [.may_answer[].name] == ["#3"]'
expect "only a report from after the closing is a return" "$of"'of("#2").returned == 0 and (of("#3") | .returned == 1 and .closed.name == "#1")'
expect "what was not planned is neither solved nor returned" "$of"'of("#5") | .solved == null and .closed == null'
checkfail triage issues.jsonl >out
for text in "solved in #1 by pull request #9" "may answer #2" "returned: 1 report since #1 was closed on 2025-02-01"; do
  check "the text says: $text" has "$text"
done
check "a quotation has no control codes" lacks $'\e'
checkfail triage --format markdown issues.jsonl >out
check "Markdown links the change, and keeps the quotation inert" grep -Eq '\(<https://tracker.example/pull/9>\); ` owner ` wrote ` Fixed by[^`]*@everyone[^`]* `$' out
checkfail triage --format csv issues.jsonl >out
check "CSV names both" grep -q ',#3,.*,#1,#1,' out
triage --since 2025-02-15 issues.jsonl
expect "an issue from before --since still answers" "$of"'.totals.reports == 2 and (of("#3") | .solved[0].name == "#1" and .returned == 1)'

head -2 issues.jsonl >first.jsonl
checkfail triage --format json first.jsonl >old.json
(echo "2025-04-01 08:00:00 INFO start" && traceback "$shard") >nightly.log
check "a known crash that returns fails a nightly job" ends_with 1 triage --baseline old.json --exit-code --format json nightly.log
expect "its issue is known from the baseline" '.causes[0].fingerprints[0] | .status == "known" and .returned == 1 and .closed.name == "#1"'
mv out next.json
check "it does so once" ends_with 0 triage --baseline next.json --exit-code nightly.log
check "and stays marked" has "returned: 1 report since #1"
jq -c '.state = "OPEN"' first.jsonl >reopened.jsonl
triage --baseline next.json reopened.jsonl nightly.log
expect "until the issue is reopened" '.causes[0].fingerprints[0].closed == null'

# The REST APIs of GitHub and Gitea.
jq -s 'map({number, title, body, user: .author, state: (.state | ascii_downcase), created_at: .createdAt, closed_at: .closedAt,
  state_reason: .stateReason, html_url: .url, url: "https://tracker.example/api", comments: 1, pull_request: null}) |
  . + [.[1] | .number = 9 | .pull_request = {merged: true}]' issues.jsonl >issues.json
triage issues.json
expect "a pull request is no report" '.totals.reports == 5'
expect "without comments an issue is closed, and not solved" "$of"'of("#3") | .returned == 1 and .solved == null'
jq -n '[{html_url: "https://tracker.example/issues/1#issuecomment-5", user: {login: "reporter"}, body: "Fixed by upgrading to 2.1."}]' >comments.json
eval "$(sed -n '/^jq --slurpfile/,/^```/{/^```/!p}' "$corpus/../docs/triage.md")"
triage threads.json
expect "the manual's command adds them" "$of"'of("#3").solved[0].answer | .author == "reporter" and (.url | endswith("-5"))'
