# shellcheck shell=bash
# The one assertion on a JSON report, for every shell test.

# expect WHAT JQ_CONDITION [FILE]
# The file is $report_file, or else report.json. The condition may use $work and the functions below. It must give at
# least one value, and each must be true: `jq -e` alone passes on empty input in jq 1.6.
expect() {
  local file=${3:-${report_file:-report.json}}
  # shellcheck disable=SC2016
  local functions='
    def cause($id): first(.causes[] | select(.id == $id));
    def confirmed: [.causes[]? | select(.confidence == "confirmed") | .id];
    def verdict: .causes[0] | "\(.id) \(.confidence) \(.owner) \(.retry)";
    def probe($id): first(.probes[] | select(.id == $id));
    def says($id; $text): probe($id) | "\(.status): \(.detail)" | test($text);
    def saw($name): [.probes[].observations[$name]? // empty][0];
    def node($name): first(.nodes[] | select(.name == $name));
    def states: [.nodes[].state] | join(" ");
    def report($name): first(.reports[] | select(.name == $name));'
  if [[ $(jq -n --arg work "${work:-}" "$functions [input | ($2)] | length > 0 and all" "$file") == true ]]; then
    echo "ok: $1"
    return
  fi
  echo "FAILED: $1"
  head -c 40000 "$file"
  exit 1
}
