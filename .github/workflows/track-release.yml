name: Track the QNN release

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      release:
        description: The release that the pages are, such as 2.40. Without it, the number is a guess.
        required: false

permissions:
  contents: write
  pull-requests: write

concurrency: track-release

jobs:
  track:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make install
      - run: .github/scripts/track-release
        env:
          DOCS: ${{ vars.QNN_DOCS || 'https://docs.qualcomm.com/bundle/publicresource/80-63442-10/topics' }}
          RELEASE: ${{ inputs.release }}
          GH_TOKEN: ${{ github.token }}
