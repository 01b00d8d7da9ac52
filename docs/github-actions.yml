# Runs a suite of witnesses in four shards. Copy it to .github/workflows/, and set the repository variables
# TLAWITNESS_URL and TLAWITNESS_COMMIT to the git repository and commit to install.
name: witnesses
on: [push, pull_request]
permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          # A `source` line may pin an earlier commit of this repository.
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/cache@v4
        id: program
        with:
          path: ~/.cargo/bin/tlawitness
          key: tlawitness-${{ runner.os }}-${{ vars.TLAWITNESS_COMMIT }}
      - if: steps.program.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$URL" --rev "$COMMIT" tlawitness
        env:
          URL: ${{ vars.TLAWITNESS_URL }}
          COMMIT: ${{ vars.TLAWITNESS_COMMIT }}
      - run: tlawitness tlc install
      - run: tlawitness run . --fetch --engine both --shard ${{ matrix.shard }}/4 --format github
