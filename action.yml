name: slotlint
description: Find Redis Cluster key faults in Python, JavaScript, TypeScript and Go
branding:
  icon: grid
  color: red

inputs:
  paths:
    description: Files or folders to report on, one a line
    default: .
  fail-on:
    description: The lowest severity that fails the step (error, warning, advice or never)
    default: error
  baseline:
    description: A file of known findings, written by `slotlint check --write-baseline`
    default: ""
  working-directory:
    description: The folder to run in. The other inputs' paths are relative to it
    default: .
  sarif-file:
    description: Where to write the findings as SARIF too, for code scanning
    default: ""

runs:
  using: composite
  steps:
    # A branch or tag can move, so the cache key is a hash of the source.
    - name: Identify this revision of slotlint
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates rules -type f | LC_ALL=C sort | xargs git hash-object | git hash-object --stdin)
        echo "key=slotlint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$hash" >> "$GITHUB_OUTPUT"

    - name: Restore slotlint
      id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/slotlint
        key: ${{ steps.source.outputs.key }}

    - name: Build slotlint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        if ! command -v cargo > /dev/null; then
          echo "::error::slotlint is built from source. Install Rust in an earlier step."
          exit 2
        fi
        # Here the checked project's own toolchain and cargo settings do not apply.
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/slotlint"

    # Saved before the check, since a job that fails would not save it afterwards.
    - name: Save slotlint
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/slotlint
        key: ${{ steps.source.outputs.key }}

    - name: Check Redis keys
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        slotlint="$RUNNER_TEMP/slotlint/bin/slotlint"
        arguments=(${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"} --)
        while read -r path; do
          if [[ -n $path ]]; then arguments+=("$path"); fi
        done <<< "$INPUT_PATHS"

        if [[ -n $INPUT_SARIF_FILE ]]; then
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          "$slotlint" check --format=sarif --fail-on=never "${arguments[@]}" > "$INPUT_SARIF_FILE"
        fi
        "$slotlint" check --format=github --fail-on="$INPUT_FAIL_ON" "${arguments[@]}"
