# Judges every solution, and shows what grew and what shrank in the job summary.
# To use it in your own repository, copy this file and change GOLF_SOURCE.
name: golf

on:
  push:
    branches: [main]
  pull_request:

# Enough for pull requests from forks too.
permissions:
  contents: read

env:
  # What `cargo install` takes: `--git URL --rev COMMIT` outside golf's own repository.
  GOLF_SOURCE: --path .

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/cache@v5
        id: cache
        with:
          path: ${{ runner.temp }}/golf
          key: golf-${{ runner.os }}-${{ env.GOLF_SOURCE }}-${{ hashFiles('Cargo.lock', 'src/**') }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          read -ra source <<< "$GOLF_SOURCE"
          cargo +stable install --locked --root "$RUNNER_TEMP/golf" "${source[@]}"
      - uses: actions/upload-artifact@v6
        with:
          name: golf
          path: ${{ runner.temp }}/golf/bin/golf

  check:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2] # Add numbers to spread more holes over more machines.
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: golf
          path: ${{ runner.temp }}
      - env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x "$RUNNER_TEMP/golf"
          "$RUNNER_TEMP/golf" check --shard "$SHARD/$SHARDS" --format json > "$RUNNER_TEMP/shard-$SHARD.json"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json

  report:
    needs: [install, check]
    if: ${{ !cancelled() && needs.install.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}
          merge-multiple: true
      - env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          chmod +x "$RUNNER_TEMP/golf"
          # A first or forced push has no earlier commit to compare with.
          git cat-file -e "$BASE^{commit}" || BASE=HEAD
          "$RUNNER_TEMP/golf" report "$RUNNER_TEMP"/shard-*.json --base "$BASE" \
            --badges "$RUNNER_TEMP/pictures" --chart "$RUNNER_TEMP/pictures/sizes.svg"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: pictures
          path: ${{ runner.temp }}/pictures
