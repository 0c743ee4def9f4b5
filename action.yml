name: checkfail
description: Answers crash reports with the likely cause and its fix, or with the one question that would decide
branding: { icon: search, color: gray-dark }

inputs:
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
    description: The path of an installed checkfail-bot
    default: ""
  release:
    description: The tag of the release whose program to run. By default, the tag in `uses`, if it has a release.
    default: ""
  sha256:
    description: The checksum of that release's tarball. Without it, the release's own SHA256SUMS is trusted.
    default: ""

# No expression may stand in a `run` line. The issue's text reaches the bot only through the tracker's API.
runs:
  using: composite
  steps:
    - id: release
      if: inputs.program == '' && !github.event.issue.pull_request
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" fetch'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    # Without a release, that step gives the cache key of a build.
    - id: cache
      if: steps.release.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/checkfail-bot
        key: ${{ steps.release.outputs.key }}
    - if: steps.release.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" build'
    # A run that an issue or a comment starts may only read the cache.
    - if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true' && !github.event.issue
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/checkfail-bot
        key: ${{ steps.release.outputs.key }}
    - if: github.event.issue && !github.event.issue.pull_request
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" handle'
      env:
        CHECKFAIL_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_LOGIN: ${{ inputs.login }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_PROGRAM: ${{ inputs.program }}
