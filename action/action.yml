name: xgkick test
description: Installs xgkick, runs a project's golden tests and keeps their report

inputs:
  version:
    description: A release's tag; or a branch or a whole commit hash, to build. By default, the ref of this action.
    default: ''
  repository:
    description: The address of xgkick's repository. By default, that of this action.
    default: ''
  build-command:
    description: A shell command to run before the tests, with xgkick on the path
    default: ''
  arguments:
    description: More arguments for `xgkick test`, split at white space
    default: ''
  working-directory:
    description: The project's folder
    default: .
  report-name:
    description: The name of the report's artifact. Each job of a matrix needs its own.
    default: report

runs:
  using: composite
  steps:
    - name: Fetch xgkick
      id: fetch
      shell: bash
      env:
        XGKICK_VERSION: ${{ inputs.version || github.action_ref }}
        XGKICK_REPOSITORY: ${{ inputs.repository || format('{0}/{1}', github.server_url, github.action_repository) }}
      run: sh "$GITHUB_ACTION_PATH/install" fetch "$XGKICK_REPOSITORY" "$XGKICK_VERSION"

    - name: Look for an earlier build
      id: cache
      if: steps.fetch.outputs.build-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.fetch.outputs.folder }}
        key: ${{ steps.fetch.outputs.build-key }}

    - name: Build xgkick
      id: build
      if: steps.fetch.outputs.build-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/install" build

    # Saved now, since a job whose tests fail saves nothing at its end.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.fetch.outputs.folder }}
        key: ${{ steps.fetch.outputs.build-key }}

    - name: Build the project
      if: inputs.build-command
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.build-command }}
      run: eval "$COMMAND"

    - name: Run the tests
      id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        REPORT: ${{ runner.temp }}/xgkick/report
      run: |
        # shellcheck disable=SC2086 # One word an argument.
        xgkick test --report "$REPORT" --junit "$REPORT/junit.xml" $ARGUMENTS

    - name: Keep the report
      if: ${{ !cancelled() && steps.test.outcome != 'skipped' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.report-name }}
        path: ${{ runner.temp }}/xgkick/report
