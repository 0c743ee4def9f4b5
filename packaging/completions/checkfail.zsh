#compdef checkfail

# Ids come from the program, so they are never out of date.
_checkfail_ids() {
  local kind id about
  local -a ids folders
  for id in ${(s.:.)opt_args[--rules]}; do folders+=(--rules ${(Q)id/#\~/$HOME}); done
  ${(Q)program/#\~/$HOME} $folders rules list 2>/dev/null | while read -r kind id about; do
    [[ $kind == ${~1} ]] && ids+=("$id:$about")
  done
  _describe -t ids id ids
}

_checkfail() {
  local program=$words[1] curcontext=$curcontext formats='text markdown json' state state_descr
  local -a line flags verbs operands
  local -A opt_args
  local -i dashes=$words[(i)--]

  if (( dashes < CURRENT && $words[(i)run] < dashes )); then
    shift dashes words
    (( CURRENT -= dashes ))
    _normal
    return
  fi

  if (( $words[(i)probe] < CURRENT )); then
    formats+=' jsonl'
    flags=(
      '--slurm[test every node of the allocation, and compare]'
      '--nodes=[with --slurm, test these nodes]:nodes:'
      '--passive[create no CUDA context]'
    )
  elif (( $words[(i)triage] < CURRENT )); then
    formats+=' csv html'
    flags=(
      '--baseline=[mark groups as new or known against this JSON]:baseline:_files'
      '--since=[leave out earlier reports]:date or age:'
      '--slurm[triage the failed Slurm jobs of a period]'
      '--all-users[with --slurm, the jobs of all users]'
      '--nodes=[with --slurm, only the jobs on these nodes]:nodes:'
      '--jobs=[the number of threads]:threads:'
      '--no-redact[keep secrets, email addresses and home folders]'
    )
  elif (( $words[(i)(explain|rules|mcp)] >= CURRENT )); then
    formats+=' github'
  fi

  _arguments -C $flags \
    "--format=[the form of the report]:format:($formats)" \
    '(--no-probe --probes)--probe[it crashed here, so run the probes and let them count]' \
    '(--probe)--no-probe[run no probe]' \
    '(--no-probe --probes)--try[test package fixes in a temporary overlay]' \
    '(--probes)--python=[it crashed under this interpreter]:interpreter:_files' \
    '(--probes)--program=[this program crashed]:program:_files' \
    '(--probes)--via=[it crashed behind this command]:command prefix:' \
    '(--probe --python --program --via)--probes=[use a saved probe report]:report:_files' \
    '--probe-timeout=[the time limit of each probe]:seconds:' \
    '*--rules=[add the rule files in a folder]:folder:_files -/' \
    '--status=[the exit status that the program ended with]:status:' \
    '--tee[pass standard input on, and report on standard error]' \
    '--exit-code[exit with 1 when the log holds a failure]' \
    '--pid=[diagnose this live process]:process:_pids' \
    '--stall=[report when the job has been silent and stuck that long]:seconds:' \
    '--stall-kill[end the job after that report]' \
    '--retry-status=[exit with this if running the command again can help]:status:' \
    '--slurm-job=[diagnose this Slurm job]:job id:' \
    '(- *)'{-h,--help}'[show the help]' \
    '(- *)--version[show the version]' \
    '*: :->operand' && return
  [[ $state == operand ]] || return 1

  operands=(${line[1,-2]})
  case "$operands" in
    '')
      verbs=(
        'run:run a command, and diagnose it if it fails'
        'probe:test this environment, without a log'
        'triage:group many reports by cause'
        'mcp:serve these tools to a coding assistant'
        'explain:show a cause, signature or probe in full'
        'rules:list, check or draft rules'
      )
      _alternative 'commands:command:{_describe command verbs}' 'files:log:_files'
      ;;
    run) compadd -- -- ;;
    probe | 'probe '*) _checkfail_ids probe ;;
    explain) _checkfail_ids '*' ;;
    rules)
      verbs=(
        'list:list the causes, signatures and probes'
        'check:check the rules, and run their examples'
        'draft:draft a signature for an unrecognized error'
      )
      _describe command verbs
      ;;
    'rules check'*) _files -/ ;;
    'explain '* | 'rules list' | mcp) return 1 ;;
    *) _files ;;
  esac
}

_checkfail "$@"
