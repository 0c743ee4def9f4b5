name: checkfail
description: Says why an ML job or its tests failed and what to do, in the job's summary or in answer to an issue
branding: { icon: search, color: gray-dark }

inputs:
  run:
    description: A shell command to run, and to diagnose if it fails. The step fails if the command does.
    default: ""
  log:
    description: The logs, JUnit files or directories to diagnose, one path or glob a line
    default: ""
  python:
    description: With log, the interpreter that crashed in this job, so that probes of it are evidence
    default: ""
  token:
    description: A token that may write issues
    default: ${{ github.token }}
  login:
    description: The token's account, if it is an app's other than the workflow's own, as NAME[bot]
    default: ""
  dry-run:
    description: With "true", the comment goes to the job's log and nothing is changed
    default: "false"
  program:
    description: The path of an installed checkfail-bot or, with run or log, of checkfail
    default: ""
  release:
    description: The tag of the release whose program to run. By default, the tag in `uses`, if it has a release.
    default: ""
  sha256:
    description: The checksum of that release's tarball. Without it, the release's own SHA256SUMS is trusted.
    default: ""

outputs:
  outcome:
    description: With run or log, "diagnosed", "unrecognized" or "no-failure". Empty if the command succeeded.
    value: ${{ steps.diagnose.outputs.outcome }}
  cause:
    description: The id of the first cause, if there is one
    value: ${{ steps.diagnose.outputs.cause }}
  retry:
    description: '"true" if running the job again unchanged can help'
    value: ${{ steps.diagnose.outputs.retry }}
  fingerprint:
    description: The same for the same crash in any run
    value: ${{ steps.diagnose.outputs.fingerprint }}

# No expression may stand in a `run` line. The issue's text reaches the bot only through the tracker's API.
runs:
  using: composite
  steps:
    - id: release
      if: inputs.program == '' && (inputs.run != '' || inputs.log != '' || !github.event.issue.pull_request)
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" fetch'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    # Without a release, that step gives the cache key of a build.
    - id: cache
      if: steps.release.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.release.outputs.folder }}
        key: ${{ steps.release.outputs.key }}
    - if: steps.release.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" build'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_LOG: ${{ inputs.log }}
    # A run that an issue or a comment starts may only read the cache.
    - if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true' && !github.event.issue
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.release.outputs.folder }}
        key: ${{ steps.release.outputs.key }}
    - id: diagnose
      if: inputs.run != '' || inputs.log != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" diagnose'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_PROGRAM: ${{ inputs.program }}
    - if: inputs.run == '' && inputs.log == '' && github.event.issue && !github.event.issue.pull_request
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" handle'
      env:
        CHECKFAIL_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_LOGIN: ${{ inputs.login }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_PROGRAM: ${{ inputs.program }}
