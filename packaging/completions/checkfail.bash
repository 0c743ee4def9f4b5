# shellcheck shell=bash
# bash completion for checkfail. It works with or without the bash-completion package.

_checkfail_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_checkfail_paths() {
  compopt -o filenames 2>/dev/null
  _checkfail_offer "$@"
}

# Ids come from the program, so they are never out of date. Only ids: compgen would expand anything else.
_checkfail_ids() {
  _checkfail_offer -W "$("${COMP_WORDS[0]/#\~/$HOME}" "${rules[@]}" rules list 2>/dev/null |
    awk -v kind="$1" '$1 ~ kind && $2 ~ /^[-._+a-zA-Z0-9]+$/ { print $2 }')"
}

_checkfail() {
  local current=${COMP_WORDS[COMP_CWORD]} word flag='' operands=() rules=() at
  local with_value='--pid --stall --retry-status --format --python --program --via --probes --probe-timeout --rules --status --slurm-job --nodes --jobs --baseline --since'
  COMPREPLY=()

  # bash splits --flag=value into three words.
  [[ $current != = ]] || current=''
  for ((at = 1; at < COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if [[ $word == = ]]; then
      continue
    elif [[ -n $flag ]]; then
      [[ $flag != --rules ]] || rules+=(--rules "${word/#\~/$HOME}")
      flag=''
    elif [[ $word == -- && ${operands[0]:-} == run ]]; then
      if declare -F _command_offset >/dev/null; then
        _command_offset $((at + 1))
      elif ((at + 1 == COMP_CWORD)); then
        _checkfail_paths -c
      else
        _checkfail_paths -f
      fi
      return
    elif [[ " $with_value " == *" $word "* ]]; then
      flag=$word
    elif [[ $word != -?* ]]; then
      operands+=("$word")
    fi
  done

  local formats='text markdown json' flags='--format --probe --no-probe --try --python --program --via --probes
    --probe-timeout --rules --status --tee --exit-code --slurm-job --pid --help --version'
  case ${operands[0]:-} in
    probe) flags+=' --slurm --nodes --passive' formats+=' jsonl' ;;
    triage) flags+=' --jobs --no-redact --baseline --since --slurm --all-users --nodes' formats+=' csv html' ;;
    run) flags+=' --stall --stall-kill --retry-status --' formats+=' github' ;;
    explain | rules | mcp) ;;
    *) formats+=' github' ;;
  esac

  case $flag in
    --format) _checkfail_offer -W "$formats" ;;
    --rules) _checkfail_paths -d ;;
    --python | --program | --probes | --baseline) _checkfail_paths -f ;;
  esac
  [[ -z $flag ]] || return 0
  if [[ $current == -* ]]; then
    _checkfail_offer -W "$flags"
    return
  fi

  case "${operands[*]}" in
    '')
      _checkfail_offer -W 'run probe triage mcp explain rules'
      _checkfail_paths -f
      ;;
    run) _checkfail_offer -W -- ;;
    probe | 'probe '*) _checkfail_ids '^probe$' ;;
    explain) _checkfail_ids . ;;
    rules) _checkfail_offer -W 'list check draft' ;;
    'rules check'*) _checkfail_paths -d ;;
    'explain '* | 'rules list' | mcp) ;;
    *) _checkfail_paths -f ;;
  esac
}

complete -F _checkfail checkfail
