# A GitHub Actions workflow that gates a structurizer. docs/ci.md explains it.
name: Structurizer gate

on: [push, pull_request]

permissions:
  contents: read

env:
  # Where you cloned spvsweep from, and the commit that wrote your baseline.
  SPVSWEEP_REPOSITORY: https://example.org/spvsweep.git
  SPVSWEEP_COMMIT: FULL_COMMIT_HASH

jobs:
  gate:
    runs-on: ubuntu-24.04
    defaults:
      run:
        # Naming the shell turns on `pipefail`, so `tee` does not hide the gate's exit code.
        shell: bash
        working-directory: shader-tests
    steps:
      - uses: actions/checkout@v4

      - name: Restore spvsweep
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/spvsweep
          key: spvsweep-ubuntu-24.04-${{ runner.arch }}-${{ env.SPVSWEEP_COMMIT }}

      - name: Install Rust
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup toolchain install 1.95.0 --profile minimal

      - name: Install spvsweep
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          cargo +1.95.0 install --locked --root ~/spvsweep \
            --git "$SPVSWEEP_REPOSITORY" --rev "$SPVSWEEP_COMMIT" spvsweep

      # Saved at once, because `actions/cache` saves nothing after a failed gate.
      - name: Cache spvsweep
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/spvsweep
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Put spvsweep on the path
        run: |
          echo ~/spvsweep/bin >> "$GITHUB_PATH"

      # Replace this with your own build. spvsweep.toml names the program that it makes.
      - name: Build the structurizer
        run: |
          make -C .. build/importer

      - name: Sweep
        run: |
          spvsweep sweep --timeout 10

      - name: Triage
        run: |
          spvsweep triage candidate --status wrong,crashed,timeout -o results/bugs

      - name: Report
        run: |
          spvsweep report baseline.tsv candidate -o results/report.html
          spvsweep baseline candidate -o results/baseline.tsv

      - name: Gate
        run: |
          spvsweep gate baseline.tsv candidate --junit results/gate.xml --format markdown \
            | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Keep the report and the bugs
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: spvsweep
          path: shader-tests/results
